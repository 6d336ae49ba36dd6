// What has happened to a table's keys besides being added. It is a linked list because most histories have one or two
// changes, for which an array costs several times as much.

/** A key was set to nil, or was set again after that. Keys are named by their position in the table's `entries`. */
export interface KeyChange {
  readonly at: number;
  readonly isRemoval: boolean;
  /** The newest key of the table at the time. */
  readonly lastAt: number;
  readonly earlier: KeyChange | undefined;
  /** The length of the history, up to and including this change. */
  readonly count: number;
}

const NO_CHANGES: readonly KeyChange[] = [];

export function withChange(earlier: KeyChange | undefined, at: number, isRemoval: boolean, lastAt: number): KeyChange {
  return { at, isRemoval, lastAt, earlier, count: earlier === undefined ? 1 : earlier.count + 1 };
}

export function oldestFirst(latest: KeyChange | undefined): readonly KeyChange[] {
  if (latest === undefined) return NO_CHANGES;
  const changes: KeyChange[] = [];
  for (let change: KeyChange | undefined = latest; change !== undefined; change = change.earlier) changes.push(change);
  return changes.reverse();
}
