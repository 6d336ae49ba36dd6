import type { Gap } from "../report/summary.js";
import type { Line } from "../report/transcript.js";
import { type Footprint, MEMORY } from "../search/steps.js";

export const CLOCK = "clock";

/** Code that has looked at the clock this often without a sleep may be waiting for it in a loop. */
const LOOKS_MAX = 2000;

/** Keeps an order's time, and notes what each of its steps does. */
export class Ledger {
  readonly lines: Line[] = [];
  readonly gaps = new Set<Gap>();
  /** Whether the functions are racing. Steps of the set-up and the check leave no trace. */
  isRacing = false;
  /** The position of the step that is being taken, or -1 outside the race. */
  position = -1;
  /** That of the step that is being taken. It is undefined between steps. */
  footprint: Footprint | undefined;
  /** Rises whenever an actor does something that we can see. */
  activity = 0;
  /** Whether an actor has set a real immediate that has yet to run. */
  hasImmediate = false;
  /** Rises whenever a key changes or a timer fires, after which asking again may bring a new answer. */
  changeCount = 0;

  /** How often the actors have looked at the clock since a step last moved it. */
  lookCount = 0;

  constructor(public nowMs: number) {}

  use(resource: string, isChanged: boolean): void {
    const { footprint } = this;
    if (footprint !== undefined && !footprint.get(resource)) footprint.set(resource, isChanged);
  }

  readClock(): number {
    this.use(CLOCK, false);
    return this.nowMs;
  }

  /** The time for an actor's code. */
  showClock(): number {
    if (++this.lookCount > LOOKS_MAX) {
      this.nowMs++;
      this.use(CLOCK, true);
      this.noteGap("polling");
    }
    return this.readClock();
  }

  /** Between steps, only something that we do not control can have woken an actor. */
  noteActivity(actorName: string): void {
    this.activity++;
    if (this.footprint === undefined) this.noteGap("io");
    this.use(`actor ${actorName}`, true);
    this.use(MEMORY, true);
  }

  noteGap(gap: Gap): void {
    if (this.isRacing) this.gaps.add(gap);
  }

  write(line: Line): Line {
    if (this.isRacing) this.lines.push(line);
    return line;
  }
}
