// HIGHLIGHT and SUMMARIZE.
import type { Arguments } from "../arguments.js";
import type { Budget } from "../budget.js";
import type { Term } from "../index/vocabulary.js";
import type { TextField } from "../schema/schema.js";
import { STEM_MARK, soundOf, stemOf } from "../text/languages.js";
import { isSeparatorAt, trimmed, Words } from "../text/words.js";

interface Options {
  /** Empty for all the fields. */
  fields: readonly string[];
}

export interface Highlighting extends Options {
  open: string;
  close: string;
}

export interface Summarizing extends Options {
  fragmentCount: number;
  /** The words in a fragment, roughly. */
  length: number;
  separator: string;
}

/** Redis turns a length in words into one in bytes by this. */
const WORD_BYTES = 6;
/** Hits share a fragment if at most this many words lie between them. */
const FRAGMENT_GAP_MAX = 7;

export function readHighlighting(args: Arguments): Highlighting {
  const options: Highlighting = { fields: [], open: "<b>", close: "</b>" };
  for (;;) {
    if (args.accept("fields")) options.fields = args.list("HIGHLIGHT");
    else if (args.accept("tags")) [options.open, options.close] = [args.text("HIGHLIGHT"), args.text("HIGHLIGHT")];
    else return options;
  }
}

export function readSummarizing(args: Arguments): Summarizing {
  const options: Summarizing = { fields: [], fragmentCount: 3, length: 20, separator: "... " };
  for (;;) {
    if (args.accept("fields")) options.fields = args.list("SUMMARIZE");
    else if (args.accept("frags")) options.fragmentCount = args.integer("SUMMARIZE");
    else if (args.accept("len")) options.length = args.integer("SUMMARIZE");
    else if (args.accept("separator")) options.separator = args.text("SUMMARIZE");
    else return options;
  }
}

export const appliedTo = <Some extends Options>(options: Some | undefined, name: string) =>
  options?.fields.length === 0 || options?.fields.includes(name) ? options : undefined;

/** A word of the text by which the document matches. */
interface Hit {
  readonly term: string;
  readonly position: number;
  readonly start: number;
  readonly end: number;
}

const squeezed = (text: string) => text.replace(/[\t-\r ]+/g, " ");

/** One field's text, with the words that a query has found in it. */
export class Excerpts {
  private readonly hits: Hit[] = [];
  private builtBytes = 0;

  constructor(
    private readonly text: string,
    private readonly budget: Budget,
  ) {}

  findHits(field: TextField, terms: readonly Term[], language: string, stopWords: ReadonlySet<string>): void {
    const wanted = new Set(terms.map(({ text }) => text));
    const stems = !field.flags.has("NOSTEM") && terms.some(({ text }) => text.startsWith(STEM_MARK));
    let position = 0;
    for (const words = new Words(this.text); words.next(); ) {
      const { word, start, end } = words;
      if (stopWords.has(word)) continue;
      this.budget.spend(64);
      const forms = [word, stems && STEM_MARK + stemOf(word, language), field.isPhonetic && soundOf(word)];
      const term = forms.find((form) => form && wanted.has(form));
      if (term) {
        this.budget.allocate(128);
        this.hits.push({ term, position, start, end });
      }
      position++;
    }
  }

  highlight(tags: Highlighting | undefined, hits = this.hits, start = 0, end = this.text.length): string {
    const { text } = this;
    const { open = "", close = "" } = tags ?? {};
    this.reserve(end - start + hits.length * (64 + open.length + close.length));
    const pieces = hits.map((hit, at) => {
      const before = text.slice(at === 0 ? start : hits[at - 1].end, hit.start);
      return before + open + text.slice(hit.start, hit.end) + close;
    });
    return pieces.join("") + text.slice(hits.at(-1)?.end ?? start, end);
  }

  /** Takes the fragments with the most different terms, and gives them in the order of the text. */
  summarize({ fragmentCount, length, separator }: Summarizing, tags: Highlighting | undefined): string {
    const { hits } = this;
    if (hits.length === 0) return this.head((fragmentCount * length + 1) * WORD_BYTES);
    const chosen = this.fragments()
      .map((fragment) => ({ fragment, variety: new Set(fragment.map(({ term }) => term)).size }))
      .sort((a, b) => b.variety - a.variety)
      .slice(0, fragmentCount)
      .map(({ fragment }) => fragment)
      .sort((a, b) => a[0].start - b[0].start);
    this.reserve(chosen.length * separator.length);
    const excerpts = chosen.map((fragment, at) => {
      const [first, last] = [fragment[0], fragment[fragment.length - 1]];
      const wordsBetween = last.position - first.position + 1 - fragment.length;
      const contextBytes = Math.floor(Math.max(length - wordsBetween, 0) / 2) * WORD_BYTES;
      const start = this.edgeAfter(Math.max(first.start - contextBytes, chosen[at - 1]?.at(-1)?.end ?? 0), first.start);
      const end = this.edgeBefore(Math.min(last.end + contextBytes, chosen[at + 1]?.[0].start ?? Infinity), last.end);
      return squeezed(this.highlight(tags, fragment, start, end)) + separator;
    });
    return excerpts.join("");
  }

  private reserve(bytes: number): void {
    this.builtBytes += bytes;
    this.budget.checkLength(this.builtBytes);
    this.budget.allocate(bytes);
  }

  private head(bytes: number): string {
    let end = Math.min(bytes, this.text.length) - 1;
    while (end > 0 && !isSeparatorAt(this.text, end)) end--;
    return end > 0 ? trimmed(squeezed(this.text.slice(0, end))) : this.text.slice(0, bytes);
  }

  private fragments(): Hit[][] {
    const fragments: Hit[][] = [];
    this.hits.forEach((hit, at) => {
      if (at === 0 || hit.position - this.hits[at - 1].position - 1 > FRAGMENT_GAP_MAX) fragments.push([]);
      fragments[fragments.length - 1].push(hit);
    });
    return fragments;
  }

  /** The start of the next word after a place. Redis takes that even where a word starts at the place itself. */
  private edgeAfter(place: number, limit: number): number {
    let at = place;
    while (at < limit && !isSeparatorAt(this.text, at)) at++;
    while (at < limit && isSeparatorAt(this.text, at)) at++;
    return at;
  }

  /** The end of the last word before a place. */
  private edgeBefore(place: number, limit: number): number {
    let at = Math.min(place, this.text.length - 1);
    if (at < limit) return limit;
    while (at > limit && !isSeparatorAt(this.text, at)) at--;
    while (at > limit && isSeparatorAt(this.text, at)) at--;
    return at + 1;
  }
}
