// The ways in which one item of a query can stand for many words or tags.
import { fromByteString } from "../../../base/text/bytes.js";
import { matchesGlob } from "../../../base/text/glob.js";
import { isAscii } from "./letter-case.js";

export type Pattern =
  | { readonly form: "prefix" | "suffix" | "infix" | "wildcard"; readonly text: string }
  | { readonly form: "fuzzy"; readonly text: string; readonly distance: number };

/** Decodes UTF-8, so that `?` and an edit each stand for a character and not for a byte. */
export const charactersOf = (bytes: string) => (isAscii(bytes) ? bytes : fromByteString(bytes));

/** What every match starts with. */
export function fixedStartOf({ form, text }: Pattern): string {
  if (form === "wildcard") return text.slice(0, text.search(/[*?\\]|$/));
  return form === "prefix" ? text : "";
}

/** Returns a test for the words that have the pattern's fixed start. Fuzzy patterns use `NearMisses`. */
export function testFor({ form, text }: Pattern): (word: string) => boolean {
  if (form === "suffix") return (word) => word.endsWith(text);
  if (form === "infix") return (word) => word.includes(text);
  if (form === "prefix") return () => true;
  const glob = charactersOf(text).replace(/\\.|\[/gs, (found) => (found === "[" ? "\\[" : found));
  return (word) => matchesGlob(glob, charactersOf(word));
}

/**
 * Tests words for being within some edits of a target. An edit adds, removes or changes a character. As in Redis,
 * swapping the target's last two is one edit too. Give it the words in order, since it reuses its work on what each has
 * in common with the one before.
 */
export class NearMisses {
  /** Row n holds the edits from the word's first n characters to each start of the target that is nearly as long. */
  private readonly rows: number[][];
  private previous = "";
  /** After a failed test, a start of that word with which no word can pass. Empty if there is none. */
  hopelessStart = "";

  constructor(
    private readonly target: string,
    private readonly distance: number,
  ) {
    this.rows = [this.band((length) => length, 0)];
  }

  test(word: string): boolean {
    const { rows, previous, distance } = this;
    let shared = 0;
    while (shared < rows.length - 1 && word[shared] === previous[shared]) shared++;
    rows.length = shared + 1;
    this.previous = word;
    this.hopelessStart = "";
    for (let done = shared + 1; done <= word.length; done++) {
      const row = this.band((length, left) => this.edits(word, done, length, left), done);
      if (Math.min(...row) > distance) {
        this.hopelessStart = word.slice(0, done);
        return false;
      }
      rows.push(row);
    }
    return this.at(word.length, this.target.length) <= distance;
  }

  private band(edits: (length: number, left: number) => number, done: number): number[] {
    const row: number[] = [];
    for (let length = done - this.distance; length <= done + this.distance; length++) {
      const isInTarget = length >= 0 && length <= this.target.length;
      row.push(isInTarget ? edits(length, row.at(-1) ?? Infinity) : Infinity);
    }
    return row;
  }

  private at(done: number, length: number): number {
    return this.rows[done]?.[length - done + this.distance] ?? Infinity;
  }

  private edits(word: string, done: number, length: number, left: number): number {
    const { target } = this;
    const changed = this.at(done - 1, length - 1) + (word[done - 1] === target[length - 1] ? 0 : 1);
    const isSwap =
      length === target.length && word[done - 1] === target[length - 2] && word[done - 2] === target[length - 1];
    const swapped = isSwap ? this.at(done - 2, length - 2) + 1 : Infinity;
    return Math.min(changed, swapped, left + 1, this.at(done - 1, length) + 1);
  }
}
