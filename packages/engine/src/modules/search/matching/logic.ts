// The clauses that are made of other clauses.
import { IdCollector, type Ids, intersection, keep, without } from "../index/ids.js";
import type { Term } from "../index/vocabulary.js";
import type { Arrangement } from "./arrangement.js";
import { ascending, Everything, Matcher, type Search } from "./matcher.js";
import type { Scorer } from "./scorers.js";

abstract class Compound extends Matcher {
  constructor(
    search: Search,
    protected readonly parts: readonly Matcher[],
  ) {
    super(search);
  }

  override termsIn(id: number): Term[] {
    return this.partsIn(id).flatMap((part) => part.termsIn(id));
  }

  override positionsIn(id: number): number[] {
    const positions = this.partsIn(id).flatMap((part) => part.positionsIn(id));
    this.search.budget.spend(16 * (this.parts.length + positions.length));
    return ascending(positions);
  }

  override partsIn(_id: number): readonly Matcher[] {
    return this.parts;
  }
}

export class Intersection extends Compound {
  private readonly rarestFirst = this.parts.toSorted((a, b) => a.estimate - b.estimate);
  readonly estimate = this.rarestFirst[0].estimate;
  private latest: { readonly id: number; readonly isMatch: boolean } | undefined;

  constructor(
    search: Search,
    parts: readonly Matcher[],
    private readonly arrangement?: Arrangement,
  ) {
    super(search, parts);
  }

  find(): Ids {
    return this.narrow(this.rarestFirst[0].find(), 1);
  }

  filter(ids: Ids): Ids {
    return this.narrow(ids, 0);
  }

  rank(ids: Ids, ranks: Float64Array, weight: number, scorer: Scorer): void {
    for (const part of this.parts) part.rank(ids, ranks, weight, scorer);
  }

  override matches(id: number): boolean {
    // Testing the arrangement asks the parts again, so without this memory each level of nesting would double the time.
    if (this.latest?.id !== id) {
      this.search.budget.spend(16 * this.parts.length);
      const isMatch = this.rarestFirst.every((part) => part.matches(id)) && (this.arrangement?.passes(id) ?? true);
      this.latest = { id, isMatch };
    }
    return this.latest.isMatch;
  }

  private narrow(ids: Ids, firstPart: number): Ids {
    const { arrangement } = this;
    let rest = arrangement?.screen?.(ids) ?? ids;
    for (let at = firstPart; at < this.parts.length && rest.length > 0; at++) rest = this.rarestFirst[at].filter(rest);
    return arrangement === undefined ? rest : keep(rest, arrangement.passes);
  }
}

export class Union extends Compound {
  readonly estimate = this.parts.reduce((sum, { estimate }) => sum + estimate, 0);

  find(): Ids {
    return this.gather((part) => part.find());
  }

  filter(ids: Ids): Ids {
    // A part with few matches is quicker found whole than tested on each of many documents.
    const found = this.gather((part) => (16 * part.estimate < ids.length ? part.find() : part.filter(ids)));
    return intersection(ids, found);
  }

  rank(ids: Ids, ranks: Float64Array, weight: number, scorer: Scorer): void {
    if (!scorer.takesBest) {
      for (const part of this.parts) part.rankMatching(ids, ranks, weight, scorer);
      return;
    }
    const [best, own] = [new Float64Array(ids.length), new Float64Array(ids.length)];
    for (const part of this.parts) {
      part.rankMatching(ids, own.fill(0), weight, scorer);
      for (let at = 0; at < ids.length; at++) best[at] = Math.max(best[at], own[at]);
    }
    for (let at = 0; at < ids.length; at++) ranks[at] += best[at];
  }

  override matches(id: number): boolean {
    this.search.budget.spend(16 * this.parts.length);
    return this.parts.some((part) => part.matches(id));
  }

  override partsIn(id: number): Matcher[] {
    this.search.budget.spend(16 * this.parts.length);
    return this.parts.filter((part) => part.matches(id));
  }

  private gather(idsOf: (part: Matcher) => Ids): Ids {
    const collector = new IdCollector(this.search.contents.documents.idLimit);
    for (const part of this.parts) {
      const ids = idsOf(part);
      for (let at = 0; at < ids.length; at++) collector.add(ids[at]);
    }
    return collector.finish();
  }
}

export class Negation extends Everything {
  constructor(
    search: Search,
    private readonly negated: Matcher,
  ) {
    super(search);
  }

  override find(): Ids {
    return without(super.find(), this.negated.find());
  }

  override filter(ids: Ids): Ids {
    return without(ids, this.negated.filter(ids));
  }

  override rank(): void {}

  override matches(id: number): boolean {
    return !this.negated.matches(id);
  }
}

/** Matches every document, and raises the rank of those that match its clause. */
export class Optional extends Everything {
  constructor(
    search: Search,
    private readonly wanted: Matcher,
  ) {
    super(search);
  }

  override rank(ids: Ids, ranks: Float64Array, weight: number, scorer: Scorer): void {
    this.wanted.rankMatching(ids, ranks, weight, scorer);
  }

  override termsIn(id: number): Term[] {
    return this.wanted.matches(id) ? this.wanted.termsIn(id) : [];
  }

  override positionsIn(id: number): number[] {
    return this.wanted.matches(id) ? this.wanted.positionsIn(id) : [];
  }

  override partsIn(id: number): readonly Matcher[] {
    return this.wanted.matches(id) ? this.wanted.partsIn(id) : [];
  }
}

export class Weighted extends Intersection {
  constructor(
    search: Search,
    private readonly inner: Matcher,
    private readonly factor: number,
  ) {
    super(search, [inner]);
  }

  override rank(ids: Ids, ranks: Float64Array, weight: number, scorer: Scorer): void {
    this.inner.rank(ids, ranks, weight * this.factor, scorer);
  }

  override termsIn(id: number): Term[] {
    return this.inner.termsIn(id);
  }

  override positionsIn(id: number): number[] {
    return this.inner.positionsIn(id);
  }

  override partsIn(id: number): readonly Matcher[] {
    return this.inner.partsIn(id);
  }
}
