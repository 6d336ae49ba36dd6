import type { Journal, JournalMark } from "./journal.js";

interface Savepoint {
  readonly inverses: number;
  readonly effects: number;
  readonly journal: JournalMark;
  readonly changeCount: number;
  readonly writeCount: number;
}

/**
 * Makes work reversible. While a savepoint is open, each mutator leaves its inverse here, and whatever other clients
 * would notice waits here until the outermost savepoint is released. Savepoints nest.
 */
export class UndoLog {
  private depth = 0;
  private inverses: (() => void)[] = [];
  private effects: (() => void)[] = [];

  constructor(
    private readonly journal: Journal,
    private readonly statistics: { changeCount: number; writeCount: number },
  ) {}

  get isActive(): boolean {
    return this.depth > 0;
  }

  /** The number of steps held. */
  get size(): number {
    return this.inverses.length + this.effects.length;
  }

  open(): Savepoint {
    this.depth++;
    return {
      inverses: this.inverses.length,
      effects: this.effects.length,
      journal: this.journal.mark(),
      changeCount: this.statistics.changeCount,
      writeCount: this.statistics.writeCount,
    };
  }

  /** Call it only while `isActive`. Callers check first, so that they build no closure when nothing can roll back. */
  push(inverse: () => void): void {
    this.inverses.push(inverse);
  }

  /** Runs something that cannot be taken back: at once, or when the work around it is certain to stay. */
  whenCommitted(effect: () => void): void {
    if (this.depth === 0) effect();
    else this.effects.push(effect);
  }

  /** Keeps the work of the innermost savepoint. */
  release(): void {
    if (--this.depth > 0) return;
    const { effects } = this;
    this.inverses = [];
    this.effects = [];
    for (const effect of effects) effect();
  }

  /** Undoes the work of the innermost savepoint. Returns how many writes that was. */
  rollBack(savepoint: Savepoint): number {
    const undoneCount = this.statistics.writeCount - savepoint.writeCount;
    while (this.inverses.length > savepoint.inverses) this.inverses.pop()?.();
    this.effects.length = savepoint.effects;
    this.journal.rewind(savepoint.journal);
    this.statistics.changeCount = savepoint.changeCount;
    this.statistics.writeCount = savepoint.writeCount;
    this.depth--;
    return undoneCount;
  }
}
