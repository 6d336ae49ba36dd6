import { err } from "../../protocol/errors.js";
import { ID_MAX, ID_MIN, PART_MAX, parseId, type StreamId } from "../../types/stream/id.js";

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

/** The first ID of a range. `(` in front leaves the given one out. */
export function startArg(text: string): StreamId {
  const id = text[0] === "(" ? idArg(text.slice(1)) + 1n : boundArg(text);
  if (id > ID_MAX) throw err("invalid start ID for the interval");
  return id;
}

/** The last ID of a range. */
export function endArg(text: string): StreamId {
  const id = text[0] === "(" ? idArg(text.slice(1), PART_MAX) - 1n : boundArg(text, PART_MAX);
  if (id < ID_MIN) throw err("invalid end ID for the interval");
  return id;
}
