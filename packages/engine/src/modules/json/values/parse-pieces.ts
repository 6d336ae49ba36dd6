import { GatheredBytes } from "../../../base/structures/gathered-bytes.js";
import { checkUtf8, checkUtf8Bytes, JsonParser, type ParseOptions } from "./parse.js";
import { type Json, JsonObject } from "./value.js";

/** Parsing that pauses, by yielding, whenever its source does. */
type Parsing<T> = Generator<void, T, void>;

/** A text that comes in pieces. */
export interface TextSource {
  readonly leftBytes: number;
  /** Call it only while `leftBytes` is above 0. */
  next(): Parsing<Buffer>;
}

/** Each step starts with this much text at hand, which is enough for anything but a long string. */
const LOOKAHEAD_BYTES = 16 * 1024;
/** A long array is joined from blocks, because one that grew by pushing keeps up to 50% of unused room. */
const BLOCK_ITEMS = 8192;

/** Holds only a window of the text, and moves that window on between the steps of the ordinary parser. */
class PiecewiseParser extends JsonParser {
  constructor(
    private readonly source: TextSource,
    options: ParseOptions,
  ) {
    super("", 0, options);
  }

  *document(): Parsing<Json> {
    yield* this.passBlanks();
    const value = this.wholeScalar() ?? (yield* this.anyValue(0));
    yield* this.passBlanks();
    this.end();
    return value;
  }

  private get isShort(): boolean {
    return this.text.length - this.at < LOOKAHEAD_BYTES && this.source.leftBytes > 0;
  }

  /** Asking this first saves making a generator at nearly every step. */
  private get isShortAfterBlanks(): boolean {
    this.skipBlanks();
    return this.isShort;
  }

  private *readOn(): Parsing<void> {
    const parts = [this.text.slice(this.at)];
    for (let bytes = parts[0].length; bytes < 2 * LOOKAHEAD_BYTES && this.source.leftBytes > 0; ) {
      const piece = yield* this.source.next();
      parts.push(piece.toString("latin1"));
      bytes += piece.length;
    }
    this.text = parts.join("");
    this.at = 0;
  }

  private *passBlanks(): Parsing<void> {
    while (this.isShortAfterBlanks) yield* this.readOn();
  }

  /** Reads a scalar other than null that ends within the window. Returns undefined if `anyValue` must be used. */
  private wholeScalar(): Json | undefined {
    const char = this.text[this.at];
    if (char === "[" || char === "{" || char === "n" || (char === '"' && !this.hasWholeString())) return undefined;
    const value = this.value();
    if (typeof value === "string") checkUtf8(value);
    return value;
  }

  private hasWholeString(): boolean {
    const quote = this.text.indexOf('"', this.at + 1);
    return quote >= 0 && (this.text[quote - 1] !== "\\" || this.stringEnd(this.at + 1) < this.text.length);
  }

  private *anyValue(depth: number): Parsing<Json> {
    const char = this.text[this.at];
    if (char === "n") return this.value();
    this.countValue();
    if (char === '"') return yield* this.longString();
    this.enter(depth);
    return yield* char === "[" ? this.items(depth + 1) : this.members(depth + 1);
  }

  private *items(depth: number): Parsing<Json[]> {
    const blocks: Json[][] = [];
    let block: Json[] = [];
    for (let count = 0; ; count++) {
      if (this.isShortAfterBlanks) yield* this.passBlanks();
      if (!this.passSeparator("]", "a list", count)) break;
      if (this.isShortAfterBlanks) yield* this.passBlanks();
      block.push(this.wholeScalar() ?? (yield* this.anyValue(depth)));
      if (block.length < BLOCK_ITEMS) continue;
      blocks.push(block.slice());
      block = [];
    }
    return blocks.length === 0 ? block.slice() : ([] as Json[]).concat(...blocks, block);
  }

  private *members(depth: number): Parsing<JsonObject> {
    const object = new JsonObject();
    for (;;) {
      if (this.isShortAfterBlanks) yield* this.passBlanks();
      if (!this.passSeparator("}", "an object", object.size)) return object.trim();
      if (this.isShortAfterBlanks) yield* this.passBlanks();
      this.expectName();
      const name = (this.wholeScalar() ?? (yield* this.longString())) as string;
      if (this.isShortAfterBlanks) yield* this.passBlanks();
      this.passColon();
      if (this.isShortAfterBlanks) yield* this.passBlanks();
      object.set(name, this.wholeScalar() ?? (yield* this.anyValue(depth)));
    }
  }

  private *longString(): Parsing<string> {
    const bytes = new GatheredBytes();
    for (this.at++; ; ) {
      if (this.isShort) yield* this.readOn();
      const from = this.at;
      if (this.text[from] === '"') break;
      if (this.text[from] === "\\") {
        bytes.addText(this.escape());
      } else {
        this.passPlainText();
        if (this.at === from) throw this.stringFault();
        bytes.addText(this.text.slice(from, this.at));
      }
    }
    this.at++;
    checkUtf8Bytes(bytes.view);
    return bytes.takeText();
  }
}

/**
 * Like `parseJson`, for a stored document, whose text may be too long to hold in memory beside its values. The line and
 * column in an error count from the start of the window.
 */
export const parseJsonPieces = (source: TextSource, options: Pick<ParseOptions, "reserve">): Parsing<Json> =>
  new PiecewiseParser(source, options).document();
