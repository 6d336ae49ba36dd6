import { inUse } from "../errors.js";
import { endOf } from "../format/records.js";
import { NO_SNAPSHOT, type SnapshotInfo, type Store, type StoredRecord, type StoreOpener } from "../store.js";

const NAME = "in memory";

interface Held {
  info: SnapshotInfo;
  snapshot: StoredRecord[];
  log: StoredRecord[];
}

/** A store for tests. What it holds outlives `close`, and is there when the same opener is used again. */
export function memoryStore(): StoreOpener {
  const held: Held = { info: NO_SNAPSHOT, snapshot: [], log: [] };
  let owner: Store | undefined;
  return ({ readOnly }) => {
    if (readOnly) return over({ ...held, log: [...held.log] }, () => {});
    if (owner) throw inUse(NAME);
    const store = over(held, () => {
      if (owner === store) owner = undefined;
    });
    owner = store;
    return store;
  };
}

function over(held: Held, close: () => void): Store {
  let draft: StoredRecord[] = [];
  const end = (): number => {
    const last = held.log.at(-1);
    return last ? endOf(last) : held.info.position;
  };
  return {
    name: NAME,
    describe: () => ({ snapshot: held.info, end: end() }),
    readLog: (from, to) => between(held.log, from, to),
    readSnapshot: (from, to) => between(held.snapshot, from, to),
    append(records) {
      for (const record of records) if (record.position >= end()) held.log.push(record);
    },
    sync() {},
    clearDraft() {
      draft = [];
    },
    writeDraft(record) {
      draft.push(record);
    },
    commitDraft(info) {
      held.info = info;
      held.snapshot = draft.splice(0);
      held.log = between(held.log, info.position, Number.POSITIVE_INFINITY);
    },
    close,
  };
}

function between(records: StoredRecord[], from: number, to: number): StoredRecord[] {
  return records.filter(({ position }) => position >= from && position < to);
}
