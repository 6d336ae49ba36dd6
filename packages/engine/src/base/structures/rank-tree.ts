const WIDTH_MAX = 64;
const WIDTH_MIN = WIDTH_MAX / 4;
/** A node narrower than this grows by copying, since the spare capacity that `push` adds would double a small set. */
const EXACT_WIDTH_MAX = 16;

export type EntryVisitor = (member: string, score: number) => void;
/** A test must pass for all the entries up to some rank, and for none after it. */
export type EntryTest = (member: string, score: number) => boolean;

/** Scores and members are in separate arrays, so that a search reads only adjacent numbers until scores tie. */
abstract class Node {
  scores: number[] = [];
  members: string[] = [];

  get width(): number {
    return this.members.length;
  }

  /** The number of entries in the leaves below. */
  abstract readonly size: number;
  /** This and `remove` return true if the node's first entry has changed. */
  abstract insert(member: string, score: number): boolean;
  abstract remove(member: string, score: number): boolean;
  abstract countWhile(test: EntryTest): number;
  abstract walk(start: number, end: number, visit: EntryVisitor): void;
  abstract scoreOf(member: string): number | undefined;
  /** Moves the upper half to a new node. */
  abstract split(): Node;

  /** Takes over the entries of the next node on the same level. */
  absorb(next: this): void {
    this.scores = this.scores.concat(next.scores);
    this.members = this.members.concat(next.members);
  }

  protected moveUpperHalf(next: Node): void {
    const half = this.width >> 1;
    next.scores = this.scores.splice(half);
    next.members = this.members.splice(half);
  }

  /** How many slots sort before this entry or equal it. */
  protected slotsThrough(member: string, score: number): number {
    const { scores, members } = this;
    let low = 0;
    for (let high = scores.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (scores[middle] < score || (scores[middle] === score && members[middle] <= member)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** This does not use `bisect`, whose extra call made ZCOUNT and ZRANK 11% slower. */
  protected slotsWhile(test: EntryTest): number {
    let low = 0;
    for (let high = this.width; low < high; ) {
      const middle = (low + high) >> 1;
      if (test(this.members[middle], this.scores[middle])) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  protected insertSlot(slot: number, member: string, score: number): void {
    const { scores, members } = this;
    if (members.length < EXACT_WIDTH_MAX) {
      this.scores = scores.toSpliced(slot, 0, score);
      this.members = members.toSpliced(slot, 0, member);
    } else {
      for (let at = members.length; at > slot; at--) {
        scores[at] = scores[at - 1];
        members[at] = members[at - 1];
      }
      scores[slot] = score;
      members[slot] = member;
    }
  }

  protected removeSlot(slot: number): void {
    const { scores, members } = this;
    for (let at = slot + 1; at < members.length; at++) {
      scores[at - 1] = scores[at];
      members[at - 1] = members[at];
    }
    scores.pop();
    members.pop();
  }
}

class Leaf extends Node {
  get size(): number {
    return this.width;
  }

  insert(member: string, score: number): boolean {
    const slot = this.slotsThrough(member, score);
    this.insertSlot(slot, member, score);
    return slot === 0;
  }

  remove(member: string, score: number): boolean {
    const slot = this.slotsThrough(member, score) - 1;
    this.removeSlot(slot);
    return slot === 0;
  }

  countWhile(test: EntryTest): number {
    return this.slotsWhile(test);
  }

  walk(start: number, end: number, visit: EntryVisitor): void {
    for (let slot = start; slot < end; slot++) visit(this.members[slot], this.scores[slot]);
  }

  scoreOf(member: string): number | undefined {
    const slot = this.members.indexOf(member);
    return slot < 0 ? undefined : this.scores[slot];
  }

  split(): Node {
    const next = new Leaf();
    this.moveUpperHalf(next);
    return next;
  }
}

/** Each slot of a branch holds a copy of the first entry of one child. */
class Branch extends Node {
  children: Node[] = [];
  private sizes: number[] = [];

  get size(): number {
    return this.sizeBefore(this.width);
  }

  insert(member: string, score: number): boolean {
    const slot = Math.max(this.slotsThrough(member, score) - 1, 0);
    const child = this.children[slot];
    const isFirst = child.insert(member, score);
    this.sizes[slot]++;
    if (isFirst) this.copyFirstEntry(slot);
    if (child.width > WIDTH_MAX) this.splitChild(slot);
    return isFirst && slot === 0;
  }

  remove(member: string, score: number): boolean {
    const slot = this.slotsThrough(member, score) - 1;
    const child = this.children[slot];
    const wasFirst = child.remove(member, score);
    this.sizes[slot]--;
    if (wasFirst) this.copyFirstEntry(slot);
    if (child.width < WIDTH_MIN) this.mergeChildren(Math.max(slot - 1, 0));
    return wasFirst && slot === 0;
  }

  countWhile(test: EntryTest): number {
    const slot = this.slotsWhile(test) - 1;
    return slot < 0 ? 0 : this.sizeBefore(slot) + this.children[slot].countWhile(test);
  }

  walk(start: number, end: number, visit: EntryVisitor): void {
    for (let slot = 0, passed = 0; passed < end; passed += this.sizes[slot++]) {
      const size = this.sizes[slot];
      if (passed + size <= start) continue;
      this.children[slot].walk(Math.max(start - passed, 0), Math.min(end - passed, size), visit);
    }
  }

  scoreOf(member: string): number | undefined {
    for (const child of this.children) {
      const score = child.scoreOf(member);
      if (score !== undefined) return score;
    }
    return undefined;
  }

  split(): Node {
    const next = new Branch();
    this.moveUpperHalf(next);
    next.children = this.children.splice(this.width);
    next.sizes = this.sizes.splice(this.width);
    return next;
  }

  override absorb(next: this): void {
    super.absorb(next);
    this.children = this.children.concat(next.children);
    this.sizes = this.sizes.concat(next.sizes);
  }

  adopt(slot: number, child: Node): void {
    this.insertSlot(slot, child.members[0], child.scores[0]);
    this.children.splice(slot, 0, child);
    this.sizes.splice(slot, 0, child.size);
  }

  splitChild(slot: number): void {
    this.adopt(slot + 1, this.children[slot].split());
    this.sizes[slot] -= this.sizes[slot + 1];
  }

  /** Joins a child with the next one, and splits the result evenly if it is too wide. */
  private mergeChildren(slot: number): void {
    this.removeSlot(slot + 1);
    this.children[slot].absorb(this.children.splice(slot + 1, 1)[0]);
    this.sizes[slot] += this.sizes.splice(slot + 1, 1)[0];
    if (this.children[slot].width > WIDTH_MAX) this.splitChild(slot);
  }

  private copyFirstEntry(slot: number): void {
    this.scores[slot] = this.children[slot].scores[0];
    this.members[slot] = this.children[slot].members[0];
  }

  private sizeBefore(slot: number): number {
    let size = 0;
    for (let at = 0; at < slot; at++) size += this.sizes[at];
    return size;
  }
}

/** Members in order of score, then of bytes: a B+tree whose branches count their entries, so ranks cost O(log n). */
export class RankTree {
  size = 0;
  private root: Node = new Leaf();

  /** Adds an entry that is absent. */
  insert(member: string, score: number): void {
    this.root.insert(member, score);
    this.size++;
    if (this.root.width <= WIDTH_MAX) return;
    const root = new Branch();
    root.adopt(0, this.root);
    root.splitChild(0);
    this.root = root;
  }

  /** Removes an entry that is present. */
  remove(member: string, score: number): void {
    const { root } = this;
    root.remove(member, score);
    this.size--;
    if (root.width === 1 && root instanceof Branch) this.root = root.children[0];
  }

  /** The rank of the first entry that fails the test. */
  countWhile(test: EntryTest): number {
    return this.root.countWhile(test);
  }

  /** Visits the ranks from `start` up to, but not including, `end`, which is at most `size`. */
  walk(start: number, end: number, visit: EntryVisitor): void {
    if (start < end) this.root.walk(start, end, visit);
  }

  /** This looks at every entry, so use it only on a small tree. */
  scoreOf(member: string): number | undefined {
    return this.root.scoreOf(member);
  }
}
