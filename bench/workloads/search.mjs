import { Engine } from "../../dist/engine.js";
import { elapsedMs, inTurns } from "../servers.mjs";

const SIZES = [500_000, 50_000];
const DIMENSIONS = 384;
/** Only every tenth document has a vector. */
const VECTOR_EVERY = 10;
const SCHEMA = `text TEXT shelf TAG n NUMERIC v VECTOR HNSW 6 TYPE FLOAT32 DIM ${DIMENSIONS} DISTANCE_METRIC COSINE`;

const vectorOf = (n) => Buffer.from(Float32Array.from({ length: DIMENSIONS }, (_, i) => Math.sin(n * i * i)).buffer);

/** At both sizes, an `item` word is in ten documents and a `kind` word in a tenth of them all. */
const fieldsOf = (n) => [
  ...["text", `plain kind${n % 10} item${Math.floor(n / 10)}x of shade${n % 997}`, "shelf", `s${n % 4}`, "n", n],
  ...(n % VECTOR_EVERY === 0 ? ["v", vectorOf(n + 1)] : []),
];

let sessions;

function filled(size) {
  const session = new Engine().session();
  session.call("FT.CREATE", "i", "SCHEMA", ...SCHEMA.split(" "));
  for (let n = 0; n < size; n++) session.call("HSET", `d:${n}`, ...fieldsOf(n));
  return session;
}

/** `call` gets a number below the smaller size. */
const bySize = (name, count, call) => ({
  name,
  unit: "µs",
  isCost: true,
  measure(rounds) {
    sessions ??= SIZES.map(filled);
    const [large, small] = sessions.map((session) => async () => {
      const callAll = () => {
        for (let i = 0; i < count; i++) call(session, (i * 7919) % SIZES[1]);
      };
      return (1000 * (await elapsedMs(callAll))) / count;
    });
    return inTurns(rounds, large, small);
  },
});

const querying = (argsOf) => (session, n) => session.call("FT.SEARCH", "i", ...argsOf(n), "NOCONTENT", "DIALECT", 2);
const item = (n) => `item${Math.floor(n / 10)}x`;
const nearest = (filter, n) => [`${filter}=>[KNN 10 @v $q]`, "PARAMS", 2, "q", vectorOf(n + 0.5)];

export const search = {
  title: "Search",
  subject: "In 500k keys",
  peer: "In 50k",
  workloads: [
    bySize("A write, and a count that must see it", 2000, (session, n) => {
      session.call("HINCRBY", `d:${n}`, "writes", 1);
      session.call("FT.SEARCH", "i", "*", "LIMIT", 0, 0);
    }),
    bySize(
      "A rare word and a common one",
      2000,
      querying((n) => [`plain ${item(n)}`]),
    ),
    bySize(
      "A rare phrase",
      2000,
      querying((n) => [`"kind${n % 10} ${item(n)}"`]),
    ),
    bySize(
      "A rare prefix, without a common tag",
      2000,
      querying((n) => [`${item(n)}* -@shelf:{s1}`]),
    ),
    bySize(
      "A tag and a range of 100, sorted",
      2000,
      querying((n) => [`@shelf:{s1} @n:[${n} ${n + 99}]`, "SORTBY", "n"]),
    ),
    bySize(
      "The nearest vectors within a range of 1,000",
      500,
      querying((n) => nearest(`@n:[${n} ${n + 999}]`, n)),
    ),
    bySize(
      "A word in a tenth of the keys, ranked",
      200,
      querying((n) => [`kind${n % 10}`]),
    ),
    bySize(
      "The nearest of all vectors",
      100,
      querying((n) => nearest("*", n)),
    ),
  ],
};
