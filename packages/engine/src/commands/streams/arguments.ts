import { err } from "../../base/protocol/errors.js";
import { INT64_MAX } from "../../base/text/integers.js";
import { ID_MAX, ID_MIN, PART_MAX, parseId, type StreamId } from "../../data/types/stream/id.js";
import { type Options, rangedArg } from "../arguments.js";

const INVALID_ID = err("Invalid stream ID specified as stream command argument");

export function idArg(text: string, defaultSequence = 0n): StreamId {
  const id = parseId(text, defaultSequence);
  if (id === undefined) throw INVALID_ID;
  return id;
}

/** An ID, or `-` or `+` for the least and the greatest. */
export function boundArg(text: string, defaultSequence = 0n): StreamId {
  if (text === "-") return ID_MIN;
  return text === "+" ? ID_MAX : idArg(text, defaultSequence);
}

/** Reads the first ID of a range. A leading `(` excludes the given ID. */
export function startArg(text: string): StreamId {
  const id = text[0] === "(" ? idArg(text.slice(1)) + 1n : boundArg(text);
  if (id > ID_MAX) throw err("invalid start ID for the interval");
  return id;
}

export function endArg(text: string): StreamId {
  const id = text[0] === "(" ? idArg(text.slice(1), PART_MAX) - 1n : boundArg(text, PART_MAX);
  if (id < ID_MIN) throw err("invalid end ID for the interval");
  return id;
}

/** Reads `numids id...` after IDS. Redis 8.8 words the two errors differently for each command. */
export function countedIds(options: Options, badCount: string, tooFew: string): string[] {
  const count = rangedArg(options.next(), 1, INT64_MAX, err(badCount));
  if (count > options.remaining) throw err(tooFew);
  return Array.from({ length: count }, () => options.next());
}
