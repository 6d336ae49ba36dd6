// Errors on their way into Lua and out of it. Inside a script, an error is the table `{err = "CODE text"}`.
import { describe, LuaError, LuaTable, type LuaValue, toText } from "@onelane/lua";
import { RelayedError, ReplyError } from "../../base/protocol/reply.js";
import type { ScriptFailure } from "../../base/protocol/script-failure.js";
import { LINE_BYTES_MAX } from "./limits.js";

/** Redis 7.2 marks the errors of a script's commands with this field, so that INFO counts each of them once. */
const IS_COUNTED = "ignore_error_stats_update";

/** Redis handles a script's one-line texts as C strings, which end at a zero byte. */
export function clipLine(text: string): string {
  return text.slice(0, LINE_BYTES_MAX).split("\0", 1)[0];
}

export function trimLineEnds(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\r" || text[end - 1] === "\n") end--;
  return text.slice(0, end);
}

export const errorTable = (message: string) => LuaTable.fromRecord({ err: message });

export const commandErrorTable = ({ message }: ReplyError) => LuaTable.fromRecord({ err: message, [IS_COUNTED]: true });

export const isCommandError = (value: LuaValue) => value instanceof LuaTable && value.getField(IS_COUNTED) === true;

export const misuse = (text: string) => new LuaError(errorTable(`ERR ${text}`));

/** Makes an error that ends the script, and that `pcall` cannot catch. */
export const fatal = (text: string) => new LuaError(errorTable(`ERR ${text}`), true);

/** The message of any value that a script has raised. */
export function messageOf(raised: LuaValue): string {
  if (!(raised instanceof LuaTable)) return `ERR ${clipLine(describe(raised))}`;
  return clipLine(toText(raised.getField("err")) ?? "ERR unknown error");
}

/** The reply for an error value that a script has raised or returned. */
export function errorReplyFor(value: LuaValue, message: string, failure?: ScriptFailure): ReplyError {
  return isCommandError(value) ? new RelayedError(message, failure) : new ReplyError(message, failure);
}

export function uncaughtError(
  { value, source, line }: LuaError,
  programName: string,
  failure?: ScriptFailure,
): ReplyError {
  return errorReplyFor(value, `${messageOf(value)} script: ${programName}, on ${clipLine(source)}:${line}.`, failure);
}
