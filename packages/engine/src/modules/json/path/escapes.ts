// The backslashes in a path's quoted names and strings.
import { toByteString } from "../../../base/text/bytes.js";

/** Consecutive escapes are decoded together, since two of them may be the halves of one character. */
const ESCAPE = /((?:\\u[\dA-Fa-f]{4}|\\[bfnrt/])+)|\\([\\'"])|\\/g;

/** Decodes JSON's escapes, and `\'`. Undefined if there is any other, or half a character. */
export function unescapeAll(written: string): string | undefined {
  let isValid = true;
  const bytes = written.replace(ESCAPE, (_escape, run?: string, mark?: string) => {
    const text: string | undefined = run === undefined ? mark : JSON.parse(`"${run}"`);
    isValid &&= text?.isWellFormed() === true;
    return toByteString(text ?? "");
  });
  return isValid ? bytes : undefined;
}

/** Decodes an escaped quote or backslash, and leaves any other backslash where it is. */
export const unescapeQuotes = (written: string) => written.replace(/\\([\\'"])/g, "$1");

/** Escapes only quotes and backslashes. RedisJSON reads control characters in a name as they are. */
export const quoteName = (name: string) => `"${name.replace(/["\\]/g, "\\$&")}"`;
