import assert from "node:assert/strict";
import { endOf, RECORD_BYTES_MAX } from "./format/records.js";
import { type Awaitable, NO_SNAPSHOT, type SnapshotInfo, type Store, type StoredRecord } from "./store.js";
import { openStore, type StoreSpec, withStore } from "./stores/open.js";

export interface ContractTest {
  readonly name: string;
  /** Rejects if the store breaks the rule. */
  run(): Promise<void>;
}

/**
 * The tests that every store must pass, for any test runner. `create` names a new, empty store each time:
 * `for (const { name, run } of storeContract(create)) test(name, run)`.
 */
export function storeContract(create: () => Awaitable<StoreSpec>): ContractTest[] {
  return Object.entries(RULES).map(([name, rule]) => ({ name, run: async () => rule(await create()) }));
}

const FAR = 2 ** 50;
const TIME_MS = 1_800_000_000_000;

const own = (spec: StoreSpec, job: (store: Store) => Promise<void>) => withStore(spec, { readOnly: false }, job);

/** Records of these sizes, end to end, with every byte value and checksums that need all 32 bits. */
function records(start: number, ...sizes: number[]): StoredRecord[] {
  let end = start;
  return sizes.map((size, index) => {
    const position = end;
    end += size;
    const data = Uint8Array.from({ length: size + 1 }, (_, i) => position + i).subarray(1);
    return { position, timeMs: TIME_MS + index, checksum: 0xffff_ffff - index, data };
  });
}

function assertRecords(actual: StoredRecord[], expected: StoredRecord[]): void {
  const plain = ({ position, timeMs, checksum, data }: StoredRecord) => [position, timeMs, checksum, Buffer.from(data)];
  assert.deepEqual(actual.map(plain), expected.map(plain));
}

async function assertHolds(store: Store, info: SnapshotInfo, snapshot: StoredRecord[], log: StoredRecord[]) {
  const contents = await store.describe();
  const last = log.at(-1);
  assert.deepEqual({ ...contents.snapshot }, info);
  assert.equal(contents.end, last ? endOf(last) : info.position);
  assertRecords(await store.readSnapshot(0, FAR), snapshot);
  assertRecords(await store.readLog(0, FAR), log);
}

async function draft(store: Store, position: number, snapshot: StoredRecord[]): Promise<SnapshotInfo> {
  await store.clearDraft();
  for (const record of snapshot) await store.writeDraft(record);
  const bytes = snapshot.reduce((sum, record) => sum + record.data.length, 0);
  return { position, timeMs: TIME_MS, bytes, unpackedBytes: bytes * 2 };
}

async function compact(store: Store, position: number, snapshot: StoredRecord[]): Promise<SnapshotInfo> {
  const info = await draft(store, position, snapshot);
  await store.commitDraft(info);
  return info;
}

const RULES: Record<string, (spec: StoreSpec) => Promise<void>> = {
  "a new store is empty and has a name": (spec) =>
    own(spec, async (store) => {
      assert.ok(store.name);
      await assertHolds(store, NO_SNAPSHOT, [], []);
    }),

  async "appended records come back unchanged after reopening"(spec) {
    const log = records(0, 1, 300, RECORD_BYTES_MAX, 7);
    await own(spec, async (store) => {
      await store.append(log.slice(0, 1));
      await store.append(log.slice(1));
      await store.sync();
    });
    await own(spec, (store) => assertHolds(store, NO_SNAPSHOT, [], log));
  },

  "a read gives the records that start in its range": (spec) =>
    own(spec, async (store) => {
      const four = records(0, 10, 10, 10, 10);
      await compact(store, 0, four);
      await store.append(four);
      assertRecords(await store.readLog(10, 30), four.slice(1, 3));
      assertRecords(await store.readSnapshot(10, 21), four.slice(1, 3));
      assertRecords(await store.readLog(40, 50), []);
    }),

  "a repeated append stores each record once": (spec) =>
    own(spec, async (store) => {
      const log = records(0, 5, 6, 7);
      await store.append(log.slice(0, 2));
      await store.append(log.slice(0, 2));
      await store.append(log);
      await assertHolds(store, NO_SNAPSHOT, [], log);
    }),

  async "a committed draft replaces the snapshot and the log before it"(spec) {
    const log = records(0, 10, 10, 10);
    const snapshot = records(0, RECORD_BYTES_MAX, 3);
    let info = NO_SNAPSHOT;
    await own(spec, async (store) => {
      await store.append(log);
      await compact(store, 10, records(0, 4, 4, 4));
      info = await compact(store, 20, snapshot);
    });
    await own(spec, (store) => assertHolds(store, info, snapshot, log.slice(2)));
  },

  async "a draft that was never committed is not seen, and is no part of the next"(spec) {
    const first = records(0, 9);
    let info = NO_SNAPSHOT;
    await own(spec, async (store) => {
      info = await compact(store, 0, first);
      await draft(store, 0, records(0, 4, 4, 4));
    });
    await own(spec, async (store) => {
      await assertHolds(store, info, first, []);
      await store.clearDraft();
      await assertHolds(store, info, first, []);
      await assertHolds(store, await compact(store, 0, records(0, 2)), records(0, 2), []);
    });
  },

  "a snapshot may be empty and lie past the end of the log, beyond 32 bits": (spec) =>
    own(spec, async (store) => {
      await store.append(records(0, 10));
      const info = await compact(store, 2 ** 40, []);
      await assertHolds(store, info, [], []);
      await store.append(records(2 ** 40, 3));
      await assertHolds(store, info, [], records(2 ** 40, 3));
    }),

  "appends and syncs go on during a compaction": (spec) =>
    own(spec, async (store) => {
      const log = records(0, ...Array<number>(20).fill(10));
      const snapshot = records(0, ...Array<number>(20).fill(100));
      await store.append(log.slice(0, 1));
      const keepAppending = async (): Promise<void> => {
        for (const record of log.slice(1)) await Promise.all([store.append([record]), store.sync()]);
      };
      const [info] = await Promise.all([compact(store, 10, snapshot), keepAppending()]);
      await assertHolds(store, info, snapshot, log.slice(1));
    }),

  "a second owner is refused, and the first goes on": (spec) =>
    own(spec, async (store) => {
      await assert.rejects(async () => (await openStore(spec)).close());
      await store.append(records(0, 4));
      await assertHolds(store, NO_SNAPSHOT, [], records(0, 4));
    }),

  "a reader keeps its view while the owner appends and compacts": (spec) =>
    own(spec, async (store) => {
      const log = records(0, 10, 10);
      const info = await compact(store, 0, records(0, 5));
      await store.append(log.slice(0, 1));
      await withStore(spec, { readOnly: true }, async (reader) => {
        await store.append(log.slice(1));
        await compact(store, 20, records(0, 6));
        await assertHolds(reader, info, records(0, 5), log.slice(0, 1));
      });
    }),
};
