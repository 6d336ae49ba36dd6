import { clip } from "../../../base/protocol/errors.js";
import { failure } from "../errors.js";
import { NO_IDS } from "../index/ids.js";
import type { NumberIndex } from "../index/number-index.js";
import type { TagIndex } from "../index/tag-index.js";
import type { Term, Vocabulary } from "../index/vocabulary.js";
import type { Clause, ClauseOf } from "../query/syntax.js";
import type { TextField } from "../schema/schema.js";
import { STEM_MARK, soundOf, stemOf } from "../text/languages.js";
import type { Pattern } from "../text/patterns.js";
import { phraseArrangement, slopArrangement } from "./arrangement.js";
import { InCircle, InRange, Listed } from "./conditions.js";
import { Intersection, Negation, Optional, Union, Weighted } from "./logic.js";
import { Everything, type Matcher, Nothing, type Search } from "./matcher.js";
import { withinRadius } from "./neighbours.js";
import { AnyTerm, type Confines } from "./terms.js";

export interface PlanOptions {
  readonly language: string;
  readonly isVerbatim: boolean;
  readonly slop: number;
  readonly isInOrder: boolean;
  readonly prefixLengthMin: number;
  readonly expansionsMax: number;
}

/** What a clause inherits from those around it. */
interface Surroundings {
  readonly confines: Confines;
  readonly isPhonetic?: boolean;
}

/** Turns the clauses of one query into matchers. */
export class Planner {
  /** The distances that vector clauses yield, by the names that they were given. */
  readonly distances = new Map<string, ReadonlyMap<number, number>>();
  private expansionCount = 0;

  constructor(
    private readonly search: Search,
    private readonly options: PlanOptions,
  ) {}

  plan(clause: Clause, around: Surroundings = { confines: undefined }): Matcher {
    this.search.budget.allocate(256);
    const { weight = 1, isPhonetic = around.isPhonetic } = clause;
    const matcher = this.unweighted(clause, { ...around, isPhonetic });
    return weight === 1 ? matcher : new Weighted(this.search, matcher, weight);
  }

  yieldDistances(name: string, distances: ReadonlyMap<number, number>): void {
    if (this.search.contents.schema.fields.has(name))
      throw failure(`Property \`${clip(name)}\` already exists in schema`);
    if (this.distances.has(name)) throw failure(`Property \`${clip(name)}\` specified more than once`);
    this.distances.set(name, distances);
  }

  private unweighted(clause: Clause, around: Surroundings): Matcher {
    const { search } = this;
    const { numbers, missing } = search.contents;
    if ("field" in clause && clause.field.flags.has("NOINDEX")) return new Nothing(search);
    switch (clause.kind) {
      case "all":
        return new Everything(search);
      case "nothing":
        return new Nothing(search);
      case "word":
        return this.anyOf(this.formsOf(clause, around), around.confines);
      case "pattern":
        return this.pattern(clause.pattern, around);
      case "phrase":
        return this.phrase(clause, around);
      case "and":
        return this.intersection(clause, this.planEach(clause.clauses, around));
      case "or":
        return new Union(search, this.planEach(clause.clauses, around));
      case "not":
        return new Negation(search, this.plan(clause.clause, around));
      case "optional":
        return new Optional(search, this.plan(clause.clause, around));
      case "within":
        return this.within(clause, around);
      case "tags":
        return this.tags(clause);
      case "range":
        return new InRange(search, numbers.get(clause.field) as NumberIndex, clause.range);
      case "circle":
        return new InCircle(search, numbers.get(clause.field) as NumberIndex, clause.centre, clause.metres);
      case "missing":
        return new Listed(search, missing.get(clause.field)?.ids() ?? NO_IDS);
      case "ball":
        return this.ball(clause);
    }
  }

  private planEach(clauses: readonly Clause[], around: Surroundings): Matcher[] {
    return clauses.map((clause) => this.plan(clause, around));
  }

  private anyOf(terms: readonly Term[], confines: Confines, ranksBest = false): Matcher {
    const { text, documents } = this.search.contents;
    for (const term of terms) text.vocabulary.prepare(term, documents.idLimit);
    return new AnyTerm(this.search, terms, confines, ranksBest);
  }

  private within({ fields, clause, slop, isInOrder }: ClauseOf<"within">, around: Surroundings): Matcher {
    const numbers = fields.map((field) => this.search.contents.text.fields.indexOf(field));
    const confines = new Set(numbers.filter((number) => around.confines?.has(number) ?? true));
    return this.plan({ slop, isInOrder, ...clause }, { ...around, confines });
  }

  private fieldsIn(confines: Confines): readonly TextField[] {
    const { fields } = this.search.contents.text;
    return confines === undefined ? fields : Array.from(confines, (number) => fields[number]);
  }

  /** A word also finds the words with its stem, its stem as a word, and in a phonetic field the words that sound alike. */
  private formsOf({ text, isVerbatim }: ClauseOf<"word">, { confines, isPhonetic }: Surroundings): Term[] {
    const forms = new Set([text]);
    const fields = this.fieldsIn(confines);
    const hasSounds = fields.some((field) => field.isPhonetic);
    if (isPhonetic !== undefined && !hasSounds) throw failure("field does not support phonetics");
    if (!isVerbatim && !this.options.isVerbatim) {
      if (fields.some(({ flags }) => !flags.has("NOSTEM"))) {
        const stem = stemOf(text, this.options.language);
        forms.add(STEM_MARK + stem).add(stem);
      }
      if (isPhonetic ?? hasSounds) forms.add(soundOf(text) ?? text);
    }
    return [...forms].flatMap((form) => this.search.contents.text.vocabulary.get(form) ?? []);
  }

  private expand(vocabulary: Pick<Vocabulary, "matching">, pattern: Pattern): Term[] {
    const { expansionsMax, prefixLengthMin } = this.options;
    const isAffix = pattern.form !== "fuzzy" && pattern.form !== "wildcard";
    if (isAffix && pattern.text.length < prefixLengthMin) return [];
    const terms: Term[] = [];
    for (const term of vocabulary.matching(pattern, this.search.budget)) {
      if (this.search.readable.countOf(term) === 0) continue;
      if (++this.expansionCount > expansionsMax) {
        throw failure(`The query matches more than ${expansionsMax} terms (search-max-prefix-expansions)`);
      }
      terms.push(term);
    }
    return terms;
  }

  /** Redis's suffix trie holds only words, so with one no pattern but a fuzzy one matches a stem. */
  private pattern(pattern: Pattern, { confines }: Surroundings): Matcher {
    const hasTrie =
      pattern.form !== "fuzzy" && this.fieldsIn(confines).some(({ flags }) => flags.has("WITHSUFFIXTRIE"));
    const terms = this.expand(this.search.contents.text.vocabulary, pattern);
    return this.anyOf(hasTrie ? terms.filter(({ text }) => text < STEM_MARK) : terms, confines, true);
  }

  private phrase(clause: ClauseOf<"phrase">, { confines }: Surroundings): Matcher {
    const { search } = this;
    const words = clause.words.flatMap((word) => search.contents.text.vocabulary.get(word) ?? []);
    if (words.length < clause.words.length) return new Nothing(search);
    // The test of the phrase looks at the field, so the words need not.
    const parts = words.map((word) => this.anyOf([word], undefined));
    return new Intersection(search, parts, phraseArrangement(search, words, confines));
  }

  private intersection({ slop = this.options.slop, isInOrder = this.options.isInOrder }: Clause, parts: Matcher[]) {
    const arrangement =
      isInOrder || slop !== Infinity ? slopArrangement(this.search, parts, slop, isInOrder) : undefined;
    return new Intersection(this.search, parts, arrangement);
  }

  private tags({ field, tags }: ClauseOf<"tags">): Matcher {
    const index = this.search.contents.tags.get(field) as TagIndex;
    const terms = tags.flatMap((tag) =>
      typeof tag === "string"
        ? (index.vocabulary.get(index.normalize(tag)) ?? [])
        : this.expand(index.vocabulary, { ...tag, text: index.normalize(tag.text) }),
    );
    for (const term of terms) index.vocabulary.prepare(term, this.search.contents.documents.idLimit);
    return new AnyTerm(this.search, [...new Set(terms)], undefined);
  }

  private ball(clause: ClauseOf<"ball">): Matcher {
    const { ids, distances } = withinRadius(this.search, clause);
    if (clause.distanceName !== undefined) this.yieldDistances(clause.distanceName, distances);
    return new Listed(this.search, ids);
  }
}
