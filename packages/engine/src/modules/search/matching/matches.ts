import type { Ids } from "../index/ids.js";
import type { Term } from "../index/vocabulary.js";
import type { Query } from "../query/syntax.js";
import { spreadOf } from "./arrangement.js";
import type { Matcher, Search } from "./matcher.js";
import { nearestOf } from "./neighbours.js";
import { Planner, type PlanOptions } from "./planner.js";
import type { Scorer } from "./scorers.js";

export interface MatchOptions extends PlanOptions {
  /** Only these keys may match. */
  readonly keys?: readonly string[];
}

/** The documents that a query matches. FT.SEARCH and FT.AGGREGATE both start from this. */
export class Matches {
  /** The distances that vector clauses yield, by name and then by document. */
  readonly distances: ReadonlyMap<string, ReadonlyMap<number, number>>;
  /** What KNN has kept, the nearest first. */
  readonly nearestIds: readonly number[] | undefined;
  private readonly matcher: Matcher;
  /** Undefined while it stands for all the documents, which a count or a KNN need not list. */
  private found: Ids | undefined;

  constructor(
    private readonly search: Search,
    { clause, nearest }: Query,
    { keys, ...options }: MatchOptions,
  ) {
    const { documents } = search.contents;
    const planner = new Planner(search, options);
    this.matcher = planner.plan(clause);
    this.distances = planner.distances;
    if (keys !== undefined) {
      const ids = Int32Array.from(new Set(keys.flatMap((key) => documents.idOf(key) ?? []))).sort();
      this.found = this.matcher.filter(ids);
    } else if (clause.kind !== "all") {
      this.found = this.matcher.find();
    }
    if (!search.readable.isAll) this.found = search.readable.among(this.ids);
    if (nearest === undefined) return;
    const distances = nearestOf(search, nearest, this.found);
    planner.yieldDistances(nearest.distanceName, distances);
    this.nearestIds = [...distances.keys()];
    this.found = Int32Array.from(this.nearestIds).sort();
  }

  get count(): number {
    return this.found?.length ?? this.search.contents.documents.size;
  }

  get ids(): Ids {
    this.found ??= this.matcher.find();
    return this.found;
  }

  /** The rank of each of `ids`. */
  ranks(scorer: Scorer): Float64Array {
    const { ids, matcher } = this;
    this.search.budget.allocate(8 * ids.length);
    const ranks = new Float64Array(ids.length);
    matcher.rank(ids, ranks, 1, scorer);
    const spread = (id: number) => spreadOf(matcher, id);
    const { finish } = scorer;
    if (finish !== undefined) for (let at = 0; at < ids.length; at++) ranks[at] = finish(ranks[at], ids[at], spread);
    const highest = scorer.isRelative ? ranks.reduce((a, b) => Math.max(a, b), 0) : 0;
    return highest > 0 ? ranks.map((rank) => rank / highest) : ranks;
  }

  termsIn(id: number): Term[] {
    return this.matcher.termsIn(id);
  }
}
