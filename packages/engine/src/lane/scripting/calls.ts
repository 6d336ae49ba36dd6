// `redis.call`: from Lua's arguments to a command's reply.

import { type LuaValue, reserve, spend } from "@onelane/lua";
import { err } from "../../base/protocol/errors.js";
import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import { detach, SHARED_STRING_LENGTH_MIN } from "../../base/text/bytes.js";
import { FLAG } from "../table/command.js";
import type { Dispatcher, Stopwatch } from "./dispatcher.js";
import type { ScriptRun } from "./run.js";
import { toWord } from "./words.js";

const NO_ARGUMENTS = err("Please specify at least one argument for this redis lib call");
const BAD_ARGUMENT = err("Lua redis lib command arguments must be strings or integers");

/** A command is charged to the script by its duration, so that slow ones cannot put off the interrupt check. */
const STEPS_PER_MS = 50_000;
const SEARCHED_ARGUMENTS_MAX = 32;

/** Converts the values after the command's name into arguments, or returns the error for a malformed call. */
export function toArguments(values: readonly LuaValue[]): string[] | ReplyError {
  if (values.length === 0) return NO_ARGUMENTS;
  const args: string[] = new Array(values.length - 1);
  let bytes = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (typeof value === "string") bytes += value.length;
    else if (typeof value !== "number") return BAD_ARGUMENT;
    if (at > 0) args[at - 1] = toWord(value);
  }
  reserve(bytes);
  return args;
}

/**
 * A Lua string may be a slice of a far larger one, which would stay alive if we stored the slice, so we copy it. Most
 * strings are the request's own arguments, and those need no copy.
 */
function makeStorable(args: string[], values: readonly LuaValue[], requestArgs: readonly string[]): void {
  for (let at = 0; at < args.length; at++) {
    if (args[at].length < SHARED_STRING_LENGTH_MIN || Number.isSafeInteger(values[at + 1])) continue;
    const found = requestArgs.length <= SEARCHED_ARGUMENTS_MAX ? requestArgs.indexOf(args[at]) : -1;
    args[at] = found < 0 ? detach(args[at]) : requestArgs[found];
  }
}

/** Runs a command for a script. `args` come from `toArguments`. */
export function callCommand<Caller>(
  dispatcher: Dispatcher<Caller>,
  stopwatch: Stopwatch,
  run: ScriptRun,
  values: readonly LuaValue[],
  args: string[],
): Reply {
  const { trace } = run.invocation;
  const name = toWord(values[0]);
  const command = dispatcher.admit(run, name, args);
  if (command instanceof ReplyError) {
    trace?.called(name, args, command);
    return command;
  }

  if (command.has(FLAG.write)) {
    run.hasWritten = true;
    makeStorable(args, values, run.invocation.args);
  }
  const startMs = stopwatch.lapMs;
  const reply = dispatcher.call(command, args);
  trace?.called(name, args, reply);
  spend(Math.ceil((stopwatch.lapMs - startMs) * STEPS_PER_MS));
  return reply;
}
