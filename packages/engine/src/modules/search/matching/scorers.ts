// Redis's ranking functions. A document's rank is the sum of what its matching terms give, with a last adjustment.
import { clip } from "../../../base/protocol/errors.js";
import { failure } from "../errors.js";
import type { Contents } from "../index/contents.js";

export interface Scorer {
  /** How rare a term is that so many documents have. */
  rarity(documentCount: number): number;
  /** What a term gives to a document. */
  term(rarity: number, frequency: number, id: number): number;
  /** What `*` gives. */
  anything(id: number): number;
  /** What a range, a radius or another clause without terms gives. */
  condition(id: number): number;
  /** `spread` says how far apart the document's matching words are. It takes time to find out. */
  finish(sum: number, id: number, spread: (id: number) => number): number;
  /** Whether a union counts only its best clause. */
  readonly takesBest?: boolean;
  /** Whether the ranks are then divided by the highest. */
  readonly isRelative?: boolean;
}

/** Redis has these constants as 32-bit floats, which shows in the ranks. */
const K1 = Math.fround(1.2);
const B = 0.75;
const TANH_FACTOR = 4;

const averageLength = ({ text, documents }: Contents) => text.totalLength / documents.size;
/** Redis counts one document more here than there are. */
const wholeRarity = ({ documents }: Contents, count: number) => Math.floor(Math.log2(1 + (documents.size + 1) / count));

function bm25Standard(contents: Contents): Scorer {
  const { lengths } = contents.text;
  const average = averageLength(contents);
  const term = (rarity: number, frequency: number, id: number) => {
    if (average === 0) return 0;
    const relativeLength = (B * lengths.get(id)) / average;
    return (rarity * frequency * Math.fround(K1 + 1)) / (frequency + K1 * (1 - B + relativeLength));
  };
  return {
    rarity: (count) => Math.log(1 + (contents.documents.size - count + 0.5) / (count + 0.5)),
    term,
    anything: (id) => term(1, 1, id),
    condition: () => 0,
    finish: (sum, id) => sum * contents.scoreOf(id),
  };
}

function bm25(contents: Contents): Scorer {
  const damping = K1 * (0.5 + 0.5 * averageLength(contents));
  const term = (rarity: number, frequency: number) => (rarity * frequency) / (frequency + damping);
  return {
    rarity: (count) => wholeRarity(contents, count),
    term,
    anything: () => term(1, 1),
    condition: () => term(1, 1),
    finish: (sum, id, spread) => (sum * contents.scoreOf(id)) / spread(id),
  };
}

const tfidf =
  (divisor: "topFrequencies" | "lengths") =>
  (contents: Contents): Scorer => ({
    rarity: (count) => wholeRarity(contents, count),
    term: (rarity, frequency) => rarity * frequency,
    anything: () => 1,
    condition: () => 1,
    finish(sum, id, spread) {
      const norm = contents.text[divisor].get(id);
      return norm === 0 ? 0 : (contents.scoreOf(id) * sum) / norm / spread(id);
    },
  });

const DISMAX: Scorer = {
  rarity: () => 1,
  term: (_rarity, frequency) => frequency,
  anything: () => 1,
  condition: () => 1,
  finish: (sum) => sum,
  takesBest: true,
};

const SCORERS: Record<string, (contents: Contents) => Scorer> = {
  BM25STD: bm25Standard,
  "BM25STD.NORM": (contents) => ({ ...bm25Standard(contents), isRelative: true }),
  "BM25STD.TANH": (contents) => ({
    ...bm25Standard(contents),
    finish: (sum, id) => Math.tanh((sum * contents.scoreOf(id)) / TANH_FACTOR),
  }),
  BM25: bm25,
  TFIDF: tfidf("topFrequencies"),
  "TFIDF.DOCNORM": tfidf("lengths"),
  DISMAX: () => DISMAX,
  DOCSCORE: (contents) => ({ ...DISMAX, finish: (_sum, id) => contents.scoreOf(id) }),
};

/** HAMMING ranks by how many bits of a document's payload differ from the query's. */
export function hamming(payload: string | undefined, payloadOf: (id: number) => string | undefined): Scorer {
  function finish(_sum: number, id: number): number {
    const own = payloadOf(id);
    if (!own || own.length !== payload?.length) return 0;
    let distance = 0;
    for (let at = 0; at < own.length; at++) {
      for (let bits = own.charCodeAt(at) ^ payload.charCodeAt(at); bits !== 0; bits &= bits - 1) distance++;
    }
    return 1 / (distance + 1);
  }
  return { ...DISMAX, finish };
}

export function scorerNamed(name: string, contents: Contents): Scorer {
  if (!Object.hasOwn(SCORERS, name)) throw failure(`No such scorer ${clip(name)}`);
  return SCORERS[name](contents);
}
