// Fills a server in a small container with random work, and restarts it at random points.
// ONELANE_SEED=n replays one run, as far as the collector's timing lets the same writes be refused.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFailed, test } from "vitest";
import { Model, type Sizes, seedsFrom, WorkMaker } from "./random-work.js";
import { inContainer, peakMib, programMib } from "./small-machine.js";
import { start, untilIdle } from "./support.js";

/** Not every story has a long unit in the log of a full heap when it restarts. This one does. */
const SEEDS = seedsFrom(3);

/** It has a heap of 108 MiB, which takes 68 MiB of data. */
const CONTAINER_MIB = 256;
const SIZES: Sizes = { valueBytesMax: 20e6, unitBytesMax: 24e6, unitCommandsMax: 400_000 };
const RESTARTS = 4;
const STEPS_MAX = 12;
/** Compactions come only when the story asks, so that the log is still there to be replayed. */
const FLAGS = ["--auto-aof-rewrite-percentage", 0];

test.each(SEEDS)("whatever a small heap has acknowledged loads in the same container (seed %i)", async (seed) => {
  const story: string[] = [];
  onTestFailed(() => console.error([`ONELANE_SEED=${seed} replays this story:`, ...story].join("\n")));
  const model = new Model();
  const maker = new WorkMaker(seed, SIZES, model);
  const chance = (share: number) => maker.random() < share;

  let server = await start(FLAGS, inContainer(CONTAINER_MIB));
  let isFull = false;
  let refusals = 0;
  let highestMib = 0;
  for (let restarts = 0; restarts < RESTARTS; restarts++) {
    const client = await server.connect();
    expect(await model.settle(client)).toBe(true);
    for (let left = Math.ceil(maker.random() * STEPS_MAX); left > 0; left--) {
      const work = chance(isFull ? 0.7 : 0.1) ? maker.shrinkage() : maker.growth();
      const outcome = await model.perform(client, work);
      story.push(`${work.name}: ${outcome}`);
      expect(outcome, server.output()).not.toBe("in doubt");
      isFull = outcome === "refused";
      refusals += Number(isFull);
      if (!chance(0.15)) continue;
      story.push("a compaction");
      await server.send("BGREWRITEAOF");
      if (chance(0.7)) await untilIdle(server);
    }

    const signal = chance(0.5) ? "SIGKILL" : "SIGTERM";
    const last = signal === "SIGKILL" && chance(0.5) ? maker.growth() : undefined;
    const outcome = last && model.perform(client, last);
    if (last) await sleep(100 * maker.random());
    await server.stop(signal);
    story.push(last ? `${signal} while ${last.name}: ${await outcome}` : signal);

    server = await start(FLAGS, { ...inContainer(CONTAINER_MIB), dir: server.dir });
    highestMib = Math.max(highestMib, Math.ceil(peakMib(server) - programMib(server)));
    expect(highestMib, "the peak of a start, in MiB").toBeLessThanOrEqual(CONTAINER_MIB);
    await model.verify(await server.connect());
  }
  console.log(`ONELANE_SEED=${seed}: ${refusals} of ${story.length} steps got OOM, and starts took ${highestMib} MiB`);
});
