import type { Logger } from "../../base/surroundings.js";
import type { FailEntry } from "./fail-entry.js";

const WARNING_INTERVAL_MS = 60_000;
/** The first failures are the ones that explain a failed test. */
export const REMEMBERED_MAX = 10;

export const countOfWrites = (count: number) => `${count} ${count === 1 ? "write" : "writes"}`;

/** Warns of the transactions and scripts that kept part of their work, and remembers the first few for tests. */
export class HalfwayFailures {
  /** Later failures push an entry out of the failure log, but not out of here. */
  first: FailEntry[] = [];
  /** Hears of each entry that joins `first`, and gets undefined when that is cleared. */
  onChange: ((entry: FailEntry | undefined) => void) | undefined;
  private warnedAtMs = -Infinity;
  private unwarnedCount = 0;

  constructor(private readonly logger: Logger) {}

  add(entry: FailEntry): void {
    this.warn(entry);
    if (this.first.length === REMEMBERED_MAX) return;
    this.first.push(entry);
    this.onChange?.(entry);
  }

  clear(): void {
    this.first = [];
    this.onChange?.(undefined);
  }

  /** The warning holds nothing that a client has written, so it can neither leak data nor forge a line. */
  private warn({ id, time, kind, writes }: FailEntry): void {
    // A clock that is set far back must not silence the warning until it has caught up.
    if (Math.abs(time - this.warnedAtMs) < WARNING_INTERVAL_MS) return void this.unwarnedCount++;
    const others = this.unwarnedCount > 0 ? ` Since the last warning, ${this.unwarnedCount} more failed halfway.` : "";
    this.logger.log(
      "warning",
      `A ${kind} failed halfway and kept ${countOfWrites(writes)}. See entry ${id} of FAILLOG GET.${others} ` +
        "To roll such work back, turn on atomic mode with the setting 'atomic yes' or with CLIENT ATOMIC ON.",
    );
    this.warnedAtMs = time;
    this.unwarnedCount = 0;
  }
}
