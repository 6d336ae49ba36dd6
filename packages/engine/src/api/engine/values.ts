import { Buffer } from "node:buffer";
import { OK, type Reply, ReplyError } from "../../base/protocol/reply.js";
import type { ScriptFailure } from "../../base/protocol/script-failure.js";
import { detach, fromByteString, toByteString } from "../../base/text/bytes.js";
import { formatDouble } from "../../base/text/doubles.js";
import { showFailure } from "../../border/index.js";

/** A string is sent as UTF-8, and a number as its decimal text. */
export type Argument = string | number | bigint | Uint8Array;

/**
 * A reply, in RESP3's shapes. An integer is a `number` while that is exact, and a `bigint` beyond 2^53. `Text` is the
 * type in which stored strings are returned. A status, such as "OK", is always a string.
 */
export type Value<Text = string> =
  Text | string | number | bigint | boolean | null | CommandError | Value<Text>[] | Map<Value<Text>, Value<Text>>;

interface CommandErrorOptions {
  readonly cause?: unknown;
  readonly replies?: readonly Value[];
  readonly script?: ScriptFailure;
}

/** An error reply. Its message is Redis's, and starts with the code. */
export class CommandError extends Error {
  override readonly name = "CommandError";
  /** The first word of the message: "ERR", "WRONGTYPE", "EXECABORT" and so on. */
  readonly code: string;
  /** Every reply of a transaction in which some commands failed and the others ran, errors included. */
  readonly replies: readonly Value[] | undefined;
  /** The traceback, line and command at which a script failed. `stack` and `cause` show them too. */
  readonly script: ScriptFailure | undefined;

  constructor(message: string, { replies, script, ...options }: CommandErrorOptions = {}) {
    super(message, options);
    this.code = message.split(" ", 1)[0];
    this.replies = replies;
    this.script = script;
    if (script === undefined) return;
    const text = `\n${showFailure(script)}`;
    this.stack = this.stack?.replace(/\n|$/, (end) => text + end);
    // Vitest prints only the JavaScript frames of a stack, but it prints a cause that has a name.
    this.cause ??= { name: "Lua", message: text };
  }
}

export type Decoder<Text> = (bytes: string) => Text;

/** Up to this length, a loop is faster than calling `Buffer.byteLength`. */
const LOOPED_LENGTH_MAX = 12;

function isAscii(text: string): boolean {
  if (text.length > LOOPED_LENGTH_MAX) return Buffer.byteLength(text) === text.length;
  let bits = 0;
  for (let at = 0; at < text.length; at++) bits |= text.charCodeAt(at);
  return bits < 0x80;
}

export const asText: Decoder<string> = (bytes) => (isAscii(bytes) ? bytes : fromByteString(bytes));
export const asBytes: Decoder<Buffer> = (bytes) => Buffer.from(bytes, "latin1");

/** Converts an argument to a byte string that is safe to store: it keeps no larger string of the caller's alive. */
export function toWord(argument: Argument): string {
  if (typeof argument !== "string") return nonTextToWord(argument);
  // V8 stores the copy as one flat string, so it is quicker to check than the original.
  const copy = detach(argument);
  return isAscii(copy) ? copy : toByteString(copy);
}

function nonTextToWord(argument: Exclude<Argument, string>): string {
  if (typeof argument === "number") return formatDouble(argument + 0);
  if (typeof argument === "bigint") return String(argument);
  // Not `instanceof`, which fails for bytes made in another realm, such as a test runner's.
  if (!ArrayBuffer.isView(argument))
    throw new TypeError(
      `An argument must be a string, number, bigint or bytes, not ${argument === null ? "null" : typeof argument}`,
    );
  return Buffer.from(argument.buffer, argument.byteOffset, argument.byteLength).toString("latin1");
}

function inPairs<T>(items: T[]): [T, T][] {
  return Array.from({ length: items.length / 2 }, (_, i) => [items[2 * i], items[2 * i + 1]]);
}

/** An error becomes a `CommandError` value, so that one inside a list keeps its place. */
function toValue<Text>(reply: Reply, decode: Decoder<Text>): Value<Text> {
  if (typeof reply === "string") return decode(reply);
  if (typeof reply !== "object" || reply === null) return reply;
  if (Array.isArray(reply)) return reply.map((item) => toValue(item, decode));
  switch (reply.kind) {
    case "status":
      return asText(reply.text);
    case "error":
      return new CommandError(asText(reply.message), { script: reply.script });
    case "null-array":
      return null;
    case "double":
      return reply.value;
    case "bignumber":
      return /^-?\d+$/.test(reply.digits) ? BigInt(reply.digits) : asText(reply.digits);
    case "verbatim":
      return decode(reply.text);
    case "lent-bytes":
      return decode(reply.bytes.toString("latin1"));
    default: {
      const items = reply.items.map((item) => toValue(item, decode));
      if (reply.kind === "map") return new Map(inPairs(items));
      return reply.kind === "pairs" ? inPairs(items) : items;
    }
  }
}

/** Like `toValue`, but throws a reply that is an error. */
export function unwrap<Text>(reply: Reply, decode: Decoder<Text>): Value<Text> {
  if (typeof reply === "string") return decode(reply);
  if (reply === OK) return "OK";
  const value = toValue(reply, decode);
  if (reply instanceof ReplyError) throw value;
  return value;
}
