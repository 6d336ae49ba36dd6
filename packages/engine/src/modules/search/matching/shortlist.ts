import type { Budget } from "../budget.js";

const BUFFER_LENGTH_MIN = 16;

/**
 * Keeps the first few of many items by some order. Items gather in a buffer, which is sorted and cut whenever it fills.
 * From then on, most are turned away by one comparison with the last that was kept.
 */
export class Shortlist<Item> {
  private readonly items: Item[] = [];
  /** No item that comes after this one will be kept. */
  last: Item | undefined;

  constructor(
    private readonly length: number,
    private readonly compare: (a: Item, b: Item) => number,
    private readonly budget: Budget,
  ) {}

  /** Returns whether the item is kept for now. Of two that are level, the earlier stays ahead. */
  offer(item: Item): boolean {
    if (this.length === 0 || (this.last !== undefined && this.compare(item, this.last) >= 0)) return false;
    if (this.items.push(item) >= Math.max(2 * this.length, BUFFER_LENGTH_MIN)) this.last = this.finish().at(-1);
    return true;
  }

  finish(): Item[] {
    const { items, budget, compare } = this;
    items.sort((a, b) => {
      budget.spend(4);
      return compare(a, b);
    });
    items.length = Math.min(items.length, this.length);
    return items;
  }
}

/** The first few of the positions below `count`. */
export function firstPositions(
  count: number,
  length: number,
  compare: (a: number, b: number) => number,
  budget: Budget,
) {
  budget.allocate(16 * Math.min(count, 2 * length));
  budget.spend(2 * count);
  const shortlist = new Shortlist(length, compare, budget);
  for (let position = 0; position < count; position++) shortlist.offer(position);
  return shortlist.finish();
}

/**
 * The positions of the lowest few values or, with a `direction` of -1, the highest. NaN comes last, as the cosine
 * distance of a vector of zeros must. Most values are turned away without a call, which is several times quicker.
 */
export function lowestPositions(
  values: Float64Array,
  direction: 1 | -1,
  length: number,
  breakTie: (a: number, b: number) => number,
  budget: Budget,
): number[] {
  budget.allocate(16 * Math.min(values.length, 2 * length));
  budget.spend(values.length);
  const compare = (a: number, b: number) =>
    direction * (values[a] - values[b]) ||
    Number(Number.isNaN(values[a])) - Number(Number.isNaN(values[b])) ||
    breakTie(a, b);
  const shortlist = new Shortlist(length, compare, budget);
  let bound = Infinity;
  for (let position = 0; position < values.length; position++) {
    if (direction * values[position] > bound) continue;
    if (shortlist.offer(position) && shortlist.last !== undefined) bound = direction * values[shortlist.last];
  }
  return shortlist.finish();
}
