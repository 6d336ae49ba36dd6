import { describe, expect, test, vi } from "vitest";
import { Chance } from "./random/chance.js";
import { blobOf, sessionAfter, times } from "./support.js";

const createOf = (dimensions, metric) =>
  `FT.CREATE idx SCHEMA v VECTOR FLAT 6 TYPE FLOAT32 DIM ${dimensions} DISTANCE_METRIC ${metric}`;

/** Each key with its distance, the nearest first. */
function ranked(send, query, centre) {
  const options = ["SORTBY", "d", "RETURN", 1, "d", "LIMIT", 0, 10_000, "DIALECT", 2];
  const reply = send("FT.SEARCH", "idx", query, "PARAMS", 2, "q", blobOf(...centre), ...options);
  return Array.from(reply.matchAll(/"(k\d+)", \["d", "(.*?)"]/g), ([, key, distance]) => [key, Number(distance)]);
}

/** Each gives one number of a vector. */
const SHAPES = {
  "spread evenly": (chance) => chance.random() - 0.5,
  "closer together than a sketch can tell": (chance) => 1000 + chance.random() / 100,
  "of very different lengths": (chance, n) => (chance.random() - 0.3) * 10 ** ((n % 45) - 27),
  "of which many are alike or zero": (chance) => chance.below(2),
};

describe.each(["L2", "IP", "COSINE"])("under %s", (metric) => {
  test.each(Object.keys(SHAPES))("sketches rule out no vector that belongs in an answer, among those %s", (shape) => {
    const chance = new Chance(1);
    const dimensions = { L2: 3, IP: 17, COSINE: 40 }[metric];
    const vectorOf = (n) => times(dimensions, () => SHAPES[shape](chance, n));
    const { send } = sessionAfter([createOf(dimensions, metric)]);
    for (let n = 0; n < 200; n++) send("HSET", `k${n}`, "v", blobOf(...vectorOf(n)));
    for (const centre of [20, 27, 40].map(vectorOf)) {
      // Asking for all of them leaves nothing to rule out.
      const all = ranked(send, "*=>[KNN 200 @v $q AS d]", centre);
      expect(all).toHaveLength(200);
      expect(ranked(send, "*=>[KNN 7 @v $q AS d]", centre)).toEqual(all.slice(0, 7));
      const radius = Math.abs(all[50][1]) || 0;
      const inside = all.filter(([, distance]) => distance <= radius);
      const ball = `@v:[VECTOR_RANGE ${radius} $q]`;
      expect(ranked(send, `${ball}=>{$yield_distance_as: d}`, centre)).toEqual(inside);
      const count = send("FT.SEARCH", "idx", ball, "PARAMS", 2, "q", blobOf(...centre), "LIMIT", 0, 0, "DIALECT", 2);
      expect(count).toBe(`[:${inside.length}]`);
    }
  });
});

test("the vectors that are left are found once the rest have given their memory back", () => {
  const { send } = sessionAfter([createOf(4096, "L2")]);
  const vectorOf = (n) => times(4096, (at) => Number(at === n));
  for (let n = 0; n < 200; n++) send("HSET", `k${n}`, "v", blobOf(...vectorOf(n)));
  expect(ranked(send, "*=>[KNN 1 @v $q AS d]", vectorOf(3))).toEqual([["k3", 0]]);
  for (let n = 0; n < 200; n++) if (n % 50 !== 7) send("DEL", `k${n}`);
  const nearest = [7, 57, 107, 157].map((n) => ranked(send, "*=>[KNN 1 @v $q AS d]", vectorOf(n))[0]);
  expect(nearest).toEqual([7, 57, 107, 157].map((n) => [`k${n}`, 0]));
});

test("a process without WebAssembly gets the same answer", ({ onTestFinished }) => {
  vi.stubGlobal("WebAssembly", undefined);
  onTestFinished(() => void vi.unstubAllGlobals());
  const { send } = sessionAfter([createOf(2, "L2")]);
  for (let n = 0; n < 5; n++) send("HSET", `k${n}`, "v", blobOf(n, 0));
  expect(ranked(send, "*=>[KNN 2 @v $q AS d]", [4, 1])).toEqual([
    ["k4", 1],
    ["k3", 2],
  ]);
});
