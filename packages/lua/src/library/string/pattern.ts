// Matches a pattern by backtracking, with no recursion, and paying for every step so that it can be interrupted.
import { spend } from "../../runtime/budget.js";
import { runtimeError } from "../../runtime/error.js";
import type { LuaValue } from "../../runtime/values.js";
import { ANY_BYTE, type ByteSet } from "./classes.js";
import { type Capture, type Item, isRepeat, Kind, PatternParser } from "./pattern-parser.js";

const NO_MATCH = -1;

/** Lua 5.1 hands patterns and formats to C, which stops at a zero byte. */
export function beforeZeroByte(text: string): string {
  const end = text.indexOf("\0");
  return end < 0 ? text : text.slice(0, end);
}

function balancedEnd(subject: string, start: number, delimiters: string): number {
  const open = delimiters.charCodeAt(0);
  const close = delimiters.charCodeAt(1);
  if (subject.charCodeAt(start) !== open) return NO_MATCH;
  let depth = 1;
  let at = start + 1;
  for (; at < subject.length && depth > 0; at++) {
    const code = subject.charCodeAt(at);
    if (code === close) depth--;
    else if (code === open) depth++;
  }
  spend(at - start);
  return depth === 0 ? at : NO_MATCH;
}

/** Where a repeat that starts at `start` ends at first. */
function firstChoice({ kind, set }: Item, subject: string, start: number): number {
  if (kind === Kind.Shortest) return start;
  const limit = kind === Kind.Longest ? subject.length : Math.min(start + 1, subject.length);
  if (set === ANY_BYTE) return limit;
  let end = start;
  while (end < limit && set[subject.charCodeAt(end)]) end++;
  spend(end - start);
  return end;
}

/** Where it ends next, after the choice from `start` to `end` led nowhere. Ends that nothing can follow are passed. */
function nextChoice({ kind, set, following }: Item, subject: string, start: number, end: number): number {
  let at = end;
  let isFound = false;
  if (kind === Kind.Shortest) {
    while (!isFound && at < subject.length && set[subject.charCodeAt(at)]) {
      isFound = ++at === subject.length || !following || following[subject.charCodeAt(at)] === 1;
    }
  } else {
    while (!isFound && at-- > start) isFound = !following || following[subject.charCodeAt(at)] === 1;
  }
  spend(Math.abs(at - end));
  return isFound ? at : NO_MATCH;
}

export class Pattern {
  /** The bounds of the latest match. */
  start = 0;
  end = 0;
  private readonly items: readonly Item[];
  /** The bytes that a match can start with, if that is known. */
  private readonly opening: ByteSet | undefined;
  private readonly kindsOfCaptures: readonly Capture[];
  /** The start and end of each capture. */
  private readonly bounds: number[];
  /** Three numbers for each repeat that could still match differently: its item, its start and its end. */
  private readonly choices: number[] = [];

  /** A leading "^" is the caller's to handle. */
  constructor(source: string) {
    const { items, captures, opening } = new PatternParser(beforeZeroByte(source));
    this.items = items;
    this.opening = opening;
    this.kindsOfCaptures = captures;
    this.bounds = new Array(2 * captures.length).fill(0);
  }

  /** Looks for the first match that starts between `first` and `last`. */
  search(subject: string, first: number, last: number): boolean {
    const { items, opening } = this;
    for (let start = first; start <= last; start++) {
      const from = start;
      while (opening && start < last && !opening[subject.charCodeAt(start)]) start++;
      spend(start - from + items.length);
      this.end = this.matchAt(subject, start);
      this.start = start;
      if (this.end !== NO_MATCH) return true;
    }
    return false;
  }

  get captureCount(): number {
    return this.kindsOfCaptures.length;
  }

  /** A capture of the latest match. In a pattern with none, the first is the whole match. */
  capture(subject: string, index: number): string | number {
    const kind = this.kindsOfCaptures[index];
    if (kind === "text") return subject.slice(this.bounds[2 * index], this.bounds[2 * index + 1]);
    if (kind === "position") return this.bounds[2 * index] + 1;
    if (kind === undefined && index === 0) return subject.slice(this.start, this.end);
    throw runtimeError(kind ? "unfinished capture" : "invalid capture index");
  }

  /** The first `count` captures, after `offset` places that are left for the caller to fill. */
  collect(subject: string, count = Math.max(this.captureCount, 1), offset = 0): LuaValue[] {
    const values = new Array<LuaValue>(offset + count);
    for (let index = 0; index < count; index++) values[offset + index] = this.capture(subject, index);
    return values;
  }

  private matchAt(subject: string, start: number): number {
    const { items, choices } = this;
    let top = 0;
    let at = start;
    for (let next = 0; next < items.length; next++) {
      const item = items[next];
      const { kind } = item;
      if (kind === Kind.One) {
        at = at < subject.length && item.set[subject.charCodeAt(at)] ? at + 1 : NO_MATCH;
      } else if (kind === Kind.Mark) {
        this.bounds[item.index] = at;
      } else if (isRepeat(kind)) {
        choices[top++] = next;
        choices[top++] = at;
        at = firstChoice(item, subject, at);
        choices[top++] = at;
      } else {
        at = this.matchSpecial(item, subject, at);
      }
      while (at === NO_MATCH) {
        if (top === 0) return NO_MATCH;
        next = choices[top - 3];
        spend(items.length - next);
        at = nextChoice(items[next], subject, choices[top - 2], choices[top - 1]);
        if (at === NO_MATCH) top -= 3;
        else choices[top - 1] = at;
      }
    }
    return at;
  }

  /** Where an item that has no choice ends. */
  private matchSpecial({ kind, set, index, text }: Item, subject: string, at: number): number {
    switch (kind) {
      case Kind.Backreference: {
        const captured = this.capture(subject, index);
        if (typeof captured !== "string") return NO_MATCH;
        spend(captured.length);
        return subject.startsWith(captured, at) ? at + captured.length : NO_MATCH;
      }
      case Kind.Balanced:
        return balancedEnd(subject, at, text);
      case Kind.Frontier:
        return !set[subject.charCodeAt(at - 1) || 0] && set[subject.charCodeAt(at) || 0] ? at : NO_MATCH;
      case Kind.End:
        return at === subject.length ? at : NO_MATCH;
      default:
        throw runtimeError(text);
    }
  }
}
