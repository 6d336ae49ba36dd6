import { xxh3Hex64 } from "../../../src/base/text/xxh3.js";
import { between, edgy, mostly, pick } from "../arbitraries.js";

/** What the string keys hold at the start of a sequence, and are often set to. */
const LIKELY_VALUES = ["10", "hello", "a", "b", "1"];
const DIGESTS = LIKELY_VALUES.map((text) => xxh3Hex64(text));

export const STRING_WORDS = {
  "comparison-value": pick(...LIKELY_VALUES, ""),
  digest: mostly(6, pick(...DIGESTS), pick(DIGESTS[0].toUpperCase(), "not-hexadecimal!", "short")),
  bound: edgy(mostly(6, between(-20, 40), pick(2.5, "inf", "-inf"))),
};

const has = (words, pattern) => words.slice(1).some((word) => pattern.test(word));
const followsAny = (words, pattern, test) =>
  words.some((word, at) => at > 0 && pattern.test(words[at - 1]) && test(word));
const isPast = (unitMs) => (time) => time > 0 && time * unitMs <= Date.now();
const hasPastExpiry = (words) => followsAny(words, /^EXAT$/i, isPast(1000)) || followsAny(words, /^PXAT$/i, isPast(1));

/** Spells every coordinate with 17 decimal places. A distance has only four. */
const respellCoordinates = (resp) =>
  resp.replace(/(?:\$\d+\r\n|,)(-?\d+\.\d{5,}(?:e-\d+)?)\r\n/g, (item, digits) => {
    const text = Number(digits).toFixed(17);
    return item[0] === "," ? `,${text}\r\n` : `$${text.length}\r\n${text}\r\n`;
  });

export const STRINGS_ALWAYS = [
  {
    commands: /^GEO/,
    why: "Redis 7 prints 17 decimal places, and Redis 8 sometimes picks other digits for the same double.",
    rewrite: respellCoordinates,
  },
  { commands: /^MSETEX$/, why: "Redis would expire the keys at a moment of its own.", skips: hasPastExpiry },
  {
    commands: /^(INCR|DECR)/,
    why: "On x86, Redis turns a script's 2^63 into the lowest integer, and not the highest.",
    agree: (ours, theirs) => ours.replaceAll(`:${2n ** 63n - 1n}`, `:${-(2n ** 63n)}`) === theirs,
  },
  {
    commands: /^SET$/,
    why: "Redis sends two replies, the old value and then an error, when GET goes with a digest of the wrong length.",
    skips: (words) => has(words, /^GET$/i) && followsAny(words, /^IFD(EQ|NE)$/i, (digest) => digest.length !== 16),
  },
];

export const STRINGS_BEFORE_8_8 = [
  {
    commands: /^LREM$/,
    why: "It accepts a count that it cannot negate.",
    skips: ([, , count]) => count === String(-(2n ** 63n)),
  },
  { commands: /^SET$/, why: "It has no comparisons.", skips: (words) => has(words, /^IFD?(EQ|NE)$/i) },
  {
    commands: /^SET$/,
    why: "It stores a key whose time has passed, and expires it later.",
    skips: hasPastExpiry,
  },
  {
    commands: /^BITOP$/,
    why: "It has four operators.",
    skips: ([, operator]) => /^(DIFF1?|ANDOR|ONE)$/i.test(operator),
  },
  { commands: /^Z(UNION|INTER)/, why: "It has no AGGREGATE COUNT.", skips: (words) => has(words, /^COUNT$/i) },
  {
    commands: /^BIT(COUNT|POS)$/,
    why: "It answers for a missing key, another type or an empty range before it has read all the arguments.",
    agree: (ours, theirs) =>
      /^-ERR (syntax error|value is not an integer)/.test(ours) && /^(:0|:-1|-WRONGTYPE .*)\r\n$/.test(theirs),
  },
];
