import { Framer, type FrameSink, type ReplyError, STRING_BYTES_MAX, type Staging } from "@onelane/engine/border";
import { UnitReader } from "@onelane/persist/internal";

/** All that a crash can leave of a line: the start of a count, a length, an annotation or a line end. */
const START_OF_LINE = /^(?:[*$]\d*|#.*)?\r?$/;
/** A command's first two lines, with any line end between them but CRLF. */
const CHANGED_LINE_END = /\*\d+(?:\n|\r|\r\r\n)\$\d/;
const CHANGED_LINE_ENDS =
  "Its line ends are not CRLF, so something such as git or an editor has changed them. Take the file from its source " +
  "again. In git, mark it as binary";

/**
 * Reads the commands of a Redis AOF. It checks them as a client's are checked, so that a length which is no number is
 * refused where it stands, and not taken for the start of a value that the end of the file has cut off.
 */
export class AofReader implements FrameSink {
  private readonly framer = new Framer(this, { bulkBytesMax: STRING_BYTES_MAX });
  private readonly units: UnitReader;
  private piece: Buffer = Buffer.alloc(0);

  constructor(staging: Pick<Staging, "replay" | "makeRoom">, onFailure: (name: string, error: ReplyError) => void) {
    this.framer.trust();
    this.units = new UnitReader({
      apply: (command) => staging.replay(command, onFailure),
      applyTogether: (applyAll) => applyAll(),
      makeRoom: (bytes) => staging.makeRoom(bytes),
    });
  }

  /** Call it at the end of the file. True if that is inside a command or transaction, which then has had no effect. */
  finish(): boolean {
    if (!START_OF_LINE.test(this.framer.unfinishedLine)) this.protocolError("a line that never ends");
    return !this.framer.isBetweenRequests || this.units.isCutShort;
  }

  /** It may keep the bytes, so they must not be written again. */
  feed(bytes: Buffer): void {
    this.piece = bytes;
    this.framer.feed(bytes);
  }

  fragment(bytes: Buffer, start: number, end: number): void {
    this.units.feed(bytes.subarray(start, end));
  }

  requests(bytes: Buffer, start: number, end: number): void {
    this.units.feed(bytes.subarray(start, end));
  }

  /** A line such as `#TS:1700000000` is an annotation. Any other may be part of a value, and must not be run. */
  inline([first]: string[]): void {
    if (!first.startsWith("#")) this.protocolError("a line of text");
  }

  protocolError(complaint: string): never {
    if (CHANGED_LINE_END.test(this.piece.toString("latin1"))) throw new Error(CHANGED_LINE_ENDS);
    throw new Error(`It holds something other than a command: ${complaint}`);
  }

  trustWanted(): void {}
}
