// Fills a small disk with random work, and restarts the server at random points, at times with no room left at all.
// ONELANE_SEED=n replays one run, as far as the timing of compactions lets the same writes be refused.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFailed, test } from "vitest";
import { Model, type Sizes, seedsFrom, WorkMaker } from "./random-work.js";
import { MAY_MOUNT, smallDisk } from "./small-disk.js";
import { start } from "./support.js";

const SEEDS = seedsFrom(1);
const DISK_MIB = 40;
const SIZES: Sizes = { valueBytesMax: 4e6, unitBytesMax: 4e6, unitCommandsMax: 30_000 };
const RESTARTS = 6;
const STEPS_MAX = 10;

test.runIf(MAY_MOUNT).each(SEEDS)("whatever a small disk has acknowledged loads from it (seed %i)", async (seed) => {
  const story: string[] = [];
  onTestFailed(() => console.error([`ONELANE_SEED=${seed} replays this story:`, ...story].join("\n")));
  const disk = await smallDisk(DISK_MIB);
  const model = new Model();
  const maker = new WorkMaker(seed, SIZES, model);
  const chance = (share: number) => maker.random() < share;

  let server = await start([], disk.place);
  for (let restarts = 0; restarts < RESTARTS; restarts++) {
    for (let left = Math.ceil(maker.random() * STEPS_MAX); left > 0; left--) {
      // A write that finds the disk full may lose its connection.
      const client = await server.connect();
      if (!(await model.settle(client))) break;
      const work = chance(0.25) ? maker.shrinkage() : maker.growth();
      story.push(`${work.name}: ${await model.perform(client, work)}`);
      if (chance(0.15)) story.push(`a compaction: ${await client.send("BGREWRITEAOF")}`);
    }

    const signal = chance(0.5) ? "SIGKILL" : "SIGTERM";
    const fillsBefore = chance(0.25);
    await sleep(50 * maker.random());
    if (fillsBefore) disk.fill();
    expect(await server.stop(signal), server.output()).toBe(signal === "SIGKILL" ? signal : 0);
    const fillsAfter = chance(0.4);
    if (fillsAfter) disk.fill();
    story.push(`${fillsBefore ? "the disk is filled, " : ""}${signal}${fillsAfter ? ", the disk is filled" : ""}`);

    server = await start([], disk.place);
    await model.verify(await server.connect());
    disk.unfill();
    // The store tries again four times a second, unless its own data has filled the disk.
    for (let left = 10; left > 0 && (await server.send("DEL nothing")) !== ":0"; left--) await sleep(50);
  }
  expect(disk.runBinary("check", disk.place.dir)).toMatchObject({ status: 0 });
});
