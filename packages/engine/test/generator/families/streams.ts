import fc from "fast-check";
import { between, mostly, openOrClosed, pick } from "../arbitraries.js";

const sequenceId = fc
  .tuple(mostly(4, between(0, 9), between(0, 260)), pick("-0", "-1", "-1", ""))
  .map((id) => id.join(""));
const id = mostly(15, sequenceId, pick("18446744073709551615-18446744073709551615", "5-18446744073709551615", "1-x"));
const idBound = (end) => fc.oneof(openOrClosed(id, ""), pick(end));

export const STREAM_WORDS = {
  id,
  "xadd id": mostly(
    4,
    between(1, 400).map((ms) => `${ms}-${ms % 2 ? "*" : 1}`),
    id,
  ),
  "MINID id": id,
  "xread id": mostly(4, id, pick("$")),
  "xreadgroup id": fc.oneof(pick(">"), id),
  "stream start": idBound("-"),
  "stream end": idBound("+"),
  group: mostly(4, pick("g"), pick("other")),
  consumer: pick("ann", "bo", "cy"),
  "min-idle-time": mostly(4, pick(0), pick(3_000_000, -1)),
};

export const STREAMS_ALWAYS = [];

export const STREAMS_BEFORE_8_8 = [];
