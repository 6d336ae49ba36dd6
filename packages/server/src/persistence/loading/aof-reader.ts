import { sharedWord } from "@onelane/engine/internal";
import { CommandParser } from "@onelane/persist/internal";

const HASH = 0x23;
const NEWLINE = 0x0a;

/** Reads the commands of a Redis AOF, which may have lines such as `#TS:1700000000` between them. */
export class AofReader {
  private readonly parser: CommandParser;
  private isInAnnotation = false;

  constructor(apply: (command: string[]) => void) {
    this.parser = new CommandParser(apply, sharedWord);
  }

  get isCutShort(): boolean {
    return this.parser.isCutShort;
  }

  feed(bytes: Buffer): void {
    for (let at = 0; at < bytes.length; ) {
      this.isInAnnotation ||= bytes[at] === HASH && this.parser.isBetweenCommands;
      // Only the parser knows whether a "#" that starts a line is in a value, so it is fed up to each of them.
      const found = bytes.indexOf(this.isInAnnotation ? NEWLINE : "\n#", at);
      const end = found < 0 ? bytes.length : found + 1;
      if (!this.isInAnnotation) this.parser.feed(bytes.subarray(at, end));
      else if (found >= 0) this.isInAnnotation = false;
      at = end;
    }
  }
}
