// Walks a real primary and replica through a random life, and compares both with a model after each step.
// ONELANE_SEED=n replays one run, and adds the servers' logs to a failure; ONELANE_SEEDS=n runs more of them.
import { createHash } from "node:crypto";
import { onTestFailed, test } from "vitest";
import { Pair } from "./pair.js";
import { walk } from "./steps.js";

const { ONELANE_SEED, ONELANE_SEEDS = 2 } = process.env;
const SEEDS = ONELANE_SEED ? [Number(ONELANE_SEED)] : Array.from({ length: Number(ONELANE_SEEDS) }, (_, i) => i + 1);

function newDice(seed) {
  let rolls = 0;
  const random = () => createHash("sha256").update(`${seed} ${rolls++}`).digest().readUInt32LE() / 2 ** 32;
  const below = (limit) => Math.floor(random() * limit);
  return {
    below,
    chance: (share) => random() < share,
    pick: (choices) => choices[below(choices.length)],
    /** Takes pairs of a weight and a choice. */
    weighted(choices) {
      let left = random() * choices.reduce((sum, [weight]) => sum + weight, 0);
      for (const [weight, choice] of choices) {
        left -= weight;
        if (left < 0) return choice;
      }
    },
  };
}

test.each(SEEDS)("a primary and its replica lose only what they may, and invent nothing (seed %i)", async (seed) => {
  const pair = new Pair();
  // A hook, and not a catch, so that a story which hangs is told too.
  onTestFailed(() => {
    const logs = [pair.primary, pair.replica].map(({ name, output }) => `${name}:\n${output.map((o) => o()).join("")}`);
    console.error(
      [`ONELANE_SEED=${seed} replays this story:`, ...pair.story, ...(ONELANE_SEED ? logs : [])].join("\n"),
    );
  });
  await walk(pair, newDice(seed));
});
