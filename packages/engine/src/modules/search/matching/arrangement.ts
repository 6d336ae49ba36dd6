// Tests of where words stand in a document.
import type { Budget } from "../budget.js";
import type { Ids } from "../index/ids.js";
import type { TextTerm } from "../index/text-index.js";
import { TranscriptReader } from "../index/transcript.js";
import { bitOfPair } from "../index/word-pairs.js";
import type { Matcher, Search } from "./matcher.js";
import type { Confines } from "./terms.js";

/** How the parts of an intersection must lie in a document. */
export interface Arrangement {
  /** Quickly rules out some documents, before any of the parts is looked for in them. */
  screen?(ids: Ids): Ids;
  /** Tests a document that has all the parts. */
  passes(id: number): boolean;
}

/** Finds the words following one another within one value. */
export function phraseArrangement(
  { contents, budget }: Search,
  words: readonly TextTerm[],
  confines: Confines,
): Arrangement {
  const { text } = contents;
  const wanted = text.transcribe(words);
  const bits = [...new Set(words.slice(1).map(({ number }, at) => bitOfPair(words[at].number, number)))];
  return {
    screen(ids) {
      budget.spend(ids.length * bits.length);
      return bits.reduce((rest, bit) => text.pairs.filter(rest, bit), ids);
    },
    passes(id) {
      const transcript = text.transcriptOf(id);
      budget.spendOnFinding(wanted, transcript);
      return holds(transcript, wanted, confines);
    },
  };
}

/** The bytes could also start inside a number, or lie in another field, so each place is checked against the words. */
function holds(transcript: string, wanted: string, confines: Confines): boolean {
  let found = transcript.indexOf(wanted);
  if (found < 0) return false;
  for (const reader = new TranscriptReader(transcript); found >= 0 && reader.next(); ) {
    if (reader.start > found) found = transcript.indexOf(wanted, reader.start);
    if (reader.start === found && (confines?.has(reader.field) ?? true)) return true;
  }
  return false;
}

/** Whether one position of each list can be picked in rising order, with at most `slop` other words among them. */
function liesInOrder(lists: readonly number[][], slop: number, budget: Budget): boolean {
  const next = lists.map(() => 0);
  for (const start of lists[0]) {
    budget.spend(lists.length);
    let last = start;
    for (let part = 1; part < lists.length; part++) {
      while (lists[part][next[part]] < last) next[part]++;
      if (next[part] === lists[part].length) return false;
      last = lists[part][next[part]];
    }
    if (last - start - (lists.length - 1) <= slop) return true;
  }
  return false;
}

/** The same in any order. The window moves on by its lowest position each time. */
function liesClose(lists: readonly number[][], slop: number, budget: Budget): boolean {
  const next = lists.map(() => 0);
  for (;;) {
    budget.spend(lists.length);
    let [lowest, low, high] = [0, Infinity, -Infinity];
    for (let part = 0; part < lists.length; part++) {
      const position = lists[part][next[part]];
      if (position < low) [lowest, low] = [part, position];
      high = Math.max(high, position);
    }
    if (high !== low && high - low - (lists.length - 1) <= slop) return true;
    if (++next[lowest] === lists[lowest].length) return false;
  }
}

/** For SLOP and INORDER. Clauses that have no words, such as ranges, play no part in it. */
export function slopArrangement(
  { budget }: Search,
  parts: readonly Matcher[],
  slop: number,
  isInOrder: boolean,
): Arrangement {
  function passes(id: number): boolean {
    const lists = parts.map((part) => part.positionsIn(id)).filter((positions) => positions.length > 0);
    if (lists.length < 2) return true;
    budget.spend(16 * parts.length);
    return isInOrder ? liesInOrder(lists, slop, budget) : liesClose(lists, slop, budget);
  }
  return { passes };
}

function leastGap(a: readonly number[], b: readonly number[]): number {
  let gap = Infinity;
  for (let i = 0, j = 0; i < a.length && j < b.length && gap > 1; ) {
    gap = Math.min(gap, Math.abs(a[i] - b[j]));
    if (a[i] < b[j]) i++;
    else j++;
  }
  return gap;
}

/** How far apart the clauses of a query lie in a document. TFIDF and BM25 divide the rank by it. */
export function spreadOf(matcher: Matcher, id: number): number {
  const parts = matcher.partsIn(id);
  if (parts.length < 2) return 1;
  const lists = parts.map((part) => part.positionsIn(id)).filter((positions) => positions.length > 0);
  let squares = 0;
  for (let at = 0; at + 1 < lists.length; at++) squares += leastGap(lists[at], lists[at + 1]) ** 2;
  return squares === 0 ? parts.length - 1 : Math.floor(Math.sqrt(squares));
}
