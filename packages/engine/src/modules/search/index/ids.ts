// Sets of documents. Queries work on whole sets, since a tight loop over each is far quicker than a call for each id.

/** Ids of documents in ascending order. A set is never changed once it has been made. */
export type Ids = Int32Array;

export const NO_IDS: Ids = new Int32Array(0);

/** The first position from `start` on whose id is at least `id`. It takes time by the logarithm of the distance. */
export function seek(ids: Ids, start: number, id: number): number {
  let low = start;
  let step = 1;
  while (low + step <= ids.length && ids[low + step - 1] < id) {
    low += step;
    step *= 2;
  }
  for (let high = Math.min(low + step - 1, ids.length); low < high; ) {
    const middle = (low + high) >> 1;
    if (ids[middle] < id) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** It is several times quicker than a typed array's own `filter`. */
export function keep(ids: Ids, passes: (id: number, position: number) => boolean): Ids {
  const kept = new Int32Array(ids.length);
  let count = 0;
  for (let at = 0; at < ids.length; at++) if (passes(ids[at], at)) kept[count++] = ids[at];
  return kept.subarray(0, count);
}

/** `some` must be a subset of `ids`. */
export function without(ids: Ids, some: Ids): Ids {
  if (some.length === 0) return ids;
  const rest = new Int32Array(ids.length - some.length);
  for (let at = 0, next = 0; at < ids.length; at++) {
    if (next < some.length && ids[at] === some[next]) next++;
    else rest[at - next] = ids[at];
  }
  return rest;
}

export function intersection(a: Ids, b: Ids): Ids {
  if (a.length > b.length) return intersection(b, a);
  let at = 0;
  return keep(a, (id) => {
    at = seek(b, at, id);
    return at < b.length && b[at] === id;
  });
}

/** Above one id in this many, setting and reading bits is quicker than sorting. */
const SPARSENESS_MAX = 512;

/** Makes a set of ids that come in any order, and perhaps more than once. */
export class IdCollector {
  private readonly list: number[] = [];
  private bits: Int32Array | undefined;
  private count = 0;

  /** Every id is below `limit`. */
  constructor(private readonly limit: number) {}

  add(id: number): void {
    this.count++;
    if (this.bits !== undefined) this.bits[id >> 5] |= 1 << id;
    else if (this.list.push(id) * SPARSENESS_MAX > this.limit) this.switchToBits();
  }

  finish(): Ids {
    const { bits } = this;
    if (bits === undefined) {
      const sorted = Int32Array.from(this.list).sort();
      return keep(sorted, (id, at) => at === 0 || id !== sorted[at - 1]);
    }
    const ids = new Int32Array(Math.min(this.count, this.limit));
    let count = 0;
    for (let word = 0; word < bits.length; word++) {
      for (let rest = bits[word]; rest !== 0; rest &= rest - 1)
        ids[count++] = 32 * word + 31 - Math.clz32(rest & -rest);
    }
    return ids.subarray(0, count);
  }

  private switchToBits(): void {
    this.bits = new Int32Array((this.limit >> 5) + 1);
    for (const id of this.list) this.bits[id >> 5] |= 1 << id;
  }
}

/** Hands out small whole numbers, and reuses those that come back, so that columns indexed by them stay dense. */
export class IdPool {
  /** Every id in use is below this. */
  limit = 0;
  private readonly free: number[] = [];

  take(): number {
    return this.free.pop() ?? this.limit++;
  }

  release(id: number): void {
    this.free.push(id);
  }
}
