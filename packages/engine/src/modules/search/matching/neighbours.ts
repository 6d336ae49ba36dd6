// KNN and VECTOR_RANGE. The index's sketches rule out most documents, and the rest are measured by their own vectors.
import { vectorsOf } from "../documents/field-values.js";
import type { Vector } from "../documents/vectors.js";
import { IdCollector, type Ids, keep, without } from "../index/ids.js";
import type { Sieve } from "../index/vectors/sketches.js";
import type { VectorIndex } from "../index/vectors/vector-index.js";
import type { ClauseOf, Nearest } from "../query/syntax.js";
import type { VectorField } from "../schema/schema.js";
import type { Search } from "./matcher.js";
import { lowestPositions, Shortlist } from "./shortlist.js";

function lengthOf(vector: Vector): number {
  let squares = 0;
  for (let at = 0; at < vector.length; at++) squares += vector[at] * vector[at];
  return Math.sqrt(squares);
}

/** Like Redis, it rounds each step to a 32-bit float unless the vectors hold doubles. */
function distanceBetween(a: Vector, b: Vector, { metric, elementType }: VectorField): number {
  const isDouble = elementType === "FLOAT64";
  const round = (value: number) => (isDouble ? value : Math.fround(value));
  const [aLength, bLength] = metric === "COSINE" ? [round(lengthOf(a)), round(lengthOf(b))] : [1, 1];
  const isL2 = metric === "L2";
  let sum = 0;
  for (let at = 0; at < a.length; at++) {
    const gap = round(a[at] - b[at]);
    sum = round(sum + (isL2 ? gap * gap : round(a[at] / aLength) * round(b[at] / bLength)));
  }
  return isL2 ? sum : round(1 - sum);
}

/** Of a document's several vectors, the nearest counts. */
function distanceOf(search: Search, id: number, field: VectorField, query: Vector): number {
  let nearest = Number.NaN;
  for (const vector of vectorsOf(search.documentOf(id).valuesAt(field.location), field)) {
    search.budget.spend(256 + vector.length);
    const distance = distanceBetween(query, vector, field);
    if (distance < nearest || Number.isNaN(nearest)) nearest = distance;
  }
  return nearest;
}

/** Once so many documents are sure to be within some distance, none beyond it can be among the nearest. */
class NearestSieve implements Sieve {
  reach = Infinity;
  private readonly highs: Shortlist<number>;
  /** Ids and their lowest possible distances alternate. */
  private readonly offers: number[] = [];

  constructor(
    private readonly search: Search,
    private readonly index: VectorIndex,
    private readonly count: number,
  ) {
    this.highs = new Shortlist(count, (a, b) => a - b, search.budget);
  }

  offer(row: number, low: number, high: number): void {
    this.search.budget.allocate(48);
    this.offers.push(this.index.ownerOf(row), low);
    if (high < this.reach && this.index.isFirstOfOwner(row) && this.highs.offer(high))
      this.reach = this.highs.last ?? Infinity;
  }

  candidates(): Ids {
    const { offers } = this;
    const reach = this.highs.finish()[this.count - 1] ?? Infinity;
    const collector = new IdCollector(this.search.contents.documents.idLimit);
    for (let at = 0; at < offers.length; at += 2) if (!(offers[at + 1] > reach)) collector.add(offers[at]);
    return collector.finish();
  }
}

/** The distances of the nearest of some documents, or of all, with the nearest first. */
export function nearestOf(
  search: Search,
  { field, vector, count }: Nearest,
  among: Ids | undefined,
): Map<number, number> {
  const { contents, budget } = search;
  if (count === 0) return new Map();
  const index = contents.vectors.get(field) as VectorIndex;
  const sieve = new NearestSieve(search, index, count);
  index.scan(vector, among, sieve, budget);
  const ids = sieve.candidates();
  const distances = Float64Array.from(ids, (id) => distanceOf(search, id, field, vector));
  const { stamps } = contents.documents;
  const nearest = lowestPositions(distances, 1, count, (a, b) => stamps.get(ids[a]) - stamps.get(ids[b]), budget);
  budget.allocate(64 * nearest.length);
  return new Map(nearest.map((at) => [ids[at], distances[at]]));
}

/** The documents within a radius. Their distances are measured and returned only if the clause yields them. */
export function withinRadius(search: Search, { field, centre, radius, distanceName }: ClauseOf<"ball">) {
  const { contents, budget } = search;
  const reach = field.elementType === "FLOAT64" ? radius : Math.fround(radius);
  const [possible, certain] = [0, 1].map(() => new IdCollector(contents.documents.idLimit));
  const index = contents.vectors.get(field) as VectorIndex;
  function offer(row: number, _low: number, high: number): void {
    const id = index.ownerOf(row);
    possible.add(id);
    if (high <= reach && distanceName === undefined) certain.add(id);
  }
  index.scan(centre, undefined, { reach, offer }, budget);
  const [ids, distances] = [possible.finish(), new Map<number, number>()];
  const outside = keep(without(ids, certain.finish()), (id) => {
    const distance = distanceOf(search, id, field, centre);
    budget.allocate(64);
    if (distance <= reach) distances.set(id, distance);
    return !distances.has(id);
  });
  return { ids: without(ids, outside), distances };
}
