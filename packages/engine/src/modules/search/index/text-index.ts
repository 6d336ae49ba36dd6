import { stringBytes } from "../../../base/text/bytes.js";
import type { Schema, TextField } from "../schema/schema.js";
import { STEM_MARK, soundOf, stemOf } from "../text/languages.js";
import { Words } from "../text/words.js";
import type { Account } from "./account.js";
import { Column, NumberColumn } from "./columns.js";
import { FIELD_BITS, FREQUENCY_MAX } from "./postings.js";
import { TranscriptReader, TranscriptWriter } from "./transcript.js";
import { Term, Vocabulary } from "./vocabulary.js";
import { bitOfPair, WordPairs } from "./word-pairs.js";

/** Redis stems no shorter word in a document. */
const STEMMED_BYTES_MIN = 4;
/** The share of its field's weight that a stem has. */
const STEM_SHARE = 0.2;

/** Frequencies are whole numbers, and every word counts for something. */
const frequencyOf = (weight: number) => Math.min(Math.max(Math.floor(weight), 1), FREQUENCY_MAX);

const RECENT_WORDS = 2 ** 15;
/** The numbers of recent terms, by their hashes. Every index uses it, since each guess is checked. */
const recentNumbers = new Int32Array(RECENT_WORDS);

export class TextTerm extends Term {
  /** What the document that is being added has of this term so far. */
  frequency = 0;
  fieldMask = 0;
  /** Stemming takes far longer than indexing, so a word remembers its stem, or that it is its own. */
  stem: TextTerm | undefined = undefined;
  stemLanguage = "";

  get isInUse(): boolean {
    return this.size > 0 || this.frequency > 0;
  }
}

/** All the text fields of an index. They share one vocabulary, since a query looks in them all unless told otherwise. */
export class TextIndex {
  readonly vocabulary: Vocabulary<TextTerm>;
  /** The number of words in each document, with each counted by its field's weight. */
  readonly lengths: NumberColumn;
  /** The frequency of each document's most frequent term. */
  readonly topFrequencies: NumberColumn;
  readonly pairs: WordPairs;
  totalLength = 0;
  /** The text fields, in the order of their numbers. */
  readonly fields: readonly TextField[];
  private readonly transcripts: Column<string>;
  private readonly writer = new TranscriptWriter();
  /** The terms of the document that is being added. */
  private pending: TextTerm[] = [];
  private pendingLength = 0;

  constructor(
    private readonly schema: Schema,
    private readonly account: Account,
  ) {
    this.fields = [...schema.fields.values()].filter((field) => field.type === "TEXT");
    this.lengths = new NumberColumn(account);
    this.topFrequencies = new NumberColumn(account);
    this.pairs = new WordPairs(account);
    this.transcripts = new Column(account);
    this.vocabulary = new Vocabulary(account, TextTerm);
  }

  /** Whether a field's bit stands for other fields too, so that only a transcript can tell them apart. */
  get sharesBits(): boolean {
    return this.fields.length > FIELD_BITS;
  }

  static bitOf(fieldNumber: number): number {
    return 1 << (fieldNumber % FIELD_BITS);
  }

  transcriptOf(id: number): string {
    return this.transcripts.get(id) ?? "";
  }

  /** What a transcript holds where these words follow one another. */
  transcribe(words: readonly TextTerm[]): string {
    for (const { number } of words) this.writer.addWord(number);
    return this.writer.take();
  }

  /** `texts` has the values of each of `fields`. */
  add(id: number, texts: readonly (readonly string[])[], language: string): void {
    if (this.fields.length === 0) return;
    this.pairs.add(id);
    for (let number = 0; number < texts.length; number++) {
      for (const text of texts[number]) this.addValue(id, number, text, language);
    }
    const transcript = this.writer.take();
    const ignoresFrequency = this.schema.flags.has("NOFREQS");
    let topFrequency = 0;
    for (const term of this.pending) {
      const frequency = ignoresFrequency ? 1 : Math.min(term.frequency, FREQUENCY_MAX);
      this.vocabulary.post(term, id, frequency, term.fieldMask);
      topFrequency = Math.max(topFrequency, term.frequency);
      term.frequency = term.fieldMask = 0;
    }
    if (this.pending.length > 0) {
      this.account.add(stringBytes(transcript));
      this.transcripts.add(id, transcript);
    }
    this.lengths.add(id, this.pendingLength);
    this.topFrequencies.add(id, topFrequency);
    this.totalLength += this.pendingLength;
    this.pending = [];
    this.pendingLength = 0;
  }

  remove(id: number): void {
    if (this.fields.length === 0) return;
    this.totalLength -= this.lengths.take(id);
    this.topFrequencies.take(id);
    this.pairs.remove(id);
    const transcript = this.transcripts.take(id);
    if (transcript === undefined) return;
    this.account.add(-stringBytes(transcript));
    for (const reader = new TranscriptReader(transcript); reader.next(); ) this.vocabulary.retract(reader.term, id);
  }

  private addValue(id: number, fieldNumber: number, text: string, language: string): void {
    const { vocabulary } = this;
    const field = this.fields[fieldNumber];
    const [weight, stemWeight] = [frequencyOf(field.weight), frequencyOf(STEM_SHARE * field.weight)];
    const bit = TextIndex.bitOf(fieldNumber);
    const stems = !field.flags.has("NOSTEM");
    this.writer.startValue(fieldNumber);
    if (text === "" && field.flags.has("INDEXEMPTY")) this.count(vocabulary.intern(""), weight, bit, false);
    let previous: TextTerm | undefined;
    for (const words = new Words(text); words.next(); ) {
      const term = this.termFor(words);
      if (term === undefined) continue;
      this.count(term, weight, bit, false);
      if (previous !== undefined) this.pairs.note(id, bitOfPair(previous.number, term.number));
      previous = term;
      const stem = stems && term.text.length >= STEMMED_BYTES_MIN ? this.stemFor(term, language) : undefined;
      if (stem !== undefined) this.count(stem, stemWeight, bit, true);
      const sound = field.isPhonetic ? soundOf(term.text) : undefined;
      if (sound !== undefined) this.count(vocabulary.intern(sound), weight, bit, true);
    }
  }

  /** Undefined for a stop word. Most words are found among the recent ones, without making a string of them. */
  private termFor(words: Words): TextTerm | undefined {
    const slot = words.hash & (RECENT_WORDS - 1);
    const recent = this.vocabulary.withNumber(recentNumbers[slot]);
    if (recent !== undefined && words.isPlainly(recent.text)) return recent;
    const { word } = words;
    if (this.schema.stopWords.has(word)) return undefined;
    const term = this.vocabulary.intern(word);
    recentNumbers[slot] = term.number;
    return term;
  }

  private stemFor(word: TextTerm, language: string): TextTerm | undefined {
    if (word.stemLanguage !== language || word.stem?.isInUse === false) {
      const stem = stemOf(word.text, language);
      word.stem = stem === word.text ? undefined : this.vocabulary.intern(STEM_MARK + stem);
      word.stemLanguage = language;
    }
    return word.stem;
  }

  private count(term: TextTerm, weight: number, bit: number, isDerived: boolean): void {
    if (term.frequency === 0) this.pending.push(term);
    term.frequency += weight;
    term.fieldMask |= bit;
    if (isDerived) {
      this.writer.addDerived(term.number);
    } else {
      this.writer.addWord(term.number);
      this.pendingLength += weight;
    }
  }
}
