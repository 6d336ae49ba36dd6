// What tests are told of the transactions and scripts that have failed halfway.
import type { FailEntry } from "../../lane/monitoring/fail-entry.js";
import { REMEMBERED_MAX } from "../../lane/monitoring/halfway.js";

export { type FailEntry, isHalfway, type ListedCommand } from "../../lane/monitoring/fail-entry.js";
export { countOfWrites, REMEMBERED_MAX } from "../../lane/monitoring/halfway.js";
export { printable } from "../../lane/scripting/failure-text.js";

/** Where a server from `startServer` keeps a function that returns its entries. The test may use another bundle. */
export const HALFWAY = Symbol.for("onelane.halfway");

export interface Findings {
  /** The failures whose details are known, starting with the oldest. */
  readonly entries: readonly FailEntry[];
  readonly count: number;
  readonly mayBeMore: boolean;
}

/** An engine remembers only its first few failures, and does not count the rest. */
export const findingsOf = (entries: readonly FailEntry[]): Findings => ({
  entries,
  count: entries.length,
  mayBeMore: entries.length >= REMEMBERED_MAX,
});
