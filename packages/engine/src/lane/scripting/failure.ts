// Works out where a script failed.

import { currentLineIn, type LuaValue, traceback } from "@onelane/lua";
import type { ScriptFailure } from "../../base/protocol/script-failure.js";
import { fromByteString } from "../../base/text/bytes.js";
import { loggedCall, REDACTED, withoutSecretCall } from "../monitoring/redaction.js";
import { isCommandError, messageOf } from "./errors.js";
import { printable } from "./failure-text.js";
import { withoutShebang } from "./flags.js";
import { FAILED_COMMAND_MAX, FAILURE_LINE_BYTES_MAX } from "./limits.js";
import { CHUNK_NAMES } from "./program.js";
import type { FailedCall, ScriptRun } from "./run.js";
import { showArgument } from "./words.js";

/** As in Lua, CR and LF each end a line, and a pair of them in either order ends one. */
const LINE_END = /\r\n?|\n\r?|$/g;
/** Each `error(e)` prefixes its own position to the message, so the last of the prefixes is the original place. */
const POSITIONS = /^(?:user_(?:script|function):(\d+): )+/;

function textOfLine(source: string, line: number): string | undefined {
  let start = 0;
  let number = 1;
  for (const { index, 0: end } of source.matchAll(LINE_END)) {
    if (number++ === line) return source.slice(start, index);
    start = index + end.length;
  }
  return undefined;
}

function lineInMessage(raised: LuaValue): number | undefined {
  const digits = typeof raised === "string" ? POSITIONS.exec(raised.slice(0, FAILURE_LINE_BYTES_MAX))?.[1] : undefined;
  return digits === undefined ? undefined : Number(digits);
}

/** The call whose error a script has raised or returned. `pcall` hands out only the text, so that is matched too. */
function causeOf({ failedCalls }: ScriptRun, value: LuaValue): FailedCall | undefined {
  if (failedCalls === undefined) return undefined;
  const same = failedCalls.find(({ table }) => table === value);
  if (same !== undefined || isCommandError(value)) return same;
  const message = messageOf(value);
  return failedCalls.findLast(({ error }) => message.includes(error.message));
}

function commandOf({ invocation }: ScriptRun, call: FailedCall | undefined): string[] | undefined {
  if (call === undefined || call.values.length === 0) return undefined;
  const [name, ...args] = call.values.map(showArgument);
  return loggedCall(invocation.commands, name, args, FAILED_COMMAND_MAX).map(fromByteString);
}

/** Finding a line takes as long as the script is, and a script that fails often does so in one place. */
function shownLine({ program, invocation }: ScriptRun, line: number): string | undefined {
  if (program.failedLine?.line !== line) {
    const text = textOfLine(withoutShebang(program.source), line);
    const shown = text === undefined ? undefined : printable(withoutSecretCall(invocation.commands, trimBlanks(text)));
    program.failedLine = { line, text: shown };
  }
  return program.failedLine.text;
}

/** Uses the first of `lines` that exists in the script, since a number read from a message could be anything. */
function locate(run: ScriptRun, call: FailedCall | undefined, lines: readonly (number | undefined)[]) {
  for (const line of lines) {
    const text = line === undefined ? undefined : shownLine(run, line);
    if (line === undefined || text === undefined) continue;
    const command = commandOf(run, call);
    // A password that is kept out of the command's words may well be written on its line.
    return { line, source: command?.includes(REDACTED) ? REDACTED : text, command };
  }
  return undefined;
}

/** We cannot use `trim`, which would take the byte A0 at the end of a UTF-8 character for a space. */
function trimBlanks(text: string): string {
  let end = text.length;
  while (text[end - 1] === " " || text[end - 1] === "\t") end--;
  return text.slice(0, end).replace(/^[ \t]+/, "");
}

/** Call it while the Lua stack that raised the error still exists. It gives undefined if no line can be found. */
export function raisedFailure(run: ScriptRun, raised: LuaValue, wantsStack: boolean): ScriptFailure | undefined {
  const call = causeOf(run, raised);
  const place = locate(run, call, [call?.line, lineInMessage(raised), currentLineIn(CHUNK_NAMES[run.program.kind])]);
  const stack = place && wantsStack ? ["stack traceback:", ...traceback().map(printable)].join("\n\t") : undefined;
  return place && { traceback: stack, ...place };
}

/** An error that a script returns, and does not raise, can be located only if it came from a command. */
export function returnedFailure(run: ScriptRun, returned: LuaValue): ScriptFailure | undefined {
  const call = causeOf(run, returned);
  const place = locate(run, call, [call?.line]);
  return place && { traceback: undefined, ...place };
}

/** Locates an error that a script has made with `redis.error_reply`, and then returned. */
export function ownErrorFailure(run: ScriptRun, returned: LuaValue): ScriptFailure | undefined {
  const place = run.ownError?.value === returned ? locate(run, undefined, [run.ownError?.line]) : undefined;
  return place && { traceback: undefined, ...place };
}
