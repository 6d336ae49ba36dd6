// A script's failure, for people to read.

import { StringDecoder } from "node:string_decoder";
import type { ScriptFailure } from "../../base/protocol/script-failure.js";
import { toByteString } from "../../base/text/bytes.js";
import { quoteWord } from "../../base/text/words.js";
import { Excerpt } from "./excerpt.js";
import { FAILED_COMMAND_MAX, FAILURE_LINE_BYTES_MAX } from "./limits.js";
import type { Program } from "./program.js";

/** Whatever could end a line of the log, or drive the terminal that shows it. */
const UNPRINTABLE = /(?!\t)[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Reads a script's bytes as UTF-8, and gives one line of bounded length. */
export function printable(bytes: string): string {
  const kept = Buffer.from(bytes.slice(0, FAILURE_LINE_BYTES_MAX), "latin1");
  // The decoder holds back a character that the cut has split.
  const text = kept.length < bytes.length ? `${new StringDecoder().write(kept)} ...` : kept.toString();
  return text.replace(UNPRINTABLE, (char) => quoteWord(toByteString(char)).slice(1, -1));
}

/** Returns the lines that follow the error's message. Each is indented, so a script cannot forge a log entry. */
export function showFailure({ traceback, line, source, command }: ScriptFailure): string {
  const lines = [`line ${line}: ${source}`];
  if (command) lines.push(`command: ${new Excerpt(FAILED_COMMAND_MAX.totalBytesMax).words(command.map(toByteString))}`);
  if (traceback) lines.push(...traceback.split("\n"));
  return lines.map((text) => `  ${text}`).join("\n");
}

/** Returns the log entry for a failed script or function, as the byte string that the logger expects. */
export function failureLogEntry({ kind, name }: Program, message: string, failure: ScriptFailure | undefined): string {
  const heading = `${kind === "script" ? "Script" : "Function"} ${name} failed: ${printable(message)}`;
  return toByteString(failure === undefined ? heading : `${heading}\n${showFailure(failure)}`);
}
