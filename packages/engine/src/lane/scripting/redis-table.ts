// The `redis` table that scripts and functions see.

import { LuaError, type LuaFunction, type LuaValue, NO_VALUES, spend, toNumber, toText } from "@onelane/lua";
import { ReplyError } from "../../base/protocol/reply.js";
import type { Logger, LogLevel } from "../../base/surroundings.js";
import { REDIS_VERSION } from "../../base/version.js";
import { callCommand, toArguments } from "./calls.js";
import type { Dispatcher, Stopwatch } from "./dispatcher.js";
import { clipLine, commandErrorTable, errorTable, misuse, trimLineEnds } from "./errors.js";
import { LINE_BYTES_MAX } from "./limits.js";
import { sha1Hex } from "./program.js";
import type { ScriptRun } from "./run.js";
import { tagged, toLua } from "./to-lua.js";
import { toWord } from "./words.js";

type Fields = Record<string, LuaValue>;

const LOG_LEVELS: readonly LogLevel[] = ["debug", "verbose", "notice", "warning"];
const STEPS_PER_LOG_LINE = 1000;
const REPL_ALL = 3;

/** Reads a Lua value as Redis's C code reads an `int`: anything that is not a number counts as 0. */
const looseInteger = (value: LuaValue) => Math.trunc(toNumber(value) ?? 0);

function log(host: Logger, args: LuaValue[]): void {
  if (args.length < 2) throw misuse("redis.log() requires two arguments or more.");
  if (toNumber(args[0]) === undefined) throw misuse("First argument must be a number (log level).");
  const level: LogLevel | undefined = LOG_LEVELS[looseInteger(args[0])];
  if (level === undefined) throw misuse("Invalid log level.");
  let line = toText(args[1])?.slice(0, LINE_BYTES_MAX) ?? "";
  for (const text of args.slice(2).map(toText)) {
    if (text !== undefined) line += ` ${text.slice(0, LINE_BYTES_MAX)}`.slice(0, LINE_BYTES_MAX - line.length);
  }
  spend(STEPS_PER_LOG_LINE + line.length);
  host.log(level, line);
}

function sha1hex(...args: LuaValue[]): string {
  if (args.length !== 1) throw misuse("wrong number of arguments");
  const text = toText(args[0]) ?? "";
  spend(text.length);
  return sha1Hex(text);
}

/** The first word of the text is the error's code. If there is only one word, the code is ERR. */
function errorReply(text: string): LuaValue {
  spend(text.length);
  const message = clipLine(text).replace(/^-/, "");
  const codeEnd = message.indexOf(" ");
  const code = codeEnd < 0 ? "ERR" : message.slice(0, codeEnd);
  return errorTable(`${code} ${trimLineEnds(message.slice(codeEnd + 1)).replace(/^[\r\n]+/, "")}`);
}

/** When misused, `error_reply` and `status_reply` return an error, whereas the other functions raise one. */
function replyMaker(make: (text: string) => LuaValue): LuaFunction {
  return (...args) =>
    args.length === 1 && typeof args[0] === "string"
      ? make(args[0])
      : errorTable("ERR wrong number or type of arguments");
}

/** The choice is checked and ignored. If a write were not journalled, later writes could replay wrongly. */
function setRepl(...args: LuaValue[]) {
  if (args.length !== 1) throw misuse("redis.set_repl() requires one argument.");
  if ((looseInteger(args[0]) & ~REPL_ALL) !== 0) {
    throw misuse("Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
  }
  return NO_VALUES;
}

function isPermitted<Caller>(dispatcher: Dispatcher<Caller>, values: LuaValue[]): boolean {
  const args = toArguments(values);
  if (args instanceof ReplyError) throw new LuaError(errorTable(args.message));
  const verdict = dispatcher.isPermitted(toWord(values[0]), args);
  if (verdict instanceof ReplyError) throw new LuaError(errorTable(verdict.message));
  return verdict;
}

/** The fields that are available even while a library is loading. */
export function basicFields(host: Logger): Fields {
  return {
    log(...args) {
      log(host, args);
      return NO_VALUES;
    },
    ...Object.fromEntries(LOG_LEVELS.map((level, number) => [`LOG_${level.toUpperCase()}`, number])),
    REDIS_VERSION,
    REDIS_VERSION_NUM: REDIS_VERSION.split(".").reduce((number, part) => number * 256 + Number(part), 0),
  };
}

/** The fields for a running script or function. They are built once, so they ask `currentRun` who is calling. */
export function runtimeFields<Caller>(
  dispatcher: Dispatcher<Caller>,
  stopwatch: Stopwatch,
  currentRun: () => ScriptRun,
): Fields {
  const malformed = (values: LuaValue[], error: ReplyError) =>
    currentRun().noteFailedCall(values, error, errorTable(error.message));
  const failed = (values: LuaValue[], error: ReplyError) =>
    currentRun().noteFailedCall(values, error, commandErrorTable(error));
  return {
    call(...values) {
      const run = currentRun();
      run.calls.add(values);
      const args = toArguments(values);
      if (args instanceof ReplyError) throw new LuaError(malformed(values, args));
      const reply = callCommand(dispatcher, stopwatch, run, values, args);
      if (reply instanceof ReplyError) throw new LuaError(failed(values, reply));
      return toLua(reply, dispatcher.protocol);
    },
    pcall(...values) {
      const run = currentRun();
      run.calls.add(values);
      const args = toArguments(values);
      if (args instanceof ReplyError) return malformed(values, args);
      const reply = callCommand(dispatcher, stopwatch, run, values, args);
      return reply instanceof ReplyError ? failed(values, reply) : toLua(reply, dispatcher.protocol);
    },
    setresp(...args) {
      if (args.length !== 1) throw misuse("redis.setresp() requires one argument.");
      const protocol = looseInteger(args[0]);
      if (protocol !== 2 && protocol !== 3) throw misuse("RESP version must be 2 or 3.");
      dispatcher.protocol = protocol;
      return NO_VALUES;
    },
    acl_check_cmd: (...values) => isPermitted(dispatcher, values),
    sha1hex,
    error_reply: replyMaker((text) => currentRun().noteOwnError(errorReply(text))),
    status_reply: replyMaker((text) => tagged("ok", text)),
    set_repl: setRepl,
    REPL_NONE: 0,
    REPL_AOF: 1,
    REPL_SLAVE: 2,
    REPL_REPLICA: 2,
    REPL_ALL,
  };
}

/** The fields that only EVAL has. There is no stepping, so `breakpoint` acts as in Redis without a debugger. */
export function evalFields(currentRun: () => ScriptRun): Fields {
  return {
    replicate_commands: () => true,
    breakpoint: () => false,
    debug(...values) {
      currentRun().invocation.trace?.printed(values);
      return NO_VALUES;
    },
  };
}
