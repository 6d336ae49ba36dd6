import { type Freeze, freezePages, type Originals } from "./freeze.js";

const PAGE_BITS = 11;
const PAGE_SLOTS = 1 << PAGE_BITS;
const PAGE_MASK = PAGE_SLOTS - 1;
const SPARE_SLOTS = 4;
const VACANT = "";

export type End = "left" | "right";

const newPage = (slots: number): string[] => new Array(slots).fill(VACANT);

/**
 * A sequence of strings with constant-time access at both ends and by index. It lives in one short page or in many
 * full ones, so that nothing large is ever copied. A change in the middle shifts the shorter side, which costs no
 * more than the search from one end that found the place.
 */
export class Deque {
  private pages = [newPage(SPARE_SLOTS)];
  /** The slot of the first element, counted across pages. */
  private head = SPARE_SLOTS / 2;
  private count = 0;
  private originals: Originals<string[], string[]> | undefined;

  get size(): number {
    return this.count;
  }

  at(index: number): string {
    const slot = this.head + index;
    return this.pages[slot >> PAGE_BITS][slot & PAGE_MASK];
  }

  setAt(index: number, element: string): void {
    const slot = this.head + index;
    const page = this.pages[slot >> PAGE_BITS];
    this.originals?.keep(page);
    page[slot & PAGE_MASK] = element;
  }

  freeze(freeze: Freeze): Pick<Deque, "size" | "at"> {
    const { head, size } = this;
    const { originals, pages } = freezePages(this.pages, freeze);
    this.originals = originals;
    return { size, at: (index) => pages[(head + index) >> PAGE_BITS][(head + index) & PAGE_MASK] };
  }

  push(end: End, element: string): void {
    if (end === "left" ? this.head === 0 : this.head + this.count === this.capacity) this.makeRoom(end);
    if (end === "left") this.head--;
    this.setAt(end === "left" ? 0 : this.count, element);
    this.count++;
  }

  /** The deque must not be empty. */
  pop(end: End): string {
    const index = end === "left" ? 0 : this.count - 1;
    const element = this.at(index);
    this.setAt(index, VACANT);
    if (end === "left") this.head++;
    this.count--;
    this.releaseRoom();
    return element;
  }

  /** Removes the elements at one or more ascending indexes. */
  removeAt(indexes: readonly number[]): void {
    const { length } = indexes;
    const end = nearerEnd(indexes, this.count);
    for (let step = 1; step <= length; step++) {
      const [start, stop] = runBeside(indexes, end, step, this.count);
      this.shift(start, stop, end === "left" ? step : -step);
    }
    for (let step = 0; step < length; step++) this.pop(end);
  }

  /** The inverse of `removeAt`: afterwards, `element` stands at each of the indexes. */
  insertAt(indexes: readonly number[], element: string): void {
    const { length } = indexes;
    const end = nearerEnd(indexes, this.count + length);
    for (let step = 0; step < length; step++) this.push(end, VACANT);
    for (let step = length; step > 0; step--) {
      const [start, stop] = runBeside(indexes, end, step, this.count);
      const distance = end === "left" ? step : -step;
      this.shift(start + distance, stop + distance, -distance);
    }
    for (const index of indexes) this.setAt(index, element);
  }

  private get capacity(): number {
    return this.pages.length * this.pages[0].length;
  }

  private shift(start: number, stop: number, distance: number): void {
    if (distance < 0) for (let at = start; at < stop; at++) this.setAt(at + distance, this.at(at));
    else for (let at = stop - 1; at >= start; at--) this.setAt(at + distance, this.at(at));
  }

  private makeRoom(end: End): void {
    if (this.capacity < PAGE_SLOTS) {
      this.repack();
    } else if (end === "left") {
      this.pages.unshift(newPage(PAGE_SLOTS));
      this.head += PAGE_SLOTS;
    } else {
      this.pages.push(newPage(PAGE_SLOTS));
    }
  }

  /** One spare page stays at each end, so that a size that hovers at a page's edge allocates nothing. */
  private releaseRoom(): void {
    const { capacity, count } = this;
    if (capacity > 16 * (count + SPARE_SLOTS)) {
      this.repack();
    } else if (this.head >= 2 * PAGE_SLOTS) {
      this.pages.shift();
      this.head -= PAGE_SLOTS;
    } else if (capacity - this.head - count >= 2 * PAGE_SLOTS) {
      this.pages.pop();
    }
  }

  /** Moves the elements, which fill at most half a full page, to the middle of a single page. */
  private repack(): void {
    const wanted = 2 * this.count + SPARE_SLOTS;
    const page = newPage(wanted > PAGE_SLOTS / 2 ? PAGE_SLOTS : wanted);
    const head = (page.length - this.count) >> 1;
    for (let at = 0; at < this.count; at++) page[head + at] = this.at(at);
    this.pages = [page];
    this.head = head;
  }
}

function nearerEnd(indexes: readonly number[], size: number): End {
  return indexes[indexes.length - 1] < size - indexes[0] ? "left" : "right";
}

/** Walking the indexes towards `end`, returns the bounds of the elements between the `step`th index and the next. */
function runBeside(indexes: readonly number[], end: End, step: number, size: number): [number, number] {
  const run = end === "left" ? indexes.length - step : step;
  return [run === 0 ? 0 : indexes[run - 1] + 1, run === indexes.length ? size : indexes[run]];
}
