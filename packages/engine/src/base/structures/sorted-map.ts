const FAN_OUT = 64;

type Key = bigint | string;

class Leaf<K, V> {
  constructor(
    readonly keys: K[],
    readonly items: V[],
  ) {}
}

/** Each key but the first is at most its child's least key, and above every key of the children before it. */
class Branch<K, V> {
  constructor(
    readonly keys: K[],
    readonly items: Page<K, V>[],
  ) {}
}

type Page<K, V> = Leaf<K, V> | Branch<K, V>;

/** Returns the last position whose key is at most `key`. If there is none, that is -1 in a leaf and 0 in a branch. */
function floorIn<K extends Key, V>(page: Page<K, V>, key: K): number {
  let low = page instanceof Leaf ? 0 : 1;
  let high = page.keys.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (page.keys[middle] <= key) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export interface ReadonlySortedMap<K, V> {
  readonly size: number;
  readonly first: V | undefined;
  readonly last: V | undefined;
  get(key: K): V | undefined;
  /** The value of the greatest key that is at most `key`. */
  floor(key: K): V | undefined;
  /** The values in order of their keys, from `start` on. The map must not change meanwhile. */
  ascending(start?: K): Iterable<V>;
}

/** A B+ tree that drops empty pages but merges none, which suits keys that come at one end and go at the other. */
export class SortedMap<K extends Key, V> implements ReadonlySortedMap<K, V> {
  size = 0;
  private root: Page<K, V> = new Leaf([], []);

  get first(): V | undefined {
    return edgeOf(this.root, 0);
  }

  get last(): V | undefined {
    return edgeOf(this.root, -1);
  }

  get(key: K): V | undefined {
    let page = this.root;
    while (page instanceof Branch) page = page.items[floorIn(page, key)];
    const at = floorIn(page, key);
    return at >= 0 && page.keys[at] === key ? page.items[at] : undefined;
  }

  floor(key: K): V | undefined {
    let page = this.root;
    let earlier: Page<K, V> | undefined;
    while (page instanceof Branch) {
      const at = floorIn(page, key);
      if (at > 0) earlier = page.items[at - 1];
      page = page.items[at];
    }
    const at = floorIn(page, key);
    return at >= 0 ? page.items[at] : earlier && edgeOf(earlier, -1);
  }

  ascending(start?: K): Iterable<V> {
    return walk(this.root, start);
  }

  /** All the values in order of their keys. It takes a few nanoseconds each. */
  toArray(): V[] {
    const values = new Array<V>(this.size);
    let count = 0;
    function collect(page: Page<K, V>): void {
      if (page instanceof Branch) page.items.forEach(collect);
      else for (const value of page.items) values[count++] = value;
    }
    collect(this.root);
    return values;
  }

  set(key: K, value: V): void {
    const { root } = this;
    const sibling = this.insert(root, key, value, true);
    if (sibling !== undefined) this.root = new Branch([root.keys[0], sibling.keys[0]], [root, sibling]);
  }

  delete(key: K): void {
    this.remove(this.root, key);
    while (this.root instanceof Branch && this.root.items.length === 1) this.root = this.root.items[0];
  }

  /** Returns the page's new right sibling if it had to split. */
  private insert(page: Page<K, V>, key: K, value: V, isRightmost: boolean): Page<K, V> | undefined {
    const at = floorIn(page, key);
    const isAtEnd = isRightmost && at === page.keys.length - 1;
    if (page instanceof Branch) {
      const sibling = this.insert(page.items[at], key, value, isAtEnd);
      if (sibling === undefined) return undefined;
      page.keys.splice(at + 1, 0, sibling.keys[0]);
      page.items.splice(at + 1, 0, sibling);
    } else if (at >= 0 && page.keys[at] === key) {
      page.items[at] = value;
    } else {
      page.keys.splice(at + 1, 0, key);
      page.items.splice(at + 1, 0, value);
      this.size++;
    }
    if (page.keys.length <= FAN_OUT) return undefined;
    // An append splits at the end and not in the middle, so that keys added in rising order leave full pages.
    const cut = isAtEnd ? FAN_OUT : FAN_OUT / 2;
    const keys = page.keys.splice(cut);
    return page instanceof Branch ? new Branch(keys, page.items.splice(cut)) : new Leaf(keys, page.items.splice(cut));
  }

  private remove(page: Page<K, V>, key: K): void {
    const at = floorIn(page, key);
    if (page instanceof Branch) {
      this.remove(page.items[at], key);
      if (page.items[at].keys.length > 0) return;
    } else {
      if (at < 0 || page.keys[at] !== key) return;
      this.size--;
    }
    page.keys.splice(at, 1);
    page.items.splice(at, 1);
  }
}

function edgeOf<K, V>(root: Page<K, V>, side: 0 | -1): V | undefined {
  let page = root;
  while (page instanceof Branch) page = page.items[side === 0 ? 0 : page.items.length - 1];
  return page.items.at(side);
}

function* walk<K extends Key, V>(page: Page<K, V>, start: K | undefined): Generator<V> {
  const from = start === undefined ? 0 : Math.max(floorIn(page, start), 0);
  for (let at = from; at < page.keys.length; at++) {
    if (page instanceof Branch) yield* walk(page.items[at], at === from ? start : undefined);
    else if (start === undefined || page.keys[at] >= start) yield page.items[at];
  }
}
