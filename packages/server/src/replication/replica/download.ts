import { createLane, type Lane, RdbLoader, type RdbSummary, Settings } from "@onelane/engine/internal";
import { END_MARK_BYTES, STREAM_DB_FIELD } from "../wire.js";
import type { Line } from "./line.js";
import { Pace } from "./pace.js";

/** Loading this much takes a few milliseconds. */
const SLICE_BYTES = 32 * 1024;
/** Generous, since it decides only how often the heap is measured. */
const HEAP_BYTES_PER_RDB_BYTE = 32;

/** The primary's data, loaded apart from what is being served, so that a sync that fails changes nothing. */
export class Download {
  receivedBytes = 0;
  /** -1 while it is not known. */
  totalBytes = -1;
  /** The database that the stream starts in. */
  dbIndex = 0;
  private readonly staging: Lane;

  constructor(private readonly lane: Lane) {
    this.staging = createLane(lane.host, new Settings({ ...lane.settings.values }));
  }

  async receive(line: Line): Promise<void> {
    const header = await line.readLine();
    const [, size, mark] = /^\$(?:(\d{1,15})|EOF:(.{40}))$/.exec(header) ?? [];
    if (size === undefined && mark === undefined) throw new Error(`it sent ${header} in place of its data`);
    this.totalBytes = Number(size ?? -1);
    const { bytes, aux } = await this.load(line, Number(size ?? Infinity));
    const endsRight =
      mark === undefined ? bytes === this.totalBytes : mark === (await line.readExactly(END_MARK_BYTES));
    if (!endsRight) throw new Error("its data does not end where it should");
    this.dbIndex = Math.max(Number(aux.get(STREAM_DB_FIELD) ?? 0), 0);
    if (!(this.dbIndex in this.lane.keyspace.databases)) throw new Error("it uses more databases than this server has");
  }

  /** Puts it in place of the served data, in one step. */
  install(): void {
    const { lane, staging } = this;
    lane.functions.load(staging.functions.sources(), "flush", Infinity);
    for (const { index, table } of staging.keyspace.databases) {
      lane.keyspace.databases[index].replaceTable(table);
      lane.shared.changeCount += table.size;
    }
    lane.shared.observer.flushed();
    lane.blocking.serveReadyKeys();
  }

  private async load(line: Line, bytesMax: number): Promise<RdbSummary> {
    const { lane, staging } = this;
    const loader = new RdbLoader(staging);
    const pace = new Pace();
    while (this.receivedBytes < bytesMax) {
      const piece = await line.read(Math.min(SLICE_BYTES, bytesMax - this.receivedBytes));
      const summary = await pace.run(() => loader.feed(piece));
      if (summary !== undefined) {
        line.putBack(piece.subarray(summary.bytes - this.receivedBytes));
        return summary;
      }
      this.receivedBytes += piece.length;
      if (!lane.memory.guard.admitsData(HEAP_BYTES_PER_RDB_BYTE * piece.length)) {
        throw new Error("its data does not fit in the heap beside the present data. Raise the heap, or start empty");
      }
    }
    return loader.finish();
  }
}
