import { Framer, type FrameSink, type ReplyError, STRING_BYTES_MAX, type Staging } from "@onelane/engine/host";
import { UnitReader } from "@onelane/persist/internal";

/**
 * Reads the commands of a Redis AOF. It checks them as a client's are checked, so that a length which is no number is
 * refused where it stands, and not taken for the start of a value that the end of the file has cut off.
 */
export class AofReader implements FrameSink {
  private readonly framer = new Framer(this, { bulkBytesMax: STRING_BYTES_MAX });
  private readonly units: UnitReader;

  constructor(staging: Pick<Staging, "replay" | "makeRoom">, onFailure: (name: string, error: ReplyError) => void) {
    this.framer.trust();
    this.units = new UnitReader({
      apply: (command) => staging.replay(command, onFailure),
      applyTogether: (applyAll) => applyAll(),
      makeRoom: (bytes) => staging.makeRoom(bytes),
    });
  }

  /** Whether it has ended inside a command or transaction, which then has had no effect. */
  get isCutShort(): boolean {
    return !this.framer.isBetweenRequests || this.units.isCutShort;
  }

  /** It may keep the bytes, so they must not be written again. */
  feed(bytes: Buffer): void {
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
    throw new Error(`It holds something other than a command: ${complaint}`);
  }

  trustWanted(): void {}
}
