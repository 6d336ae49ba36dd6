import { warningOf } from "../aof/store.js";
import { checkWhole, StoreError } from "../errors.js";
import { CommandParser } from "../format/commands.js";
import { RECORD_BYTES_MAX } from "../format/records.js";
import { readLogPages } from "../recovery/read.js";
import type { StoredRecord } from "../store.js";
import { type StoreSpec, withStore } from "../stores/open.js";

const STRETCH_BYTES = 8 * 1024 * 1024;

export interface LoggedCommand {
  /** Where the command starts. Restoring to this position leaves it out, with the rest of its transaction. */
  readonly position: number;
  readonly timeMs: number;
  /** Latin1 strings, one character a byte. */
  readonly args: string[];
}

/** The commands logged since the snapshot, up to the end that the log had at the start. */
export async function* readCommands(spec: StoreSpec): AsyncGenerator<LoggedCommand> {
  const { snapshot, end, warning } = await withStore(spec, { readOnly: true }, async (store) => ({
    ...(await store.describe()),
    warning: warningOf(store),
  }));
  const parsed: { args: string[]; bytes: number }[] = [];
  const parser = new CommandParser((args, bytes) => parsed.push({ args, bytes }));
  let position = snapshot.position;
  for (let from = position; from < end; ) {
    for (const record of await readStretch(spec, from, end)) {
      parser.feed(record.data);
      for (const { args, bytes } of parsed.splice(0)) {
        yield { position, timeMs: record.timeMs, args };
        position += bytes;
      }
      from += record.data.length;
    }
  }
  checkWhole(warning, end);
}

/** Opens the store anew each time: a slow consumer, such as a pager, must not keep its owner from freeing space. */
function readStretch(spec: StoreSpec, from: number, end: number): Promise<Pick<StoredRecord, "timeMs" | "data">[]> {
  return withStore(spec, { readOnly: true }, async (store) => {
    const start = (await store.describe()).snapshot.position;
    if (start > from) {
      throw new StoreError("refused", `The log of ${store.name} was compacted while being read. Read a backup instead`);
    }
    // What was read from the AOF may since have gone into the store, where batches share records.
    const first = (await store.readLog(Math.max(start, from - RECORD_BYTES_MAX), from + 1)).at(-1)?.position ?? from;
    const pages: StoredRecord[][] = [];
    for await (const page of readLogPages(store, first, Math.min(end, from + STRETCH_BYTES))) pages.push(page);
    return pages.flat().map(({ position, timeMs, data }) => ({
      timeMs,
      data: data.subarray(Math.max(from - position, 0), end - position),
    }));
  });
}
