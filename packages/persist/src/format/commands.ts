import { sharedWord } from "@onelane/engine/border";
import RedisParser from "redis-parser";
import { notACommand, SplitCommand, type WordOptions } from "./split-command.js";

/** redis-parser makes a Buffer for each word of a command, so this bounds how many there are at a time. */
const SLICE_BYTES = 64 * 1024;
/** redis-parser allocates for a count as soon as it reads it. A slice cannot hold so many words, so it is not asked. */
const LONG_COUNT = /^\*\d{6}/;
const LONG_COUNT_BYTES = 7;

/** Reads RESP commands from bytes that may be split anywhere. Arguments come out as latin1 strings. */
export class CommandParser {
  readonly #parser: RedisParser;
  readonly #onCommand: (args: string[], bytes: number) => void;
  readonly #options: WordOptions;
  #inTransaction = false;
  /** Of the slice that redis-parser is reading, what is not yet part of a whole command. */
  #openBytes = 0;
  #split: SplitCommand | undefined;

  /** `onCommand` is also told the length of the command's RESP. */
  constructor(onCommand: (args: string[], bytes: number) => void, options: WordOptions = {}) {
    this.#onCommand = onCommand;
    this.#options = options;
    this.#parser = new RedisParser({
      returnBuffers: true,
      returnReply: (reply) => {
        const args = toArguments(reply);
        const bytes = encodedBytes(args);
        this.#openBytes -= bytes;
        this.#pass(args, bytes);
      },
      returnError: notACommand,
    });
  }

  /** Whether the last command read belongs to a MULTI that no EXEC has closed yet. */
  get inTransaction(): boolean {
    return this.#inTransaction;
  }

  /** Whether the bytes so far stop short of the end of a command or of a transaction. */
  get isCutShort(): boolean {
    return this.#inTransaction || this.#split !== undefined;
  }

  /** It keeps no reference to the bytes. */
  feed(data: Uint8Array): void {
    const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
    for (let at = 0; at < bytes.length; ) {
      at +=
        this.#split === undefined
          ? this.#readWhole(bytes.subarray(at, at + SLICE_BYTES))
          : this.#readSplit(this.#split, bytes.subarray(at));
    }
  }

  /** Reads the commands that end within the slice, and returns their length. */
  #readWhole(slice: Buffer): number {
    this.#openBytes = slice.length;
    if (!LONG_COUNT.test(sharedWord(slice, 0, Math.min(slice.length, LONG_COUNT_BYTES)))) this.#parser.execute(slice);
    this.#parser.reset();
    if (this.#openBytes > 0) this.#split = new SplitCommand(this.#options);
    return slice.length - this.#openBytes;
  }

  #readSplit(split: SplitCommand, bytes: Buffer): number {
    const readBytes = split.read(bytes);
    if (split.isWhole) {
      this.#split = undefined;
      this.#pass(split.words, split.bytes);
    }
    return readBytes;
  }

  #pass(args: string[], bytes: number): void {
    const name = args.length === 1 ? args[0].toUpperCase() : undefined;
    if (name === "MULTI") this.#inTransaction = true;
    else if (name === "EXEC") this.#inTransaction = false;
    this.#onCommand(args, bytes);
  }
}

/** The length of a line such as `$12\r\n`. */
function headerBytes(count: number): number {
  let bytes = 4;
  for (let limit = 10; limit <= count; limit *= 10) bytes++;
  return bytes;
}

/** The length of a command in RESP. */
function encodedBytes(args: readonly string[]): number {
  let bytes = headerBytes(args.length);
  for (const { length } of args) bytes += headerBytes(length) + length + 2;
  return bytes;
}

function toArguments(reply: unknown): string[] {
  if (!Array.isArray(reply) || reply.length === 0) notACommand();
  return reply.map((arg) => (arg instanceof Buffer ? sharedWord(arg) : notACommand()));
}
