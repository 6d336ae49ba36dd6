// A value for each document, by its id. A page exists only while it holds a value, so a rare field costs little.
import type { Account } from "./account.js";

const PAGE_BITS = 7;
const PAGE_LENGTH = 1 << PAGE_BITS;
const PAGE_MASK = PAGE_LENGTH - 1;
const PAGE_BYTES = 8 * PAGE_LENGTH + 128;

/** The pages of a column. All the places that have none share one that is blank. */
abstract class Paged<Page extends { slice(): Page }> {
  protected readonly pages: Page[] = [];
  private readonly valueCounts: number[] = [];

  constructor(
    private readonly account: Account,
    private readonly blank: Page,
  ) {}

  /** Returns the page for a value that is about to be added. */
  protected claim(id: number): Page {
    const { pages, valueCounts } = this;
    const index = id >> PAGE_BITS;
    while (pages.length <= index) {
      pages.push(this.blank);
      valueCounts.push(0);
    }
    if (valueCounts[index]++ === 0) {
      this.account.add(PAGE_BYTES);
      pages[index] = this.blank.slice();
    }
    return pages[index];
  }

  /** Call it once a value has been removed. */
  protected release(id: number): void {
    if (--this.valueCounts[id >> PAGE_BITS] > 0) return;
    this.account.add(-PAGE_BYTES);
    this.pages[id >> PAGE_BITS] = this.blank;
  }
}

const NO_VALUES = new Array(PAGE_LENGTH).fill(undefined);

export class Column<Value> extends Paged<(Value | undefined)[]> {
  constructor(account: Account) {
    super(account, NO_VALUES);
  }

  get(id: number): Value | undefined {
    return id >> PAGE_BITS < this.pages.length ? this.pages[id >> PAGE_BITS][id & PAGE_MASK] : undefined;
  }

  /** The id must have no value. */
  add(id: number, value: Value): void {
    this.claim(id)[id & PAGE_MASK] = value;
  }

  /** Removes a value, and returns it. */
  take(id: number): Value | undefined {
    const value = this.get(id);
    if (value === undefined) return undefined;
    this.pages[id >> PAGE_BITS][id & PAGE_MASK] = undefined;
    this.release(id);
    return value;
  }
}

const NO_NUMBERS = new Float64Array(PAGE_LENGTH).fill(Number.NaN);

/** The same for numbers, of each of which a `Column` would make an object. It gives NaN where it has no value. */
export class NumberColumn extends Paged<Float64Array> {
  constructor(account: Account) {
    super(account, NO_NUMBERS);
  }

  get(id: number): number {
    return id >> PAGE_BITS < this.pages.length ? this.pages[id >> PAGE_BITS][id & PAGE_MASK] : Number.NaN;
  }

  add(id: number, value: number): void {
    this.claim(id)[id & PAGE_MASK] = value;
  }

  take(id: number): number {
    const value = this.get(id);
    if (Number.isNaN(value)) return value;
    this.pages[id >> PAGE_BITS][id & PAGE_MASK] = Number.NaN;
    this.release(id);
    return value;
  }
}
