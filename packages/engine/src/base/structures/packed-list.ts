import { detach } from "../text/bytes.js";
import { sharedText } from "../text/shared-words.js";

/** These limits follow the defaults of Redis's listpacks. Each change copies the whole list, so they bound its cost. */
export const PACKED_ELEMENT_BYTES_MAX = 64;
export const PACKED_ENTRIES_MAX = 127;

/** A record with a sentence or a URL in it is common, and takes half the memory when it is packed. */
const LONG_ELEMENT_BYTES_MAX = 255;
const LONG_LIST_BYTES_MAX = 1024;

/** Whether a list of so many bytes may be packed, though its longest element is beyond the usual limit. */
export const packsLongElement = (elementBytes: number, listBytes: number) =>
  elementBytes <= LONG_ELEMENT_BYTES_MAX && listBytes <= LONG_LIST_BYTES_MAX;

/** Whether these elements may be packed. `isCompact` says that none is or has been beyond the usual limit. */
export function fitsPacked(elements: readonly string[], width: 1 | 2, isCompact: boolean): boolean {
  if (elements.length > width * PACKED_ENTRIES_MAX) return false;
  if (isCompact) return true;
  const bytes = elements.reduce((sum, { length }) => sum + 1 + length, FIRST_AT);
  return elements.every(({ length }) => packsLongElement(length, bytes));
}

const FIRST_AT = 1;
const SLICED_BYTES_MAX = 96;

const element = (text: string | undefined) => (text === undefined ? "" : String.fromCharCode(text.length) + text);

/**
 * An immutable list of up to 255 short strings, stored as one string: a count byte, and then each element after a
 * length byte. An element so costs one byte more than its text, where a string of its own would cost about thirty.
 */
export class PackedList {
  /** The element that was last read and where it starts, which makes reading them in order cheap. */
  private index = 0;
  private offset = FIRST_AT;

  constructor(readonly text = "\0") {}

  static from(elements: readonly string[]): PackedList {
    const parts = [String.fromCharCode(elements.length)];
    for (const text of elements) parts.push(String.fromCharCode(text.length), text);
    return new PackedList(parts.join(""));
  }

  static lengthOf(text: string): number {
    return text.charCodeAt(0);
  }

  get length(): number {
    return PackedList.lengthOf(this.text);
  }

  /** An element of a long list is returned as a copy, since a slice that was stored would keep the whole list alive. */
  at(index: number): string {
    const { text } = this;
    const start = this.startOf(index);
    const slice = text.slice(start, start + text.charCodeAt(start - 1));
    return text.length > SLICED_BYTES_MAX ? detach(slice) : slice;
  }

  /** Where an element's bytes start in `text`. */
  startOf(index: number): number {
    const { text } = this;
    let { index: at, offset } = this;
    if (index < at) {
      at = 0;
      offset = FIRST_AT;
    }
    for (; at < index; at++) offset += 1 + text.charCodeAt(offset);
    this.index = index;
    this.offset = offset;
    return offset + 1;
  }

  /** Searches every element or, with a `step` of 2, every other one. Returns -1 if none is equal. */
  indexOf(word: string, step: 1 | 2): number {
    const { text, length: count } = this;
    for (let index = 0, offset = FIRST_AT; index < count; index += step) {
      const isFound = this.holdsAt(offset, word);
      // The position is remembered even after a miss, since the missing word is usually appended next.
      if (isFound || index + step === count) {
        this.index = index;
        this.offset = offset;
        return isFound ? index : -1;
      }
      offset += 1 + text.charCodeAt(offset);
      if (step === 2) offset += 1 + text.charCodeAt(offset);
    }
    return -1;
  }

  /** Like `Array.toSpliced`, but it adds at most two elements. */
  toSpliced(index: number, removed: number, first?: string, second?: string): PackedList {
    const { text, length } = this;
    const start = index === length ? text.length : this.startOf(index) - 1;
    const end = removed === 0 ? start : this.startOf(index + removed) - 1;
    const count = String.fromCharCode(length - removed + (second !== undefined ? 2 : first !== undefined ? 1 : 0));
    // Unlike `+`, `join` gives a flat string, which holds on to none of its parts.
    return new PackedList(
      [count, text.slice(FIRST_AT, start), element(first), element(second), text.slice(end)].join(""),
    );
  }

  /** Like `Array.with`. It makes no new list if the element is unchanged, as is common when an app saves a session. */
  with(index: number, word: string): PackedList {
    const start = this.startOf(index);
    return this.holdsAt(start - 1, word) ? this : this.toSpliced(index, 1, word);
  }

  /** Short elements are shared with other arrays, since many hashes have the same fields. */
  toArray(): string[] {
    const elements = new Array<string>(this.length);
    for (let index = 0; index < elements.length; index++) elements[index] = sharedText(this.at(index));
    return elements;
  }

  /** Compares from the end, since the names in one collection tend to start alike. */
  private holdsAt(offset: number, word: string): boolean {
    const { text } = this;
    let left = word.length;
    if (text.charCodeAt(offset) !== left) return false;
    while (left > 0 && text.charCodeAt(offset + left) === word.charCodeAt(left - 1)) left--;
    return left === 0;
  }
}
