import { runs, SEED } from "../../generator/sequences.js";
import { seededRandom } from "../../support/harness.js";
import { times } from "../support.js";

export class Chance {
  constructor(seed) {
    this.random = seededRandom(seed);
  }

  below(limit) {
    return Math.floor(this.random() * limit);
  }

  oneIn(odds) {
    return this.below(odds) === 0;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  /** Calls one of the functions. */
  either(...makers) {
    return this.pick(makers)();
  }

  /** From one item up to `max`. */
  some(max, make) {
    return times(1 + this.below(max), make);
  }
}

/** Runs `play` for as many seeds as ONELANE_RUNS says, and names the one that fails. */
export async function forSeeds(play) {
  for (let seed = SEED; seed < SEED + runs(1).numRuns; seed++) {
    try {
      await play(seed);
    } catch (error) {
      throw Object.assign(error, { message: `ONELANE_SEED=${seed}: ${error.message}` });
    }
  }
}
