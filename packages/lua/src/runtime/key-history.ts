// What has happened to a table's keys besides being added. It is a linked list because most histories have one or two
// changes, for which an array costs several times as much.
import { currentRun } from "./budget.js";

/** A key was set to nil, or was set again after that. Keys are named by their position in the table's `entries`. */
export interface KeyChange {
  readonly at: number;
  readonly isRemoval: boolean;
  /** The newest key of the table at the time. */
  readonly lastAt: number;
  readonly earlier: KeyChange | undefined;
  /** The length of the history, up to and including this change. */
  readonly count: number;
  /** The run in which the history began. */
  readonly runId: number;
}

const NO_CHANGES: readonly KeyChange[] = [];
/** A history may always have a change for every other key, and this many more. */
const SLACK = 32;
/**
 * Beyond that, the tables of one run share this many changes, which with their removed keys take about 20 MB. Keeping a
 * layout up to date instead costs what C Lua pays, and a script that never iterates should not have to.
 */
const CHANGES_PER_RUN = 2 ** 17;

const latestRun = { id: 0, changes: 0 };

export function withChange(earlier: KeyChange | undefined, at: number, isRemoval: boolean, lastAt: number): KeyChange {
  latestRun.changes = latestRun.id === currentRun.id ? latestRun.changes + 1 : 1;
  latestRun.id = currentRun.id;
  return { at, isRemoval, lastAt, earlier, count: (earlier?.count ?? 0) + 1, runId: earlier?.runId ?? currentRun.id };
}

/** Whether the layout should take the history's place. */
export const isTooLong = ({ count, runId }: KeyChange, keyCount: number): boolean =>
  count > (keyCount >> 1) + SLACK && (runId !== currentRun.id || latestRun.changes > CHANGES_PER_RUN);

export function oldestFirst(latest: KeyChange | undefined): readonly KeyChange[] {
  if (latest === undefined) return NO_CHANGES;
  const changes: KeyChange[] = [];
  for (let change: KeyChange | undefined = latest; change !== undefined; change = change.earlier) changes.push(change);
  return changes.reverse();
}
