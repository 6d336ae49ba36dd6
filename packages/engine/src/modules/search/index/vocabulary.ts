import { ABSENT, Dict } from "../../../base/structures/dict.js";
import { SortedMap } from "../../../base/structures/sorted-map.js";
import { detach, toByteString } from "../../../base/text/bytes.js";
import type { Budget } from "../budget.js";
import { SOUND_MARK, spellingOf } from "../text/languages.js";
import { charactersOf, fixedStartOf, NearMisses, type Pattern, testFor } from "../text/patterns.js";
import type { Account } from "./account.js";
import { Column } from "./columns.js";
import { IdPool } from "./ids.js";
import { ENTRY_BYTES, Postings } from "./postings.js";

/** About what a term takes before its first entry, with its places in the vocabulary. */
const TERM_BYTES = 288;
const AFTER_ALL_BYTES = "\uffff";

/** A word, a stem, a sound or a tag, with the documents that have it. */
export class Term extends Postings {
  constructor(
    readonly text: string,
    /** A small number that stands for the term where a document remembers it. */
    readonly number: number,
  ) {
    super();
  }
}

/** The terms of all the text fields, or of one tag field. A term goes when its last document does. */
export class Vocabulary<Item extends Term = Term> {
  private readonly byText = new Dict<Item>();
  private readonly inOrder = new SortedMap<string, Item>();
  private readonly byNumber: Column<Item>;
  private readonly numbers = new IdPool();
  entryCount = 0;

  constructor(
    private readonly account: Account,
    private readonly TermClass: new (text: string, number: number) => Item,
  ) {
    this.byNumber = new Column(account);
  }

  get size(): number {
    return this.byText.size;
  }

  get(text: string): Item | undefined {
    return this.byText.get(text);
  }

  withNumber(termNumber: number): Item | undefined {
    return this.byNumber.get(termNumber);
  }

  /** Returns the term, which may be new. It must then be given a document. */
  intern(text: string): Item {
    const row = this.byText.find(text);
    if (row !== ABSENT) return this.byText.valueAt(row);
    this.account.add(TERM_BYTES + text.length);
    const term = new this.TermClass(detach(text), this.numbers.take());
    this.byNumber.add(term.number, term);
    this.byText.append(term.text, term);
    this.inOrder.set(term.text, term);
    return term;
  }

  post(term: Item, id: number, frequency?: number, fieldMask?: number): void {
    const { tableBytes } = term;
    this.entryCount++;
    term.add(id, frequency, fieldMask);
    this.account.add(ENTRY_BYTES + term.tableBytes - tableBytes);
  }

  /** Call this for a term that a query is about to look up. */
  prepare(term: Term, idLimit: number): void {
    const { tableBytes } = term;
    term.tabulate(idLimit);
    // A query must not make the index run out of room, and a table is small beside its postings.
    this.account.bytes += term.tableBytes - tableBytes;
  }

  /** Takes a document from a term's postings, unless that has been done already. */
  retract(termNumber: number, id: number): void {
    const term = this.withNumber(termNumber);
    const tableBytes = term?.tableBytes ?? 0;
    if (!term?.remove(id)) return;
    this.account.add(term.tableBytes - tableBytes - ENTRY_BYTES);
    this.entryCount--;
    if (term.size > 0) return;
    this.account.add(-TERM_BYTES - term.text.length);
    this.byText.removeAt(this.byText.find(term.text));
    this.inOrder.delete(term.text);
    this.byNumber.take(termNumber);
    this.numbers.release(termNumber);
  }

  /** The terms that start with a prefix, in order. Stems sort after all the words, and sounds are left out. */
  *startingWith(prefix: string, from = prefix): Generator<Item> {
    for (const term of this.inOrder.ascending(from)) {
      if (!term.text.startsWith(prefix) || term.text >= SOUND_MARK) return;
      yield term;
    }
  }

  *matching(pattern: Pattern, budget: Budget): Generator<Item> {
    if (pattern.form === "fuzzy") {
      yield* this.near(pattern.text, pattern.distance, budget);
      return;
    }
    const passes = testFor(pattern);
    for (const term of this.startingWith(fixedStartOf(pattern))) {
      if (pattern.form === "wildcard") budget.spendAtOnce(16 + term.text.length * pattern.text.length);
      else if (pattern.form === "infix") budget.spendOnFinding(pattern.text, term.text);
      else budget.spend(16 + term.text.length);
      if (passes(spellingOf(term.text))) yield term;
    }
  }

  /** Walks the terms in order, and jumps over all those that share a start which cannot lead to a match. */
  private *near(text: string, distance: number, budget: Budget): Generator<Item> {
    const misses = new NearMisses(charactersOf(text), distance);
    for (let from: string | undefined = ""; from !== undefined; ) {
      const terms = this.startingWith("", from);
      from = undefined;
      for (const term of terms) {
        const spelling = spellingOf(term.text);
        budget.spend(64 + 16 * spelling.length);
        if (misses.test(charactersOf(spelling))) yield term;
        // A start that ends inside a character, or in bytes that are not UTF-8, does not come back as the same bytes.
        const hopeless = toByteString(misses.hopelessStart);
        if (hopeless === "" || !spelling.startsWith(hopeless)) continue;
        from = term.text.slice(0, hopeless.length) + AFTER_ALL_BYTES;
        break;
      }
    }
  }
}
