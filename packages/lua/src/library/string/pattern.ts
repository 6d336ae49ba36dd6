// Matches a pattern by backtracking, with no recursion, and paying for every step so that it can be interrupted.
import { spend } from "../../runtime/budget.js";
import { runtimeError } from "../../runtime/error.js";
import type { LuaValue } from "../../runtime/values.js";
import type { ByteSet } from "./classes.js";
import { type Capture, type Item, Kind, PatternParser } from "./pattern-parser.js";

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
    const { items, captures } = new PatternParser(beforeZeroByte(source));
    this.items = items;
    const first = items.find(({ kind }) => kind !== Kind.Mark);
    this.opening = first?.kind === Kind.One ? first.set : undefined;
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

  /** Adds the first `count` captures to `values`. */
  collect(subject: string, values: LuaValue[], count = Math.max(this.captureCount, 1)): LuaValue[] {
    for (let index = 0; index < count; index++) values.push(this.capture(subject, index));
    return values;
  }

  private matchAt(subject: string, start: number): number {
    const { items, choices } = this;
    let top = 0;
    let at = start;
    for (let next = 0; next < items.length; next++) {
      const item = items[next];
      const from = at;
      at = this.step(item, subject, at);
      if (item.kind === Kind.Shortest || (at > from && (item.kind === Kind.Longest || item.kind === Kind.Optional))) {
        choices[top++] = next;
        choices[top++] = from;
        choices[top++] = at;
      }
      while (at === NO_MATCH) {
        if (top === 0) return NO_MATCH;
        next = choices[top - 3];
        spend(items.length - next);
        at = this.retry(items[next], subject, choices[top - 2], choices[top - 1]);
        if (at === NO_MATCH) top -= 3;
        else choices[top - 1] = at;
      }
    }
    return at;
  }

  /** Where an item's first choice ends. */
  private step({ kind, set, index, text }: Item, subject: string, at: number): number {
    const { length } = subject;
    switch (kind) {
      case Kind.One:
        return at < length && set[subject.charCodeAt(at)] ? at + 1 : NO_MATCH;
      case Kind.Optional:
        return at < length ? at + set[subject.charCodeAt(at)] : at;
      case Kind.Longest: {
        let end = at;
        while (end < length && set[subject.charCodeAt(end)]) end++;
        spend(end - at);
        return end;
      }
      case Kind.Shortest:
        return at;
      case Kind.Mark:
        this.bounds[index] = at;
        return at;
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
        return at === length ? at : NO_MATCH;
      case Kind.Fault:
        throw runtimeError(text);
    }
  }

  /** Where a repeat's next choice ends, after the one from `start` to `end` led nowhere. */
  private retry({ kind, set }: Item, subject: string, start: number, end: number): number {
    if (kind !== Kind.Shortest) return end > start ? end - 1 : NO_MATCH;
    return end < subject.length && set[subject.charCodeAt(end)] ? end + 1 : NO_MATCH;
  }
}
