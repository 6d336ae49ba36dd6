// Each row of the durability table, against a store with no AOF that fails, stalls and loses its unsynced tail at any step.
import { deflateRawSync } from "node:zlib";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Gauges, StoreOwner } from "../src/internal.js";
import { readStore } from "../src/recovery/read.js";
import { recover } from "../src/recovery/recover.js";
import { FakeLedger } from "./support/fake-ledger.js";
import { FaultyDisk } from "./support/faulty-disk.js";
import { generator, SEEDS } from "./support/seeds.js";

const POLICIES = ["always", "everysec", "no", "async"];
const WEATHERS = [
  { stallMs: 0, failurePercent: 0 },
  { stallMs: 20, failurePercent: 0 },
  { stallMs: 20, failurePercent: 15 },
  { stallMs: 3000, failurePercent: 3 },
  { stallMs: 2, failurePercent: 100 },
];
const [CALM, USUAL] = WEATHERS;

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] }));
afterEach(() => void vi.useRealTimers());

async function load(store) {
  const ledger = new FakeLedger();
  await recover(store.name, readStore(store), ledger);
  return ledger;
}

/** One life of a server, from recovery to its end. Checks the next recovery, and returns how many entries it lost. */
async function live(disk, random, firstPolicy, isMixed) {
  const store = disk.open();
  const ledger = await load(store);
  let policy = firstPolicy;
  const units = [{ count: ledger.entries.length, position: 0, timeMs: 0 }];
  // The number of entries that must outlive a process crash, and a power failure.
  const owed = { crash: ledger.entries.length, power: ledger.entries.length };
  const countAt = (position) => units.findLast((unit) => unit.position <= position).count;
  const observe = () => {
    if (policy !== "async") owed.crash = Math.max(owed.crash, countAt(persister.acknowledged));
    if (policy === "always") owed.power = Math.max(owed.power, countAt(persister.acknowledged));
    owed.crash = Math.max(owed.crash, countAt(persister.written));
    owed.power = Math.max(owed.power, countAt(persister.synced));
  };
  let snapshot: ReturnType<FakeLedger["startSnapshot"]> | undefined;
  const fetchChunks = async () => [snapshot.next()].filter(Boolean);
  const thread = { openStore: async () => store, pack: deflateRawSync, fetchChunks, tell() {}, progressed: observe };
  const owner = new StoreOwner(thread, new Gauges());
  await owner.open(false);
  await owner.prepareToWrite(policy);
  const { persister } = owner;
  owner.follow();
  let acceptedCommands = 0;
  ledger.onJournal((batch) => {
    owner.accept(batch, Date.now(), true);
    acceptedCommands += batch.commands;
    units.push({ count: ledger.entries.length, position: persister.accepted, timeMs: Date.now() });
    owner.commit();
    observe();
  });

  const waitForSync = async (count) => {
    const [{ status }] = await Promise.allSettled([persister.flush()]);
    if (status === "fulfilled") owed.power = Math.max(owed.power, count);
  };
  const compact = async () => {
    if (snapshot !== undefined) return;
    snapshot = ledger.startSnapshot();
    await owner.compact(0, null).catch(() => {});
    snapshot = undefined;
  };
  const changePolicy = () => {
    policy = POLICIES[random(POLICIES.length)];
    owner.setPolicy(policy);
  };

  const isStormy = random(3) > 0;
  Object.assign(disk, USUAL);
  for (let steps = random(120); steps > 0; steps--) {
    const action = random(100);
    const count = ledger.entries.length;
    if (action < 55) ledger.add(...Array.from({ length: 1 + random(3) }, (_, i) => `${disk.epoch}.${count + i}`));
    else if (action < 80) await vi.advanceTimersByTimeAsync(random(2) ? random(30) : random(700));
    else if (action < 85) compact();
    else if (action < 86) waitForSync(count);
    else if (action < 95 && isStormy) Object.assign(disk, WEATHERS[random(WEATHERS.length)]);
    else if (action >= 95 && isMixed) changePolicy();
  }

  if (!isStormy && !isMixed) {
    const olderThan = (ms) => units.findLast((unit) => unit.timeMs < Date.now() - ms).count;
    owed.crash = Math.max(owed.crash, olderThan(100));
    if (policy !== "no") owed.power = Math.max(owed.power, olderThan(1200));
  }
  const ending = ["crash", "power", "power", "heal", "close"][random(5)];
  if (ending === "heal" || ending === "close") {
    Object.assign(disk, CALM);
    await vi.advanceTimersByTimeAsync(ending === "heal" || isStormy ? 10_000 : 0);
    const closing = ending === "close" && persister.flush().then(() => owner.close());
    await vi.advanceTimersByTimeAsync(100);
    await closing;
    expect(persister.failure, "it recovers by itself").toBeUndefined();
    expect(persister.written).toBe(persister.accepted);
    if (closing || policy !== "no") owed.power = ledger.entries.length;
  }

  const commandsAtRisk = acceptedCommands - persister.syncedCommands;
  disk.crash({ power: ending !== "crash" });
  Object.assign(disk, CALM);
  const { entries } = await load(disk.open());
  const lost = ledger.entries.length - entries.length;
  expect(entries, "a prefix is recovered").toEqual(ledger.entries.slice(0, entries.length));
  expect(
    units.map((unit) => unit.count),
    "units are whole",
  ).toContain(entries.length);
  expect(entries.length, `after ${ending}`).toBeGreaterThanOrEqual(ending === "crash" ? owed.crash : owed.power);
  expect(lost, "no more is lost than was reported at risk").toBeLessThanOrEqual(commandsAtRisk);
  return lost;
}

test.each([...POLICIES, "mixed"])("appendfsync %s keeps its promise", { timeout: 600_000 }, async (mode) => {
  let lost = 0;
  for (const seed of SEEDS) {
    const random = generator(seed);
    const disk = new FaultyDisk(random);
    for (let life = 0; life < 5; life++) {
      lost += await live(disk, random, mode === "mixed" ? "everysec" : mode, mode === "mixed").catch((error) => {
        error.message = `seed ${seed}: ${error.message}`;
        throw error;
      });
      vi.clearAllTimers();
    }
  }
  if (SEEDS.length > 1) expect(lost, "the faults did bite").toBeGreaterThan(0);
});
