import type { EngineCore, RdbSummary, Staging } from "@onelane/engine/border";
import { END_MARK_BYTES, STREAM_DB_FIELD } from "../wire.js";
import { Pace, SLICE_BYTES } from "./pace.js";
import type { PrimarySocket } from "./primary-socket.js";
import type { Spool } from "./spool.js";

/** The primary's data, loaded apart from what is being served, so that a sync that fails changes nothing. */
export class Download {
  receivedBytes = 0;
  /** The size of the RDB, or -1 while it is not known. */
  totalBytes = -1;
  /** The database that the stream starts in. */
  dbIndex = 0;
  readonly staging: Staging;

  /** With a `spool`, the data is only checked as it arrives, and is kept on disk instead of in memory. */
  constructor(
    private readonly engine: EngineCore,
    private readonly spool?: Spool,
  ) {
    this.staging = engine.stage();
  }

  async receive(primary: PrimarySocket): Promise<void> {
    const header = await primary.readLine();
    const [, size, mark] = /^\$(?:(\d{1,15})|EOF:(.{40}))$/.exec(header) ?? [];
    if (size === undefined && mark === undefined) throw new Error(`it sent ${header} in place of its data`);
    this.totalBytes = Number(size ?? -1);
    const { bytes, aux } = await this.load(primary, Number(size ?? Infinity));
    const endsRight =
      mark === undefined ? bytes === this.totalBytes : mark === (await primary.readExactly(END_MARK_BYTES));
    if (!endsRight) throw new Error("its data does not end where it should");
    this.dbIndex = Math.max(Number(aux.get(STREAM_DB_FIELD) ?? 0), 0);
    if (!(Number.isInteger(this.dbIndex) && this.dbIndex < this.engine.settings.values.databases))
      throw new Error("it uses more databases than this server has");
  }

  private async load(primary: PrimarySocket, bytesMax: number): Promise<RdbSummary> {
    const loader = this.spool === undefined ? this.staging.loadRdb() : this.staging.tryRdb();
    const pace = new Pace();
    while (this.receivedBytes < bytesMax) {
      const piece = await primary.read(Math.min(SLICE_BYTES, bytesMax - this.receivedBytes));
      const summary = await pace.run(() => loader.feed(piece));
      await this.spool?.append(piece);
      if (summary !== undefined) {
        primary.putBack(piece.subarray(summary.bytes - this.receivedBytes));
        return summary;
      }
      this.receivedBytes += piece.length;
    }
    return loader.finish();
  }
}
