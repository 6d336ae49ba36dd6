import { Dict } from "../../../base/structures/dict.js";
import type { Freeze, Originals } from "../../../base/structures/freeze.js";
import { PackedList } from "../../../base/structures/packed-list.js";
import { SortedSet } from "../sorted-set.js";

/** Redis keeps a field's expiry time in 46 bits, which last until the year 4199. */
export const FIELD_EXPIRY_MS_MAX = 2 ** 46 - 1;

/** The memory of this object and its sorted set, and of the hash's row in the key table's `subexpiries`. */
const OVERHEAD_BYTES = 384;

/** The expiry times of those of a hash's fields that have one. */
export class FieldExpiries {
  /** The earliest time. It is cached because every command on the hash reads it. */
  nextMs: number | undefined;
  /** Holds null for a field that had no expiry time. */
  private originals: Originals<string, number | null> | undefined;

  constructor(private times = new SortedSet()) {
    this.findNext();
  }

  get bytes(): number {
    return OVERHEAD_BYTES + this.times.bytes;
  }

  clone(): FieldExpiries {
    return new FieldExpiries(this.times.clone());
  }

  get(field: string): number | undefined {
    return this.times.scoreOf(field);
  }

  hasPassed(field: string, nowMs: number): boolean {
    return (this.get(field) ?? Infinity) < nowMs;
  }

  countBefore(nowMs: number): number {
    return this.times.countWhile((_, atMs) => atMs < nowMs, false);
  }

  /** The `count` fields that expire first. */
  earliest(count: number): string[] {
    return this.times.slice(0, count).map(({ member }) => member);
  }

  freeze(freeze: Freeze): Pick<FieldExpiries, "get"> {
    const originals = freeze.add((field: string) => this.get(field) ?? null, new Dict());
    this.originals = originals;
    const get = (field: string) => {
      const atMs = originals.get(field);
      return atMs === null ? undefined : (atMs ?? this.get(field));
    };
    return { get };
  }

  /** Sets or, given undefined, clears a field's time. Returns a function that undoes the change. */
  set(field: string, atMs: number | undefined): () => void {
    this.originals?.keep(field);
    const undo = this.change(field, atMs);
    this.findNext();
    return () => {
      undo();
      this.findNext();
    };
  }

  private change(field: string, atMs: number | undefined): () => void {
    const { times } = this;
    const { packedText, isCompact } = times;
    const previousMs = times.scoreOf(field);
    if (previousMs !== undefined && atMs !== undefined) {
      times.move(field, previousMs, atMs);
      return () => this.times.move(field, atMs, previousMs);
    }
    if (previousMs !== undefined) {
      const position = times.remove(field, previousMs);
      return () => this.times.restoreAt(position, field, previousMs);
    }
    if (atMs === undefined) return () => {};
    times.add(field, atMs);
    return packedText !== undefined && times.packedText === undefined
      ? this.repacker(packedText)
      : this.remover(field, atMs, isCompact);
  }

  // These closures are made in separate methods, so that the second does not keep the packed text alive.

  private repacker(packedText: string): () => void {
    return () => {
      this.times = new SortedSet(new PackedList(packedText));
    };
  }

  private remover(field: string, atMs: number, wasCompact: boolean): () => void {
    return () => this.times.takeBack(field, atMs, wasCompact);
  }

  private findNext(): void {
    this.nextMs = this.times.size === 0 ? undefined : this.times.slice(0, 1)[0].score;
  }
}
