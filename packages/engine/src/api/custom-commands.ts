import { scriptPermissionRefusal } from "../access/refusals.js";
import { irreversible, unknownRequest } from "../lane/admission.js";
import { Client } from "../lane/client.js";
import { NO_CONNECTION } from "../lane/host.js";
import { err, wrongArity } from "../protocol/errors.js";
import { Double, mapReply, type Reply, ReplyError } from "../protocol/reply.js";
import { type Command, FLAG, type GroupedSpec } from "../table/command.js";
import { keyRange } from "../table/key-specs.js";
import { toByteString } from "../text/bytes.js";
import { toInt64 } from "../text/integers.js";
import type { Session } from "./session.js";
import { type Argument, asBytes, asText, CommandError, type Decoder, toWord, unwrap, type Value } from "./values.js";

/** How a command of your own reaches the data: through other commands, which are what gets logged. */
export interface CommandContext extends Pick<Session, "call" | "callBytes"> {
  /** The arguments again, as bytes. */
  readonly argBytes: readonly Uint8Array[];
}

export interface CommandDefinition {
  readonly name: string;
  readonly summary?: string;
  /** Counts the name. A negative arity means "at least". */
  readonly arity: number;
  /** Without "write" it can only read. "denyoom" refuses it over `maxmemory`, and "noscript" keeps it from scripts. */
  readonly flags: readonly ("write" | "readonly" | "denyoom" | "fast" | "noscript")[];
  /** Which arguments are keys, from 1. A negative `last` counts from the end. */
  readonly keys?: { readonly first: number; readonly last: number; readonly step?: number };
  /** Must be synchronous. If it throws, its changes are undone and the caller gets the error. */
  run(context: CommandContext, args: string[]): Value<Uint8Array> | undefined;
}

/** Checks a command of your own, to be given to `new Engine({ commands })`. */
export function defineCommand(definition: CommandDefinition): CommandDefinition {
  const { name, arity } = definition;
  if (!/^[\w.-]{1,64}$/.test(name)) throw new TypeError("A command's name is 1 to 64 letters, digits, _, . or -");
  if (!Number.isInteger(arity) || arity === 0)
    throw new TypeError("An arity counts the name, so it is a whole number other than 0");
  return definition;
}

function toReply(value: Value<Uint8Array> | undefined): Reply {
  if (value === undefined || value === null) return null;
  if (typeof value === "boolean") return value;
  if (typeof value === "number") return Number.isSafeInteger(value) ? value + 0 : new Double(value);
  if (typeof value === "bigint") return toInt64(value) ?? String(value);
  if (Array.isArray(value)) return value.map(toReply);
  if (value instanceof Map) return mapReply([...value].flatMap((entry) => entry.map(toReply)));
  if (value instanceof CommandError) return new ReplyError(toByteString(value.message));
  if (typeof value === "string" || ArrayBuffer.isView(value)) return toWord(value);
  throw new TypeError(
    "A command must return, synchronously, text, bytes, a number, a boolean, null, an array or a Map",
  );
}

function callRefusal(caller: Client, command: Command, args: string[], mayWrite: boolean): ReplyError | undefined {
  if (!command.accepts(args)) return wrongArity(command.name);
  if (command.has(FLAG.noscript)) return err(`A command cannot call '${command.name}'`);
  if (command.has(FLAG.write) && !mayWrite) return err(`Only a command with the write flag can call '${command.name}'`);
  return command.isReversible ? scriptPermissionRefusal(caller, command, args) : irreversible(command);
}

function runDefinition(definition: CommandDefinition, caller: Client, words: string[]): Reply {
  const { lane } = caller;
  const client = Object.assign(new Client(lane, 0, NO_CONNECTION, "script"), {
    db: caller.db,
    user: caller.user,
    protocol: 3,
  });
  let isRunning = true;

  function call<Text>(decode: Decoder<Text>, name: string, ...given: Argument[]): Value<Text> {
    if (!isRunning) throw new Error("A command's context ends when the command returns");
    const args = given.map(toWord);
    const command = lane.commands.find(name, args);
    if (command === undefined) return unwrap(unknownRequest(lane.commands, name, args), decode);
    const refusal = callRefusal(caller, command, args, definition.flags.includes("write"));
    return unwrap(refusal ?? lane.callQueued(client, command, args), decode);
  }

  const context = {
    call: call.bind(undefined, asText),
    callBytes: call.bind(undefined, asBytes),
    get argBytes() {
      return words.map(asBytes);
    },
  };
  try {
    return toReply(definition.run(context as unknown as CommandContext, words.map(asText)));
  } catch (error) {
    return toReply(error instanceof CommandError ? error : new CommandError(`ERR ${definition.name} failed: ${error}`));
  } finally {
    isRunning = false;
  }
}

export function toSpec(definition: CommandDefinition): GroupedSpec {
  const { name, summary = "", arity, flags, keys } = defineCommand(definition);
  const use = flags.includes("write") ? "RW access update" : "RO access";
  return {
    name: name.toLowerCase(),
    group: "server",
    summary: toByteString(summary),
    syntax: arity === 1 ? "" : "[arg...]",
    arity,
    flags,
    keys: keys && [keyRange(keys.first, keys.last, use, Math.max(keys.step ?? 1, 1))],
    isReversible: true,
    run(caller, words) {
      const { lane } = caller;
      const savepoint = lane.shared.undo.open();
      const reply = runDefinition(definition, caller, words);
      if (reply instanceof ReplyError) lane.shared.undo.rollBack(savepoint);
      else lane.shared.undo.release();
      lane.skipJournal();
      return reply;
    },
  };
}
