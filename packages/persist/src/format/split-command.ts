import { GatheredBytes, STRING_BYTES_MAX, sharedWord } from "@onelane/engine/border";

const LF = 10;
const LINE_END_BYTES = 2;
const HEADER = /^([*$])(0|[1-9]\d{0,9})\r\n$/;
const HEADER_BYTES_MAX = 13;
/** A count may be damaged, so beyond this the list of words grows only as they come. */
const TRUSTED_WORDS_MAX = 2 ** 20;

export interface WordOptions {
  /** Is told before this many bytes are allocated for a word that comes in pieces. */
  readonly makeRoom?: (bytes: number) => void;
  /** Whether a word of this length is of no use to the reader, who may then get an empty one in its place. */
  readonly isUnwanted?: (length: number) => boolean;
}

export function notACommand(): never {
  throw new Error("it holds something other than a command");
}

/**
 * Reads one command that comes in several pieces. redis-parser would keep all those pieces, copy them into a pool of
 * three times their size, and hold a Buffer for each word. This turns each word into its string as soon as it is whole.
 */
export class SplitCommand {
  words: string[] = [];
  /** Of its RESP, so far. */
  bytes = 0;
  isWhole = false;

  private header = "";
  private statedCount = 0;
  private wordCount = 0;
  /** What is still to come of the word that is being read, with its line end. */
  private awaitedBytes = 0;
  /** Undefined while that word is being passed over. */
  private word: GatheredBytes | undefined;

  constructor(private readonly options: WordOptions) {}

  /** Returns how many of the bytes belong to the command. It keeps no reference to them. */
  read(piece: Buffer): number {
    let at = 0;
    while (at < piece.length && !this.isWhole) {
      at = this.awaitedBytes > 0 ? this.readWord(piece, at) : this.readHeader(piece, at);
    }
    this.bytes += at;
    return at;
  }

  private readHeader(piece: Buffer, at: number): number {
    const end = piece.indexOf(LF, at) + 1 || piece.length;
    const mark = this.statedCount === 0 ? "*" : "$";
    this.header += sharedWord(piece, at, end);
    if (this.header[0] !== mark || this.header.length > HEADER_BYTES_MAX) notACommand();
    if (piece[end - 1] !== LF) return end;
    const count = Number((HEADER.exec(this.header) ?? notACommand())[2]);
    this.header = "";
    if (mark === "$") return this.beginWord(piece, end, count);
    this.statedCount = count > 0 ? count : notACommand();
    this.words = new Array(Math.min(count, TRUSTED_WORDS_MAX));
    return end;
  }

  private beginWord(piece: Buffer, at: number, length: number): number {
    if (length > STRING_BYTES_MAX) notACommand();
    if (at + length + LINE_END_BYTES <= piece.length) {
      this.add(sharedWord(piece, at, at + length));
      return at + length + LINE_END_BYTES;
    }
    this.awaitedBytes = length + LINE_END_BYTES;
    this.word = this.options.isUnwanted?.(length) ? undefined : new GatheredBytes();
    // For a moment there are both the bytes and their string.
    if (this.word !== undefined) this.options.makeRoom?.(2 * length);
    return at;
  }

  private readWord(piece: Buffer, at: number): number {
    const end = Math.min(at + this.awaitedBytes, piece.length);
    this.word?.add(piece.subarray(at, at + Math.max(this.awaitedBytes - LINE_END_BYTES, 0)));
    this.awaitedBytes -= end - at;
    if (this.awaitedBytes === 0) this.add(this.word?.takeText() ?? "");
    return end;
  }

  private add(word: string): void {
    this.words[this.wordCount++] = word;
    this.isWhole = this.wordCount === this.statedCount;
  }
}
