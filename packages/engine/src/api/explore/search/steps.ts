// What the search knows of an order. It knows nothing of Redis: only that steps use resources, and may conflict.

/** The resources that a step has used, such as keys and the clock. The value is true for those that it has changed. */
export type Footprint = Map<string, boolean>;

/** Every step that runs the user's code changes this resource, since we cannot see which variables it uses. */
export const MEMORY = "memory";

/** Something that could happen next. */
export interface Move {
  /** The same in every order that has come this far. Moves of one name happen one after another. */
  readonly name: string;
  readonly actor: string;
  /** 1 if it interrupts a client that could go on, or is a mishap such as a crash. Cheaper orders are tried first. */
  readonly cost: number;
  /** Whether an order can do without it, as it can without a crash or an early timer. */
  readonly isOptional: boolean;
  /** Tells whether the move means the same as in an earlier order, as far as conflicts go. */
  readonly signature: string;
}

/** A move that has been made. */
export interface Step {
  readonly name: string;
  /** All that could have happened in its place, itself included. The first is the default. */
  readonly moves: readonly Move[];
  readonly footprint: Footprint;
  /** The earlier steps without which it could not have happened, by their positions. */
  readonly causes: readonly number[];
  /**
   * How much earlier it could have come. A "timed" step may be impossible at one point and possible at an earlier one,
   * as a timer is while a key would expire before it. A "last" step happens only when nothing else can.
   */
  readonly freedom: "free" | "timed" | "last";
}

/** Picks the next move, given the steps so far. */
export type Chooser = (moves: readonly Move[], steps: readonly Step[]) => Move;

export function conflict(first: Footprint, second: Footprint, sharesMemory: boolean): boolean {
  for (const [resource, isChanged] of first) {
    const other = second.get(resource);
    if (other !== undefined && (isChanged || other) && (sharesMemory || resource !== MEMORY)) return true;
  }
  return false;
}
