import { sharedWord } from "@onelane/engine/host";
import RedisParser from "redis-parser";

/** Reads RESP commands from bytes that may be split anywhere. Arguments come out as latin1 strings. */
export class CommandParser {
  readonly #parser: RedisParser;
  #inTransaction = false;
  /** Fed, and not yet part of a whole command. */
  #openBytes = 0;

  constructor(onCommand: (args: string[]) => void) {
    this.#parser = new RedisParser({
      returnBuffers: true,
      returnReply: (reply) => {
        const args = toArguments(reply);
        this.#openBytes -= encodedBytes(args);
        if (args.length === 1) this.#follow(args[0].toUpperCase());
        onCommand(args);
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
    return this.#inTransaction || this.#openBytes !== 0;
  }

  feed(data: Uint8Array): void {
    this.#openBytes += data.length;
    this.#parser.execute(Buffer.from(data.buffer, data.byteOffset, data.length));
  }

  #follow(name: string): void {
    if (name === "MULTI") this.#inTransaction = true;
    else if (name === "EXEC") this.#inTransaction = false;
  }
}

/** The length of a line such as `$12\r\n`. */
function headerBytes(count: number): number {
  let bytes = 4;
  for (let limit = 10; limit <= count; limit *= 10) bytes++;
  return bytes;
}

/** The length of a command in RESP. */
export function encodedBytes(args: readonly string[]): number {
  let bytes = headerBytes(args.length);
  for (const { length } of args) bytes += headerBytes(length) + length + 2;
  return bytes;
}

function toArguments(reply: unknown): string[] {
  if (!Array.isArray(reply) || reply.length === 0) notACommand();
  return reply.map((arg) => (arg instanceof Buffer ? sharedWord(arg) : notACommand()));
}

function notACommand(): never {
  throw new Error("it holds something other than a command");
}
