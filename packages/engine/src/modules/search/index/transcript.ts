// A transcript lists a document's terms in order, by their numbers. It says what to remove when the document changes,
// and where each term stands, so the postings need hold no positions.
//
// It is a string of varints. Each value of a text field has a 0, the field's number, its words, and then the stems and
// sounds derived from them. A word's code is odd. A derived term's is even, and is followed by its word's place.
import { VarintReader, VarintWriter } from "./varints.js";

/** In Redis, this many positions lie between two values of one JSON field. */
const VALUE_GAP = 100;

export class TranscriptWriter {
  private readonly writer = new VarintWriter();
  /** The present value's derived terms, each followed by its word's place in the value. */
  private derived: number[] = [];
  private wordCount = 0;

  startValue(field: number): void {
    this.endValue();
    this.writer.write(0);
    this.writer.write(field);
  }

  addWord(term: number): void {
    this.writer.write(2 * term + 1);
    this.wordCount++;
  }

  /** Adds a stem or sound of the latest word. */
  addDerived(term: number): void {
    this.derived.push(2 * term + 2, this.wordCount);
  }

  /** Returns what has been written, and starts again. */
  take(): string {
    this.endValue();
    return this.writer.take();
  }

  private endValue(): void {
    for (const integer of this.derived) this.writer.write(integer);
    if (this.derived.length > 0) this.derived = [];
    this.wordCount = 0;
  }
}

/** Steps through a transcript's terms. The properties describe the term that `next` has just reached. */
export class TranscriptReader extends VarintReader {
  term = 0;
  field = -1;
  position = 0;
  /** Where its code starts in the transcript. */
  start = 0;
  /** The position before the first word of the term's value. */
  private valueStart = 0;
  /** The position of the latest word. */
  private end = 0;

  next(): boolean {
    while (this.hasMore) {
      this.start = this.at;
      const code = this.read();
      if (code === 0) {
        const field = this.read();
        if (field === this.field) this.end += VALUE_GAP - 1;
        this.field = field;
        this.valueStart = this.end;
        continue;
      }
      this.term = (code - 1) >> 1;
      this.position = code & 1 ? ++this.end : this.valueStart + this.read();
      return true;
    }
    return false;
  }
}
