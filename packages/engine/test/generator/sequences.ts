import fc from "fast-check";
import { quoteWord } from "../../src/base/text/words.js";
import { mostly } from "./arbitraries.js";
import { callOf, GENERATED } from "./commands.js";
import { JSON_DATA, JSON_FILLERS } from "./families/json.js";
import { SEARCH_FILLERS } from "./families/search.js";
import { GROUPS } from "./words.js";

// Random command sequences. A step is `{ kind, calls }`, where each call is a list of words and the kind is "plain",
// "transaction" or "script", or it is `{ kind: "pause", calls: [], ms, isIdle }`. `requestsOf` gives what to send.

/** ONELANE_RUNS multiplies the number of sequences. A longer run takes a new seed, unless ONELANE_SEED gives one. */
const SCALE = Number(process.env.ONELANE_RUNS ?? 1);
export const SEED = Number(process.env.ONELANE_SEED ?? (SCALE === 1 ? 1 : Date.now() % 2 ** 31));
export const TIMEOUT_MS = 120_000 * SCALE;

/** The parameters of `fc.assert`, given the number of runs that is quick. */
export const runs = (quick, seed = SEED) => ({ seed, numRuns: Math.ceil(quick * SCALE), unbiased: true });

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const many = (words, count, make) => [[...words.split(" "), ...times(count, make).flat().map(String)]];
const lines = (...texts) => texts.map((text) => text.split(" "));

/** A little of everything, so that the first commands already have something to work on. */
const SMALL_DATA = lines(
  "MSET s1 10 s2 hello b1 foobar",
  "PEXPIREAT s2 4000000000000",
  "PFADD p1 a b c",
  "HSET h1 a 1 b text 1 2.5",
  "RPUSH l1 2 1 3 1",
  "RPUSH l2 a b c a",
  "SADD e1 1 2 3",
  "SADD e2 a b 1 2",
  "ZADD z1 1 a 2 b 2 c 3.5 1",
  "ZADD z2 0 a 0 b 0 c 0 d 0 2",
  "GEOADD g1 13.36 38.11 a 14.08 37.5 b 12.75 38.78 c 13.4 38.1 1",
  ...times(6, (at) => `XADD x1 ${at + 1}-1 a ${at}`),
  "XGROUP CREATE x1 g 0",
  "XREADGROUP GROUP g ann COUNT 4 STREAMS x1 >",
).concat(JSON_DATA);

/** By group, ways to fill a key to about `size`. The sizes lie around those at which a form changes. */
const FILLERS = {
  string: [(size) => [["SET", "s2", "ab".repeat(size)]]],
  bitmap: [(size) => [["SET", "b2", "\xff\x00\x81".repeat(size)]]],
  hyperloglog: [(size) => many("PFADD p2", 4 * size, (at) => at)],
  hash: [
    (size) => many("HSET h2", size, (at) => [`m${at}`, at]),
    (size) => many(`HSETEX h2 PXAT 4000000000000 FIELDS ${size}`, size, (at) => [`m${at}`, at]),
  ],
  list: [(size) => many("RPUSH l1", 2 * size, (at) => at % 200)],
  set: [(size) => many("SADD e1", size, (at) => at), (size) => many("SADD e3", size, (at) => `m${at}`)],
  "sorted-set": [
    (size) => many("ZADD z3", size, (at) => [((at * 37) % 101) / 2, `m${at}`]),
    (size) => many("ZADD z2", size, (at) => [0, `m${at}`]),
  ],
  geo: [
    (size) => many("GEOADD g2", size, (at) => [13 + Math.sin(at) * (at % 90), 38 + Math.cos(at) * (at % 45), `m${at}`]),
  ],
  json: JSON_FILLERS,
  search: SEARCH_FILLERS,
  stream: [
    (size) => [
      ...times(size >> 1, (at) => ["XADD", "x2", `${at + 1}-1`, "a", String(at)]),
      ...lines("XGROUP CREATE x2 g 0", "XREADGROUP GROUP g bo COUNT 120 STREAMS x2 >"),
    ],
  ],
};

const showCall = (words) =>
  words.length > 40 ? `${showCall(words.slice(0, 6))} (${words.length} words)` : words.map(showWord).join(" ");
const showWord = (word) => (/^[!#-&(-~]+$/.test(word) ? word : quoteWord(word));
export const showStep = ({ kind, calls, ms }) =>
  `${kind} ${ms ?? (calls.length > 20 ? `${showCall(calls[0])} (${calls.length} calls)` : calls.map(showCall).join("; "))}`;

export function stepOf(kind, calls, rest) {
  const step = { kind, calls, ...rest };
  return Object.assign(step, { [fc.toStringMethod]: () => `\n${showStep(step)}` });
}

/** Mostly a call from one group, so that a sequence goes deep into one type. */
export const callAround = (group) =>
  mostly(4, callOf(GENERATED.filter((spec) => spec.group === group)), callOf(GENERATED));

/** The calls that make one key of a group large. */
export const fillingOf = (group) =>
  fc
    .tuple(
      fc.constantFrom(...(FILLERS[group] ?? Object.values(FILLERS).flat())),
      fc.constantFrom(123, 127, 129, 511, 513),
    )
    .map(([fill, size]) => fill(size));

function stepAround(group) {
  const call = callAround(group);
  const calls = fc.array(call, { minLength: 1, maxLength: 5 });
  const pause = fc.record({ ms: fc.constantFrom(2, 30, 1500), isIdle: fc.boolean() });
  return fc.oneof(
    { weight: 40, arbitrary: call.map((words) => stepOf("plain", [words])) },
    { weight: 3, arbitrary: calls.map((list) => stepOf("transaction", list)) },
    { weight: 3, arbitrary: calls.map((list) => stepOf("script", list)) },
    { weight: 2, arbitrary: pause.map((rest) => stepOf("pause", [], rest)) },
    { weight: 1, arbitrary: fillingOf(group).map((list) => stepOf("transaction", list)) },
  );
}

export const sequenceAround = (group, maxLength) =>
  fc.array(stepAround(group), { maxLength, size: "max" }).map((steps) => [stepOf("transaction", SMALL_DATA), ...steps]);

/** Sequences for an empty server. No step leaves a connection blocked for more than a millisecond. */
export const sequences = fc.oneof(...[...GROUPS, "generic"].map((group) => sequenceAround(group, 120)));

/** ARGV holds each call after its length. The reply has an item for each, as EXEC's has. */
const RUN_CALLS = `
  local replies, at = {}, 1
  while at <= #ARGV do
    replies[#replies + 1] = redis.pcall(unpack(ARGV, at + 1, at + ARGV[at]))
    at = at + ARGV[at] + 1
  end`;

export const scriptRequest = (calls, { first = "", last = "return replies" } = {}) => [
  "EVAL",
  `${first}${RUN_CALLS} ${last}`,
  "0",
  ...calls.flatMap((words) => [String(words.length), ...words]),
];

/** The requests that make up a step, each as its words. */
export function requestsOf({ kind, calls }) {
  if (kind === "transaction") return [["MULTI"], ...calls, ["EXEC"]];
  return kind === "script" ? [scriptRequest(calls)] : calls;
}
