import { STRING_TOO_LONG } from "../../../base/protocol/errors.js";
import { STRING_BYTES_MAX } from "../../../base/text/bytes.js";
import { formatNumber } from "./numbers.js";
import { isNumber, isParent, type Json, type Parent, slotsOf } from "./value.js";

/** JSON.GET's options: what goes before each level, after each line, and after each colon. */
export interface Layout {
  readonly indent: string;
  readonly newline: string;
  readonly space: string;
}

export const COMPACT: Layout = { indent: "", newline: "", space: "" };

const PIECE_BYTES = 32 * 1024;
const LONG_STRING_BYTES = 2 ** 20;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON escapes these.
const NEEDS_ESCAPE = /["\\\x00-\x1f]/;

/** JavaScript escapes just what RedisJSON does, and passes the bytes of UTF-8 through. */
const quote = (text: string) => (NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`);

/** A long string's quoted text without the quotes, in pieces, since a second copy of all of it may not fit. */
function* escapedPieces(text: string): Generator<string> {
  for (let at = 0; at < text.length; at += PIECE_BYTES) yield quote(text.slice(at, at + PIECE_BYTES)).slice(1, -1);
}

export function quotedLength(text: string): number {
  if (!NEEDS_ESCAPE.test(text)) return text.length + 2;
  if (text.length < LONG_STRING_BYTES) return JSON.stringify(text).length;
  let length = 2;
  for (const piece of escapedPieces(text)) length += piece.length;
  return length;
}

export function formatScalar(value: Exclude<Json, Parent>): string {
  if (typeof value === "string") return quote(value);
  return isNumber(value) ? formatNumber(value) : String(value);
}

/** An array or object that is being written. */
interface Level {
  readonly parent: Parent;
  slot: number;
  isEmpty: boolean;
}

/**
 * A value's text, in pieces. It asks `readSlots` for a parent's children anew at each step, so that a snapshot can go
 * on from a copy if the parent changes between two pieces.
 */
export function* piecesOf(root: Json, { indent, newline, space }: Layout, readSlots = slotsOf): Generator<string> {
  const levels: Level[] = [];
  let parts: string[] = [];
  let length = 0;
  let longString: string | undefined;
  const add = (part: string) => {
    parts.push(part);
    length += part.length;
  };
  const breakLine = () => {
    if (newline !== "") add(newline);
    if (indent !== "") for (const _ of levels) add(indent);
  };
  const begin = (value: Json) => {
    if (typeof value === "string" && value.length >= LONG_STRING_BYTES) {
      longString = value;
      return;
    }
    if (!isParent(value)) return add(formatScalar(value));
    add(Array.isArray(value) ? "[" : "{");
    levels.push({ parent: value, slot: 0, isEmpty: true });
  };

  for (begin(root); levels.length > 0 || longString !== undefined; ) {
    if (longString !== undefined) {
      yield `${parts.join("")}"`;
      yield* escapedPieces(longString);
      [parts, length, longString] = [['"'], 1, undefined];
      continue;
    }
    const level = levels[levels.length - 1];
    const slots = readSlots(level.parent);
    const isArray = Array.isArray(level.parent);
    while (level.slot < slots.length && slots[level.slot] === undefined) level.slot += 2;
    if (level.slot >= slots.length) {
      levels.pop();
      if (!level.isEmpty) breakLine();
      add(isArray ? "]" : "}");
    } else {
      if (!level.isEmpty) add(",");
      level.isEmpty = false;
      breakLine();
      if (!isArray) add(`${quote(slots[level.slot++] as string)}:`);
      if (!isArray && space !== "") add(space);
      begin(slots[level.slot++] as Json);
    }
    if (length < PIECE_BYTES) continue;
    if (length > STRING_BYTES_MAX) throw STRING_TOO_LONG;
    yield parts.join("");
    parts = [];
    length = 0;
  }
  yield parts.join("");
}

/** A path or a layout can make a reply far longer than its document, so room is reserved as the text grows. */
export function formatJson(value: Json, layout = COMPACT, reserve?: (bytes: number) => void): string {
  if (!isParent(value)) return formatScalar(value);
  let text = "";
  for (const piece of piecesOf(value, layout)) {
    if (text.length + piece.length > STRING_BYTES_MAX) throw STRING_TOO_LONG;
    // A piece counts twice, since V8 copies the pieces into one string when the text is first read.
    if (text !== "") reserve?.(2 * piece.length);
    text += piece;
  }
  return text;
}
