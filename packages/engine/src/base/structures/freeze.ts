// A snapshot writes a large value in slices, while commands go on changing it. So a writer keeps the original of a part
// before it first changes that part. The snapshot reads the original if there is one, and the live part otherwise.

/** Returns a copy of a part as it is now, or undefined if the snapshot will never read that part. */
type Copy<Key, Part> = (key: Key) => Part | undefined;

interface Store<Key, Part> {
  get(key: Key): Part | undefined;
  set(key: Key, part: Part | undefined): void;
}

/** Lasts while a snapshot writes one value. Snapshots take turns, so a value is never in two freezes at once. */
export class Freeze {
  private readonly members: { release(): void }[] = [];

  /** Where there can be more parts than the 2^24 that a `Map` holds, pass a `Dict` as the store. */
  add<Key, Part>(copy: Copy<Key, Part>, store: Store<Key, Part> = new Map()): Originals<Key, Part> {
    const originals = new Originals({ copy, store });
    this.members.push(originals);
    return originals;
  }

  /** Lets go of the originals, so that writers keep no more of them. */
  end(): void {
    for (const originals of this.members) originals.release();
  }
}

/** The parts of one structure that have changed during a freeze, as they were when it began. */
export class Originals<Key, Part> {
  constructor(private state: { readonly copy: Copy<Key, Part>; readonly store: Store<Key, Part> } | undefined) {}

  /** A writer must call this before it changes a part. */
  keep(key: Key): void {
    const { state } = this;
    if (state === undefined || state.store.get(key) !== undefined) return;
    const part = state.copy(key);
    if (part !== undefined) state.store.set(key, part);
  }

  /** Returns undefined if the part has not changed. */
  get(key: Key): Part | undefined {
    return this.state?.store.get(key);
  }

  /** Frees the original of a part that the snapshot has finished with. */
  drop(key: Key): void {
    this.state?.store.set(key, undefined);
  }

  release(): void {
    this.state = undefined;
  }
}

/** Returns a view of the value that later changes do not reach or, if there is no freeze, the value itself. */
export const frozen = <View>(value: NoInfer<View> & { freeze(freeze: Freeze): View }, freeze?: Freeze): View =>
  freeze === undefined ? value : value.freeze(freeze);

/** Freezes a structure that is made of pages. Only the pages that it has now are ever copied. */
export function freezePages<Slot>(livePages: readonly Slot[][], freeze: Freeze) {
  const pages = livePages.slice();
  const indexes = new Map(pages.map((page, index) => [page, index]));
  const originals = freeze.add((page: Slot[]) => {
    const index = indexes.get(page);
    if (index === undefined) return undefined;
    // The copy takes the page's place, since a look-up for every element made snapshots 15% slower.
    pages[index] = page.slice();
    return pages[index];
  });
  return { originals, pages };
}
