import type { InfoFields } from "../monitoring/info.js";
import type { Program } from "./program.js";

/** Something that keeps compiled programs, as the script cache does. */
interface ProgramHolder {
  readonly bytes: number;
  programs(): Iterable<Program>;
}

const micros = (ms: number) => Math.round(ms * 1000);

const countsOf = (program: Program) => ({
  calls: program.calls,
  failed_calls: program.failedCalls,
  rolled_back_calls: program.rolledBackCalls,
  usec: micros(program.totalMs),
  usec_per_call: ((program.totalMs * 1000) / program.calls).toFixed(2),
  max_usec: micros(program.longestMs),
});

/** What INFO says of all Lua programs, whoever keeps them. */
export class ProgramReport {
  private readonly holders: ProgramHolder[] = [];

  get bytes(): number {
    return this.holders.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  include(holder: ProgramHolder): void {
    this.holders.push(holder);
  }

  /** The programs that have taken the most time come first. */
  fields(): InfoFields {
    const called = this.programs().filter(({ calls }) => calls > 0);
    called.sort((a, b) => b.totalMs - a.totalMs);
    return Object.fromEntries(called.map((program) => [`${program.kind}_${program.name}`, countsOf(program)]));
  }

  resetCounts(): void {
    for (const program of this.programs()) program.resetCounts();
  }

  private programs(): Program[] {
    return this.holders.flatMap((holder) => [...holder.programs()]);
  }
}
