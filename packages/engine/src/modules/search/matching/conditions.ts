import { coveringRanges } from "../../../data/geo/cover.js";
import { type Point, pointOf } from "../../../data/geo/grid.js";
import { metresBetween } from "../../../data/geo/sphere.js";
import { IdCollector, type Ids, intersection, seek } from "../index/ids.js";
import type { NumberIndex, Range } from "../index/number-index.js";
import { Condition, type Search } from "./matcher.js";

/** The documents with a number that lies in one of some ranges, and that passes a test. */
class InRanges extends Condition {
  readonly estimate: number;

  constructor(
    search: Search,
    private readonly numbers: NumberIndex,
    private readonly ranges: readonly Range[],
    private readonly passes: (value: number) => boolean,
  ) {
    super(search);
    this.estimate = ranges.reduce((sum, range) => sum + numbers.estimate(range), 0);
  }

  find(): Ids {
    const { contents, budget } = this.search;
    budget.spend(4 * this.estimate);
    const collector = new IdCollector(contents.documents.idLimit);
    for (const range of this.ranges) {
      this.numbers.forEachIn(range, (id, value) => {
        if (this.passes(value)) collector.add(id);
      });
    }
    return collector.finish();
  }

  matches(id: number): boolean {
    return this.numbers.some(id, this.passes);
  }
}

export function inRange(search: Search, numbers: NumberIndex, range: Range): Condition {
  return new InRanges(search, numbers, [range], (value) => value >= range.min && value <= range.max);
}

export function inCircle(search: Search, places: NumberIndex, centre: Point, metres: number): Condition {
  const cells = coveringRanges({ halfWidth: metres, halfHeight: metres, isRound: true }, centre);
  const ranges = cells.map(({ min, max }) => ({ min, max: max - 1 }));
  const passes = (score: number) =>
    ranges.some(({ min, max }) => score >= min && score <= max) && metresBetween(centre, pointOf(score)) <= metres;
  return new InRanges(search, places, ranges, passes);
}

/** Documents that have been found already. */
export class Listed extends Condition {
  readonly estimate: number;

  constructor(
    search: Search,
    private readonly ids: Ids,
  ) {
    super(search);
    search.budget.allocate(ids.byteLength);
    this.estimate = ids.length;
  }

  find(): Ids {
    return this.ids;
  }

  override filter(ids: Ids): Ids {
    this.search.budget.spend(Math.min(ids.length, this.estimate));
    return intersection(ids, this.ids);
  }

  matches(id: number): boolean {
    return this.ids[seek(this.ids, 0, id)] === id;
  }
}
