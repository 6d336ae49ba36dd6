// A transcript lists a document's terms in order, by their numbers. It says what to remove when the document changes,
// and where each term stands, so the postings need hold no positions.
//
// It is a byte string of variable-length integers. A 0 starts a value, and is followed by its field's number. Any other
// is one more than twice a term's number, plus 1 if the term is the stem or sound of the word before it.

/** In Redis, this many positions lie between two values of one JSON field. */
const VALUE_GAP = 100;
const FIRST_BUFFER_BYTES = 16 * 1024;
const INTEGER_BYTES_MAX = 5;

export class TranscriptWriter {
  private readonly firstBuffer = Buffer.allocUnsafeSlow(FIRST_BUFFER_BYTES);
  private buffer = this.firstBuffer;
  private length = 0;

  reset(): void {
    this.buffer = this.firstBuffer;
    this.length = 0;
  }

  startValue(field: number): void {
    this.write(0);
    this.write(field);
  }

  addTerm(term: number, isDerived: boolean): void {
    this.write(2 * term + (isDerived ? 2 : 1));
  }

  finish(): string {
    const transcript = this.buffer.toString("latin1", 0, this.length);
    this.reset();
    return transcript;
  }

  private write(integer: number): void {
    if (this.length + INTEGER_BYTES_MAX > this.buffer.length)
      this.buffer = Buffer.concat([this.buffer], 2 * this.length);
    let rest = integer;
    for (; rest > 0x7f; rest >>>= 7) this.buffer[this.length++] = rest | 0x80;
    this.buffer[this.length++] = rest;
  }
}

/** Steps through a transcript's terms. The properties describe the term that `next` has just reached. */
export class TranscriptReader {
  term = 0;
  field = -1;
  position = 0;
  isDerived = false;
  /** Counts the values, so that two terms can be told to be in the same one. */
  value = 0;
  private at = 0;

  constructor(private readonly transcript: string) {}

  next(): boolean {
    while (this.at < this.transcript.length) {
      const code = this.read();
      if (code === 0) {
        const field = this.read();
        if (field === this.field) this.position += VALUE_GAP - 1;
        this.field = field;
        this.value++;
        continue;
      }
      this.term = (code - 1) >> 1;
      this.isDerived = (code & 1) === 0;
      if (!this.isDerived) this.position++;
      return true;
    }
    return false;
  }

  private read(): number {
    let integer = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.transcript.charCodeAt(this.at++);
      integer |= (byte & 0x7f) << shift;
      if (byte < 0x80) return integer;
    }
  }
}
