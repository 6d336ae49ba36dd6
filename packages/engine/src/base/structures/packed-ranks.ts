import { bisect } from "./bisect.js";
import { PACKED_ELEMENT_BYTES_MAX, PACKED_ENTRIES_MAX, PackedList } from "./packed-list.js";
import type { EntryTest, EntryVisitor, RankTree } from "./rank-tree.js";

const score = new Float64Array(1);
const bytes = new Uint8Array(score.buffer);

function encode(value: number): string {
  score[0] = value;
  return String.fromCharCode(bytes[0], bytes[1], bytes[2], bytes[3], bytes[4], bytes[5], bytes[6], bytes[7]);
}

/** Does the job of a `RankTree` for a few short members. In the list, each is followed by its 8-byte score. */
export class PackedRanks {
  constructor(public list: PackedList) {}

  /** The entries of a tree, which must be few and short. */
  static listOf(tree: RankTree): PackedList {
    const elements: string[] = [];
    tree.walk(0, tree.size, (member, value) => elements.push(member, encode(value)));
    return PackedList.from(elements);
  }

  get size(): number {
    return this.list.length >> 1;
  }

  hasRoomFor(member: string): boolean {
    return this.size < PACKED_ENTRIES_MAX && member.length <= PACKED_ELEMENT_BYTES_MAX;
  }

  insert(member: string, score: number): void {
    const isBefore = (rank: number) => {
      const other = this.scoreAt(rank);
      return other < score || (other === score && this.list.at(2 * rank) < member);
    };
    // Scores are often times, which go at the end.
    const rank = this.size === 0 || isBefore(this.size - 1) ? this.size : bisect(this.size, isBefore);
    this.list = this.list.toSpliced(2 * rank, 0, member, encode(score));
  }

  remove(member: string): void {
    this.list = this.list.toSpliced(this.list.indexOf(member, 2), 2);
  }

  /** If `readsMembers` is false, the test is given "" for each member, which saves copying them out of the list. */
  countWhile(test: EntryTest, readsMembers: boolean): number {
    const holds = (rank: number) => test(readsMembers ? this.list.at(2 * rank) : "", this.scoreAt(rank));
    // Most ranges start before the first entry, and testing that entry is cheap because no others must be skipped.
    return this.size > 0 && holds(0) ? bisect(this.size, holds) : 0;
  }

  walk(start: number, end: number, visit: EntryVisitor): void {
    for (let rank = start; rank < end; rank++) visit(this.list.at(2 * rank), this.scoreAt(rank));
  }

  scoreOf(member: string): number | undefined {
    const index = this.list.indexOf(member, 2);
    return index < 0 ? undefined : this.scoreAt(index >> 1);
  }

  private scoreAt(rank: number): number {
    const { text } = this.list;
    const start = this.list.startOf(2 * rank + 1);
    for (let at = 0; at < bytes.length; at++) bytes[at] = text.charCodeAt(start + at);
    return score[0];
  }
}
