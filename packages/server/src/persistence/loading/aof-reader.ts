import { Framer, type FrameSink, parseRequests, STRING_BYTES_MAX } from "@onelane/engine/host";

/**
 * Reads the commands of a Redis AOF. It checks them as a client's are checked, so that a length which is no number is
 * refused where it stands, and not taken for the start of a value that the end of the file has cut off.
 */
export class AofReader implements FrameSink {
  private readonly framer = new Framer(this, { bulkBytesMax: STRING_BYTES_MAX });
  private fragments: Buffer[] = [];

  constructor(private readonly apply: (command: string[]) => void) {
    this.framer.trust();
  }

  get isCutShort(): boolean {
    return !this.framer.isBetweenRequests;
  }

  feed(bytes: Buffer): void {
    this.framer.feed(bytes);
  }

  fragment(bytes: Buffer, start: number, end: number): void {
    this.fragments.push(Buffer.from(bytes.subarray(start, end)));
  }

  requests(bytes: Buffer, start: number, end: number): void {
    const whole = Buffer.concat([...this.fragments, bytes.subarray(start, end)]);
    this.fragments = [];
    for (let request = parseRequests(whole, 0, whole.length); request !== undefined; request = request.next) {
      this.apply([request.name, ...request.args]);
    }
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
