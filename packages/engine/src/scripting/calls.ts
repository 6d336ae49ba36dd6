// `redis.call`: from Lua's arguments to a command's reply.
import { type LuaValue, reserve, spend } from "@onelane/lua";
import type { Client } from "../lane/client.js";
import { err } from "../protocol/errors.js";
import type { Reply, ReplyError } from "../protocol/reply.js";
import { type Command, FLAG } from "../table/command.js";
import { detach, SHARED_STRING_LENGTH_MIN } from "../text/bytes.js";
import { formatDouble } from "../text/doubles.js";
import { callRefusal } from "./checks.js";
import type { ScriptRun } from "./run.js";

const NO_ARGUMENTS = err("Please specify at least one argument for this redis lib call");
const BAD_ARGUMENT = err("Lua redis lib command arguments must be strings or integers");
const UNKNOWN_COMMAND = err("Unknown Redis command called from script");

/** A command is charged to the script by its duration, so that slow ones cannot put off the interrupt check. */
const STEPS_PER_MS = 50_000;
const SEARCHED_ARGUMENTS_MAX = 16;

/** Turns the values into a command's words in place, or says why they are none. */
export function toWords(values: LuaValue[]): string[] | ReplyError {
  if (values.length === 0) return NO_ARGUMENTS;
  let bytes = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (typeof value === "string") bytes += value.length;
    // Adding zero drops the sign of -0, as Redis does.
    else if (typeof value === "number") values[at] = formatDouble(value + 0);
    else return BAD_ARGUMENT;
  }
  reserve(bytes);
  return values as string[];
}

/** A Lua string may be a view of a far larger one. Most are the request's own arguments, which need no copy. */
function makeStorable(args: string[], requestArgs: readonly string[]): void {
  for (let at = 0; at < args.length; at++) {
    if (args[at].length < SHARED_STRING_LENGTH_MIN) continue;
    const found = requestArgs.length <= SEARCHED_ARGUMENTS_MAX ? requestArgs.indexOf(args[at]) : -1;
    args[at] = found < 0 ? detach(args[at]) : requestArgs[found];
  }
}

function refuse({ lane }: Client, command: Command | undefined, error: ReplyError): ReplyError {
  lane.stats.recordRefusal(command, error);
  return error;
}

/** Runs a command for a script, on the client that stands for it. */
export function callCommand(run: ScriptRun, client: Client, words: string[]): Reply {
  const { lane } = client;
  const args = words.slice(1);
  const command = lane.commands.find(words[0], args);
  if (command === undefined) return refuse(client, command, UNKNOWN_COMMAND);
  const error = callRefusal(run, command, args);
  if (error !== undefined) return refuse(client, command, error);

  if (command.has(FLAG.write)) {
    run.hasWritten = true;
    makeStorable(args, run.invocation.args);
  }
  const startMs = lane.lapMs;
  const reply = lane.callQueued(client, command, args);
  spend(Math.ceil((lane.lapMs - startMs) * STEPS_PER_MS));
  return reply;
}
