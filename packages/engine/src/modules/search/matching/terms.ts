import type { NumberColumn } from "../index/columns.js";
import type { Hits } from "../index/hits.js";
import { IdCollector, type Ids, keep } from "../index/ids.js";
import { ALL_FIELDS } from "../index/postings.js";
import { TextIndex, TextTerm } from "../index/text-index.js";
import { TranscriptReader } from "../index/transcript.js";
import type { Term } from "../index/vocabulary.js";
import { ascending, Matcher, type Search } from "./matcher.js";
import type { Curve, Scorer } from "./scorers.js";

/** The numbers of the text fields to which a clause is confined. Undefined stands for all. */
export type Confines = ReadonlySet<number> | undefined;

function addRanks(
  hits: Hits,
  ranks: Float64Array,
  worth: number,
  curve: Curve,
  lengths: NumberColumn,
  takesBest: boolean,
): void {
  const { count, positions, frequencies, among } = hits;
  for (let hit = 0; hit < count; hit++) {
    const at = positions[hit];
    const rank = worth * curve.at(frequencies[hit], lengths.get(among[at]));
    ranks[at] = takesBest ? Math.max(ranks[at], rank) : ranks[at] + rank;
  }
}

/** The documents that have any of some terms: a word and its stem, say, or all the words with a prefix. */
export class AnyTerm extends Matcher {
  readonly estimate: number;
  private readonly fieldMask: number;
  private numbers: ReadonlySet<number> | undefined;

  /** With `ranksBest`, a document is ranked by the best of its terms, and not by their sum. */
  constructor(
    search: Search,
    private readonly terms: readonly Term[],
    private readonly confines: Confines,
    private readonly ranksBest = false,
  ) {
    super(search);
    this.estimate = terms.reduce((sum, { size }) => sum + size, 0);
    this.fieldMask =
      confines === undefined ? ALL_FIELDS : [...confines].reduce((mask, n) => mask | TextIndex.bitOf(n), 0);
  }

  find(): Ids {
    const { terms, fieldMask } = this;
    const { budget, contents } = this.search;
    budget.spend(this.estimate);
    if (terms.length === 1) return this.confirmed(terms[0].ids(fieldMask));
    const collector = new IdCollector(contents.documents.idLimit);
    for (const term of terms) term.collect(collector, fieldMask);
    return this.confirmed(collector.finish());
  }

  filter(ids: Ids): Ids {
    const isHit = new Uint8Array(ids.length);
    this.forEachTerm(ids, (_term, { count, positions }) => {
      for (let hit = 0; hit < count; hit++) isHit[positions[hit]] = 1;
    });
    const kept = new Int32Array(ids.length);
    let count = 0;
    for (let at = 0; at < ids.length; at++) {
      kept[count] = ids[at];
      count += isHit[at];
    }
    return this.confirmed(kept.subarray(0, count));
  }

  rank(ids: Ids, ranks: Float64Array, weight: number, scorer: Scorer): void {
    const { lengths } = this.search.contents.text;
    const takesBest = this.ranksBest || scorer.takesBest === true;
    const own = takesBest ? new Float64Array(ids.length) : ranks;
    this.forEachTerm(ids, (term, hits) =>
      addRanks(hits, own, weight * scorer.rarity(this.search.readable.countOf(term)), scorer.curve, lengths, takesBest),
    );
    if (takesBest) for (let at = 0; at < ids.length; at++) ranks[at] += own[at];
  }

  override rankMatching(ids: Ids, ranks: Float64Array, weight: number, scorer: Scorer): void {
    if (this.isMaskExact) this.rank(ids, ranks, weight, scorer);
    else super.rankMatching(ids, ranks, weight, scorer);
  }

  override matches(id: number): boolean {
    return this.termsIn(id).length > 0 && (this.isMaskExact || this.positionsIn(id).length > 0);
  }

  override termsIn(id: number): Term[] {
    this.search.budget.spend(16 + 32 * this.terms.length);
    return this.terms.filter((term) => term.has(id, this.fieldMask));
  }

  override positionsIn(id: number): number[] {
    this.numbers ??= new Set(this.terms.flatMap((term) => (term instanceof TextTerm ? term.number : [])));
    const { numbers, confines } = this;
    const positions: number[] = [];
    if (numbers.size === 0) return positions;
    const transcript = this.search.contents.text.transcriptOf(id);
    this.search.budget.spend(16 + 2 * transcript.length);
    for (const reader = new TranscriptReader(transcript); reader.next(); ) {
      if (numbers.has(reader.term) && (confines?.has(reader.field) ?? true)) positions.push(reader.position);
    }
    return ascending(positions);
  }

  override partsIn(id: number): Matcher[] {
    return this.ranksBest ? [] : this.termsIn(id).map((term) => new AnyTerm(this.search, [term], this.confines));
  }

  private get isMaskExact(): boolean {
    return this.confines === undefined || !this.search.contents.text.sharesBits;
  }

  private confirmed(ids: Ids): Ids {
    return this.isMaskExact ? ids : keep(ids, (id) => this.positionsIn(id).length > 0);
  }

  private forEachTerm(ids: Ids, visit: (term: Term, hits: Hits) => void): void {
    const { budget, contents } = this.search;
    budget.spend(64 + ids.length);
    const hits = contents.documents.hitsAmong(ids);
    for (const term of this.terms) {
      budget.spend(16 + 2 * Math.min(ids.length, term.size));
      term.intersect(hits, this.fieldMask);
      visit(term, hits);
    }
  }
}
