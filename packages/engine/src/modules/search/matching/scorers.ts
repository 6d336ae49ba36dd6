// Redis's ranking functions. A document's rank is the sum of what its matching terms give, with a last adjustment.
import { clip } from "../../../base/protocol/errors.js";
import { failure } from "../errors.js";
import type { Contents } from "../index/contents.js";

/** How a term's worth grows with its frequency. It is one class for all scorers, so that V8 inlines it in their loops. */
export class Curve {
  /** Without `limit`, the worth is the frequency itself. With it, a longer document comes near it more slowly. */
  constructor(
    private readonly limit = Infinity,
    private readonly damping = 0,
    private readonly dampingPerWord = 0,
  ) {}

  at(frequency: number, documentLength: number): number {
    if (this.limit === Infinity) return frequency;
    if (this.limit === 0) return 0;
    return (this.limit * frequency) / (frequency + this.damping + this.dampingPerWord * documentLength);
  }
}

export interface Scorer {
  /** How rare a term is that so many documents have. */
  rarity(documentCount: number): number;
  /** A term gives a document its rarity times this. `*` counts as a term with a rarity and a frequency of 1. */
  readonly curve: Curve;
  /** What a range, a radius or another clause without terms gives. */
  readonly condition: number;
  /** `spread` says how far apart the document's matching words are. It takes time to find out. */
  finish?(sum: number, id: number, spread: (id: number) => number): number;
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
  const average = averageLength(contents);
  const { score, scoreField } = contents.schema;
  return {
    rarity: (count) => Math.log(1 + (contents.documents.size - count + 0.5) / (count + 0.5)),
    // As in Redis, every rank is 0 in an index that has no text.
    curve: average > 0 ? new Curve(Math.fround(K1 + 1), K1 * (1 - B), (K1 * B) / average) : new Curve(0),
    condition: 0,
    finish: score === 1 && scoreField === undefined ? undefined : (sum, id) => sum * contents.scoreOf(id),
  };
}

function bm25(contents: Contents): Scorer {
  const curve = new Curve(1, K1 * (0.5 + 0.5 * averageLength(contents)));
  return {
    rarity: (count) => wholeRarity(contents, count),
    curve,
    condition: curve.at(1, 0),
    finish: (sum, id, spread) => (sum * contents.scoreOf(id)) / spread(id),
  };
}

const tfidf =
  (divisor: "topFrequencies" | "lengths") =>
  (contents: Contents): Scorer => ({
    rarity: (count) => wholeRarity(contents, count),
    curve: new Curve(),
    condition: 1,
    finish(sum, id, spread) {
      const norm = contents.text[divisor].get(id);
      return norm > 0 ? (contents.scoreOf(id) * sum) / norm / spread(id) : 0;
    },
  });

const DISMAX: Scorer = {
  rarity: () => 1,
  curve: new Curve(),
  condition: 1,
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
