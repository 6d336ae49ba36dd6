// A value for each document, by its id. Pages are made on demand, so a field that few documents have costs little.
import type { Account } from "./account.js";

const PAGE_BITS = 7;
const PAGE_LENGTH = 1 << PAGE_BITS;
const PAGE_MASK = PAGE_LENGTH - 1;
const PAGE_BYTES = 8 * PAGE_LENGTH + 64;

export class Column<Value> {
  private readonly pages: ((Value | undefined)[] | undefined)[] = [];

  constructor(private readonly account: Account) {}

  get(id: number): Value | undefined {
    const page = id >> PAGE_BITS;
    return page < this.pages.length ? this.pages[page]?.[id & PAGE_MASK] : undefined;
  }

  set(id: number, value: Value): void {
    const { pages } = this;
    while (pages.length <= id >> PAGE_BITS) pages.push(undefined);
    let page = pages[id >> PAGE_BITS];
    if (page === undefined) {
      this.account.add(PAGE_BYTES);
      page = pages[id >> PAGE_BITS] = new Array(PAGE_LENGTH).fill(undefined);
    }
    page[id & PAGE_MASK] = value;
  }

  /** Removes a value, and returns it. */
  take(id: number): Value | undefined {
    const value = this.get(id);
    if (value !== undefined) (this.pages[id >> PAGE_BITS] as undefined[])[id & PAGE_MASK] = undefined;
    return value;
  }
}

const NO_NUMBERS = new Float64Array(PAGE_LENGTH).fill(Number.NaN);

/** Holds NaN where it has no value. In a `Column`, V8 would make an object of each number. */
export class NumberColumn {
  private readonly pages: Float64Array[] = [];

  constructor(private readonly account: Account) {}

  get(id: number): number {
    const page = id >> PAGE_BITS;
    return page < this.pages.length ? this.pages[page][id & PAGE_MASK] : Number.NaN;
  }

  set(id: number, value: number): void {
    const { pages } = this;
    while (pages.length <= id >> PAGE_BITS) pages.push(NO_NUMBERS);
    if (pages[id >> PAGE_BITS] === NO_NUMBERS) {
      this.account.add(PAGE_BYTES + 128);
      pages[id >> PAGE_BITS] = NO_NUMBERS.slice();
    }
    pages[id >> PAGE_BITS][id & PAGE_MASK] = value;
  }
}
