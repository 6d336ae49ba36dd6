import fc from "fast-check";
import { between, mostly, openOrClosed, pick } from "../arbitraries.js";
import { itemsOf, show } from "../contents.js";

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
  "xread id": mostly(4, id, pick("$", "+")),
  "xreadgroup id": fc.oneof(pick(">"), id),
  "stream start": idBound("-"),
  "stream end": idBound("+"),
  group: mostly(4, pick("g"), pick("other")),
  consumer: pick("ann", "bo", "cy"),
  "min-idle-time": mostly(4, pick(0), pick(3_000_000, -1)),
  pid: mostly(10, pick("p", "q"), pick("")),
  iid: mostly(10, pick("i", "j", "\xff\r\n", 1), pick("")),
  "xcfgset duration": mostly(6, pick(100, 5000, 86_400), pick(0, 86_401)),
  "xcfgset maxsize": mostly(6, pick(1, 2, 100), pick(0, 10_001)),
};

const hasAny = (words, pattern) => words.some((word) => pattern.test(word));

/** Removes the named fields from the maps of an XINFO reply, at any depth. */
function withoutFields(resp, names) {
  const items = itemsOf(resp);
  if (items === undefined) return resp;
  const isNamed = (item) => item !== undefined && names.test(show(item));
  const kept = items.filter((item, at) => !isNamed(at % 2 === 0 ? item : items[at - 1]));
  const count = resp[0] === "%" ? kept.length / 2 : kept.length;
  return `${resp[0]}${count}\r\n${kept.map((item) => withoutFields(item, names)).join("")}`;
}

export const STREAMS_ALWAYS = [
  {
    commands: /^XIDMPRECORD$/,
    why: "The generated entries are from 1970. Their receipts expire at once here, and within a second in Redis.",
    skips: ([, key], peek) => !peek || peek(key)?.size > 0,
  },
  {
    commands: /^XREADGROUP$/,
    why: "The clocks differ, and with them how long a claimed entry has been idle.",
    rewrite: (resp) => resp.replace(/:\d+(?=\r\n:\d+\r\n)/g, ":0"),
  },
];

export const STREAMS_BEFORE_8_8 = [
  {
    commands: /^X(ADD|TRIM)$/,
    why: "It knows neither references nor idempotent producers.",
    skips: (words) => hasAny(words, /^(KEEPREF|DELREF|ACKED|IDMP|IDMPAUTO)$/i),
  },
  { commands: /^XREAD/, why: "It has neither CLAIM nor `+`.", skips: (words) => hasAny(words, /^(CLAIM|\+)$/i) },
  {
    commands: /^XREAD/,
    why: "It refuses BLOCK in scripts.",
    skips: (words, _, kind) => kind === "script" && hasAny(words, /^BLOCK$/i),
  },
  {
    commands: /^XREAD$/,
    why: "It leaves `+` out of this error.",
    rewrite: (resp) => resp.replace("an ID, '+', or", "an ID or"),
  },
  {
    commands: /^XINFO$/,
    why: "It lacks the later fields, and counts differently after a deletion or a trim.",
    rewrite: (resp) => withoutFields(resp, /^"(idmp-\w+|[pi]ids-\w+|nacked-count|entries-read|lag)"$/),
  },
];
