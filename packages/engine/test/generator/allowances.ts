import { itemsOf, show, showUnordered } from "./contents.js";
import { STREAMS_ALWAYS, STREAMS_BEFORE_8_8 } from "./families/streams.js";
import { STRINGS_ALWAYS, STRINGS_BEFORE_8_8 } from "./families/strings.js";

// Where a reply may differ from Redis's. Each allowance names its commands, gives its reason, and has one of:
//   agree(ours, theirs, words)  whether two replies, as RESP, count as equal
//   rewrite(resp)               what to make of both replies before they are compared
//   prepare(words)              calls for both sides to run first
//   skips(words, peek, kind)    whether neither side should run the call. `peek` looks at a key, and is missing inside
//                               a transaction or script, where the keys cannot be known beforehand.

/** More than the two clocks drift apart, and less than any two generated durations differ. */
export const CLOCK_SLACK_MS = 300_000;

const alike = (view) => (ours, theirs) => view(ours) === view(theirs);
const apartFrom = (pattern, replacement = "") => alike((resp) => show(resp).replace(pattern, replacement));
const QUOTED = /"(?:[^"\\]|\\.)*"/g;

/** The numbers that `pattern` matches may be `slack` apart. */
const nearly =
  (pattern, slack, rest = /$^/g) =>
  (ours, theirs) => {
    const [a, b] = [ours, theirs].map((resp) => show(resp).replace(rest, ""));
    const numbers = b.match(pattern)?.map(Number);
    const isNear = (number, at) =>
      number === numbers[at] || (Math.min(number, numbers[at]) >= 0 && Math.abs(number - numbers[at]) <= slack);
    return a.replace(pattern, "") === b.replace(pattern, "") && (a.match(pattern) ?? []).map(Number).every(isNear);
  };

const STREAM_TIMES = /(?<="(?:idle|inactive|seen-time|active-time)", :)-?\d+|(?<=", :)\d+(?=, :\d+\])/g;
const STREAM_LAYOUT = /(?<="radix-tree-\w+", :)\d+/g;

function hasMixedScores(set) {
  return set?.type === "zset" && set.slice(0, 1)[0].score !== set.slice(set.size - 1)[0].score;
}

const hasTies = (set) => set?.type === "zset" && new Set(set.slice().map(({ score }) => score)).size < set.size;
const has = (words, option) => words.some((word) => word.toUpperCase() === option);

/** Spells every number that has a fraction, an exponent or many digits in one way. */
const respellDoubles = (resp) =>
  resp.replace(/(?:\$\d+\r\n|,)(-?\d+[.e][\de+-]+|-?\d{17,})\r\n/g, (item, digits) => {
    const text = String(Number(digits));
    return item[0] === "," ? `,${text}\r\n` : `$${text.length}\r\n${text}\r\n`;
  });

/** The XGROUP calls that create the consumer which a read or claim names. */
function consumerCreations([name, ...args]) {
  if (name !== "XREADGROUP") return [["XGROUP", "CREATECONSUMER", ...args.slice(0, 3)]];
  const afterStreams = args.slice(args.findIndex((arg) => has([arg], "STREAMS")) + 1);
  const keys = afterStreams.slice(0, afterStreams.length / 2);
  return keys.map((key) => ["XGROUP", "CREATECONSUMER", key, ...args.slice(1, 3)]);
}

const ALWAYS = [
  ...STREAMS_ALWAYS,
  ...STRINGS_ALWAYS,
  {
    commands: /^(KEYS|SMEMBERS|SINTER|SUNION|SDIFF|SPOP|HKEYS|HVALS)$/,
    why: "The order is unspecified.",
    agree: alike(showUnordered),
  },
  { commands: /^HGETALL$/, why: "The order is unspecified.", agree: alike((resp) => showUnordered(resp, 2)) },
  {
    commands: /RAND/,
    why: "Chance decides the items, though not their number or types.",
    agree: alike((resp) =>
      show(resp)
        .replace(QUOTED, "text")
        .replace(/,[^ \]]+(?=\])/g, "double"),
    ),
  },
  {
    commands: /^SPOP$/,
    why: "Chance would decide what stays.",
    skips: ([, key, count = "1"], peek) => !peek || (peek(key)?.type === "set" && peek(key).size > count && count > 0),
  },
  {
    commands: /SCAN$/,
    why: "Cursors are opaque, so only a scan that is over in one step on both sides can be compared.",
    agree(ours, theirs, [name, ...args]) {
      const [a, b] = [itemsOf(ours), itemsOf(theirs)];
      if (a === undefined || b === undefined) return false;
      const isWhole = args[name === "SCAN" ? 0 : 1] === "0" && show(a[0]) === '"0"' && show(b[0]) === '"0"';
      return !isWhole || showUnordered(a[1]) === showUnordered(b[1]);
    },
  },
  {
    commands: /LEX|^ZRANGE(STORE)?$/,
    why: "A range of members is unspecified among unequal scores.",
    skips: (words, peek) =>
      /LEX/i.test(words.join()) && (!peek || hasMixedScores(peek(words[words[0] === "ZRANGESTORE" ? 2 : 1]))),
  },
  {
    commands: /^SORT/,
    why: "The order of equal weights under ALPHA is unspecified, as is that of an unsorted set.",
    skips: (words, peek) => has(words, "BY") && (has(words, "ALPHA") || !peek || peek(words[1])?.type === "set"),
  },
  {
    commands: /^DUMP$/,
    why: "A value has many valid encodings.",
    agree: alike((resp) => resp.startsWith("$-") || resp[0]),
  },

  { commands: /^H?(TTL|EXPIRETIME)$/, why: "The clocks differ.", agree: nearly(/-?\d+/g, CLOCK_SLACK_MS / 1000) },
  { commands: /^H?(PTTL|PEXPIRETIME)$/, why: "The clocks differ.", agree: nearly(/-?\d+/g, CLOCK_SLACK_MS) },
  {
    commands: /^(XINFO|XPENDING)$/,
    why: "The clocks differ, and there is no radix tree here.",
    agree: nearly(STREAM_TIMES, CLOCK_SLACK_MS, STREAM_LAYOUT),
  },
  {
    commands: /^HSETEX$/,
    why: "Redis's event names a field as often as it was given, though it is deleted only once.",
    skips: (words) => /XAT,[01],/i.test(words.join()) && new Set(words).size < words.length,
  },
  { commands: /^HSETEX$/, why: "NX and XX are Valkey's.", skips: (words) => has(words, "NX") || has(words, "XX") },
  { commands: /^SCAN$/, why: "WITHTYPE is Upstash's.", skips: (words) => has(words, "WITHTYPE") },
  {
    commands: /INCRBYFLOAT$/,
    why: "On x86, Redis has only 64 bits for the sum.",
    skips: ([, key], peek) => Math.abs(peek?.(key)) >= 2 ** 53,
  },
  { commands: /^XADD$/, why: "The clock would decide the ID.", skips: (words) => words.includes("*") },
  {
    commands: /^P?EXPIRE$/,
    why: "The clock would decide which of two equal durations ends later.",
    skips: (words, peek) => /,[GL]T/i.test(words.join()) && (!peek || peek(words[1], "expiry") < 4e12),
  },
  {
    commands: /^HP?EXPIRE$/,
    why: "The clock would decide which of two equal durations ends later.",
    skips: (words, peek) => /,[GL]T/i.test(words.join()) && (!peek || peek(words[1])?.nextExpiryMs < 4e12),
  },
  {
    commands: /^GEO(RADIUS|SEARCH)/,
    why: "Redis's partial sort leaves members at one place in no stated order.",
    skips: (words, peek) =>
      has(words, "COUNT") && (!peek || hasTies(peek(words[words[0] === "GEOSEARCHSTORE" ? 2 : 1]))),
  },
  {
    commands: /^GEO/,
    why: "The last digits of a sine differ between libraries.",
    skips: (words) => has(words, "STOREDIST"),
  },

  {
    commands: /^B?Z/,
    why: "Redis stores a score of -0 as 0 or as it is, depending on the set's size and its version.",
    rewrite: (resp) => resp.replaceAll("$2\r\n-0\r\n", "$$1\r\n0\r\n").replaceAll(",-0\r\n", ",0\r\n"),
  },
  {
    commands: /^XREAD/,
    why: "Redis repeats the command's name in the letter case that it came in.",
    agree: apartFrom(/(?<=^-ERR )xread(group)?(?= command)/i),
  },
  {
    commands: /^XAUTOCLAIM$/,
    why: "Redis allocates for the whole COUNT at once, which may fail.",
    skips: (words) => words.some((word, at) => has([word], "COUNT") && words[at + 1] >= 2 ** 31),
  },
  { commands: /^ZSCAN$/, why: "Redis gives 17 digits in a scan of a large set.", rewrite: respellDoubles },
  {
    commands: /^BITFIELD$/,
    why: "Redis's own range check overflows, and saturates the lowest integers upwards.",
    skips: (words) => has(words, "SAT") && words.some((word) => word <= -(2 ** 63)),
  },
  {
    commands: /^XSETID$/,
    why: "Redis's count of entries added would go on to wrap around.",
    skips: (words) => words.includes(String(2n ** 63n - 1n)),
  },
  {
    commands: /^LSET$/,
    why: "Redis cuts the index to 32 bits, and overwrites some other element.",
    skips: ([, , index]) => Math.abs(index) >= 2 ** 31,
  },
];

const BEFORE_8_8 = [
  ...STREAMS_BEFORE_8_8,
  ...STRINGS_BEFORE_8_8,
  {
    commands: /SCAN$/,
    why: "It has no NOVALUES, and takes an empty or negative cursor.",
    skips: ([name, ...args]) => has(args, "NOVALUES") || /^$|^-|^\s/.test(args[name === "SCAN" ? 0 : 1]),
  },
];

const BEFORE_7_2 = [
  { commands: /^B?Z/, why: "It prints doubles with 17 digits.", rewrite: respellDoubles },
  { commands: /^Z(REV)?RANK$/, why: "It has no WITHSCORE.", skips: (words) => words.length > 3 },
  { commands: /^B[LRZ]/, why: "It refuses blocking commands in scripts.", skips: (_, __, kind) => kind === "script" },
  {
    commands: /^LPOS$/,
    why: "It accepts a RANK that it cannot negate.",
    skips: (words) => words.includes(String(-(2n ** 63n))),
  },
  { commands: /^XREAD/, why: "It words this error differently.", agree: apartFrom(/(?<=^-ERR Unbalanced ).*/) },
  {
    commands: /^XINFO$/,
    why: "It does not know when a consumer was last active.",
    agree: nearly(
      STREAM_TIMES,
      CLOCK_SLACK_MS,
      new RegExp(`${STREAM_LAYOUT.source}|, "(inactive|active-time)", :-?\\d+`, "g"),
    ),
  },
  {
    commands: /^X(READGROUP|CLAIM|AUTOCLAIM)$/,
    why: "It creates a consumer only when there is something to deliver.",
    prepare: consumerCreations,
  },
  {
    commands: /^XSETID$/,
    why: "It lets the last ID go below that of a deleted entry.",
    skips: ([, key], peek) => !peek || peek(key)?.history?.maxDeletedId > 0n,
  },
];

/** For a Redis whose compiler has fused multiplications with additions, as GCC does on arm64. */
const FUSED_ARITHMETIC = [
  { commands: /^GEO/, why: "Latitudes are rounded differently.", agree: nearly(/\d+\.\d{9,}/g, 1e-12) },
  {
    commands: /^GEO(RADIUS|SEARCH)/,
    why: "A member is not at a distance of 0 from itself.",
    skips: (words) => words.some((word) => /MEMBER/i.test(word)) && words.some((word) => Number(word) === 0),
  },
];

export async function allowancesOf(redis, version) {
  const [names, , position] = await redis.send([
    ["COMMAND", "LIST"],
    ["GEOADD", "probe", "13.4", "38.1", "a"],
    ["GEOPOS", "probe", "a"],
  ]);
  const isFused = !position.includes("38.10000081174143");
  const unknown = {
    commands: /./,
    why: "This Redis lacks the command.",
    skips: ([name]) => !names.includes(`\r\n${name.toLowerCase()}\r\n`),
  };
  return [
    unknown,
    ...ALWAYS,
    ...(Number(version) < 8.8 ? BEFORE_8_8 : []),
    ...(Number(version) < 7.2 ? BEFORE_7_2 : []),
    ...(isFused ? FUSED_ARITHMETIC : []),
  ];
}
