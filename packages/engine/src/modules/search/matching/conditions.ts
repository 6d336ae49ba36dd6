import { coveringRanges } from "../../../data/geo/cover.js";
import { type Point, pointOf } from "../../../data/geo/grid.js";
import { metresBetween } from "../../../data/geo/sphere.js";
import { IdCollector, type Ids, intersection, seek } from "../index/ids.js";
import type { NumberIndex, Range } from "../index/number-index.js";
import { Condition, type Search } from "./matcher.js";

export class InRange extends Condition {
  readonly estimate: number;

  constructor(
    search: Search,
    private readonly numbers: NumberIndex,
    private readonly range: Range,
  ) {
    super(search);
    this.estimate = numbers.estimate(range);
  }

  find(): Ids {
    const { contents, budget } = this.search;
    budget.spend(4 * this.estimate);
    const collector = new IdCollector(contents.documents.idLimit);
    this.numbers.collect(this.range, collector);
    return collector.finish();
  }

  override filter(ids: Ids): Ids {
    this.search.budget.spend(4 * ids.length);
    return this.numbers.filter(ids, this.range);
  }

  matches(id: number): boolean {
    return this.filter(Int32Array.of(id)).length > 0;
  }
}

export class InCircle extends Condition {
  readonly estimate: number;
  /** The scores of the cells that cover the circle. */
  private readonly ranges: readonly Range[];

  constructor(
    search: Search,
    private readonly places: NumberIndex,
    private readonly centre: Point,
    private readonly metres: number,
  ) {
    super(search);
    const cells = coveringRanges({ halfWidth: metres, halfHeight: metres, isRound: true }, centre);
    this.ranges = cells.map(({ min, max }) => ({ min, max: max - 1 }));
    this.estimate = this.ranges.reduce((sum, range) => sum + places.estimate(range), 0);
  }

  find(): Ids {
    const collector = new IdCollector(this.search.contents.documents.idLimit);
    for (const range of this.ranges) this.places.collect(range, collector);
    return this.filter(collector.finish());
  }

  matches(id: number): boolean {
    return this.places.valuesOf(id).some((score) => {
      this.search.budget.spend(16);
      const isCovered = this.ranges.some(({ min, max }) => score >= min && score <= max);
      return isCovered && metresBetween(this.centre, pointOf(score)) <= this.metres;
    });
  }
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
