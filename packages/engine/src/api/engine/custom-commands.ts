import { inspect, types } from "node:util";
import { err } from "../../base/protocol/errors.js";
import { Double, mapReply, type Reply, ReplyError } from "../../base/protocol/reply.js";
import { toByteString } from "../../base/text/bytes.js";
import { toInt64 } from "../../base/text/integers.js";
import { type Call, compoundCommand, keyRange } from "../../border/kit.js";
import type { Session } from "./session.js";
import { type Argument, asBytes, asText, CommandError, type Decoder, toWord, unwrap, type Value } from "./values.js";

const FLAGS = ["write", "readonly", "denyoom", "fast", "noscript"] as const;
/** Stops a recursive command before the stack overflows, which could leave a change half made. */
const NESTING_MAX = 64;
let nesting = 0;

/** A command of your own reads and writes data by calling other commands. Those calls are what gets logged. */
export interface CommandContext extends Pick<Session, "call" | "callBytes"> {
  /** The same arguments that `run` receives, as bytes. */
  readonly argBytes: readonly Uint8Array[];
}

export interface CommandDefinition {
  readonly name: string;
  readonly summary?: string;
  /** The number of arguments, counting the command's name. A negative arity means "at least that many". */
  readonly arity: number;
  /**
   * A command without "write" can only read. One with "denyoom" is refused while memory is over `maxmemory`, and one
   * with "noscript" cannot be called from a script.
   */
  readonly flags: readonly (typeof FLAGS)[number][];
  /** The positions of the keys among the arguments, counted from 1. A negative `last` counts from the end. */
  readonly keys?: { readonly first: number; readonly last: number; readonly step?: number };
  /** Must be synchronous. If it throws, its changes are undone and the caller gets the error. */
  // biome-ignore lint/suspicious/noConfusingVoidType: TypeScript 5 would refuse a function that has no `return`.
  run(context: CommandContext, args: string[]): Value<Uint8Array> | void;
}

/** Checks a command of your own, to be given to `new Engine({ commands })`. */
export function defineCommand(definition: CommandDefinition): CommandDefinition {
  const { name, arity, flags, keys, run } = definition;
  if (typeof name !== "string" || !/^[\w.-]{1,64}$/.test(name))
    throw new TypeError("A command's name is 1 to 64 letters, digits, _, . or -");
  if (!Number.isInteger(arity) || arity === 0)
    throw new TypeError("An arity counts the name, so it is a whole number other than 0");
  if (!Array.isArray(flags) || !flags.every((flag) => FLAGS.includes(flag)))
    throw new TypeError(`A command's flags are an array of any of: ${FLAGS.join(", ")}`);
  if (keys !== undefined && !isKeyRange(keys))
    throw new TypeError(
      "A command's keys are { first, last, step? }, counted from 1, or for `last` from -1 at the end",
    );
  if (typeof run !== "function") throw new TypeError("A command needs a `run` function");
  return definition;
}

export function checkName(name: string): void {
  if (typeof name !== "string") throw new TypeError("A command's name must be a string, with its arguments after it");
}

function isKeyRange({ first, last, step = 1 }: NonNullable<CommandDefinition["keys"]>): boolean {
  return [first, last, step].every(Number.isInteger) && first >= 1 && (last < 0 || last >= first);
}

function toReply(value: unknown): Reply {
  if (value === undefined || value === null) return null;
  if (typeof value === "boolean") return value;
  if (typeof value === "number") return Number.isSafeInteger(value) ? value + 0 : new Double(value);
  if (typeof value === "bigint") return toInt64(value) ?? String(value);
  if (Array.isArray(value)) return Array.from(value, toReply);
  if (types.isMap(value)) return mapReply([...value].flatMap((entry) => entry.map(toReply)));
  if (value instanceof CommandError) return new ReplyError(toByteString(value.message));
  if (typeof value === "string" || ArrayBuffer.isView(value)) return toWord(value as Argument);
  // An async command will reject at its next call, and an unhandled rejection would end the process.
  if (types.isPromise(value)) value.catch(() => {});
  throw new TypeError(
    "A command must return, synchronously, text, bytes, a number, a boolean, null, an array or a Map",
  );
}

function runDefinition(definition: CommandDefinition, callCommand: Call, words: string[]): Reply {
  if (nesting === NESTING_MAX) return err(`Commands may call each other at most ${NESTING_MAX} deep`);
  let isRunning = true;

  function call<Text>(decode: Decoder<Text>, name: string, ...given: Argument[]): Value<Text> {
    if (!isRunning) throw new Error("A command's context ends when the command returns");
    checkName(name);
    return unwrap(callCommand(name, given.map(toWord)), decode);
  }

  const context = {
    call: call.bind(undefined, asText),
    callBytes: call.bind(undefined, asBytes),
    get argBytes() {
      return words.map(asBytes);
    },
  };
  nesting++;
  try {
    return toReply(definition.run(context as unknown as CommandContext, words.map(asText)));
  } catch (error) {
    if (error instanceof CommandError) return toReply(error);
    const cause = types.isNativeError(error) || typeof error === "string" ? error : inspect(error);
    return err(toByteString(`${definition.name} failed: ${cause}`));
  } finally {
    nesting--;
    isRunning = false;
  }
}

/** @internal */
export function toSpec(definition: CommandDefinition) {
  const { name, summary = "", arity, flags, keys } = defineCommand(definition);
  const use = flags.includes("write") ? "RW access update" : "RO access";
  return compoundCommand(
    {
      name: name.toLowerCase(),
      group: "server",
      summary: toByteString(summary),
      syntax: arity === 1 ? "" : "[arg...]",
      arity,
      flags,
      keys: keys && [keyRange(keys.first, keys.last, use, Math.max(keys.step ?? 1, 1))],
    },
    (call, words) => runDefinition(definition, call, words),
  );
}
