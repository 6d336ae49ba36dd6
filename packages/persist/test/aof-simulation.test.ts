// Each row of the durability table, for a real engine and its log on a store with an AOF in front of it. The machine
// tears writes, fails writes and syncs, dies between any two steps, and keeps any subset of the pages that were not synced.
import { deflateRawSync } from "node:zlib";
import { CORE } from "@onelane/engine/border";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { AofStore } from "../src/aof/store.js";
import { DurableLog, Gauges, StoreOwner } from "../src/internal.js";
import { Ledger } from "./support/ledger.js";
import { Machine } from "./support/machine.js";
import { generator, SEEDS } from "./support/seeds.js";

const POLICIES = ["always", "everysec", "no", "async"];
const WEATHERS = [
  { stallMs: 0, failurePercent: 0 },
  { stallMs: 20, failurePercent: 0 },
  { stallMs: 20, failurePercent: 15 },
  { stallMs: 6000, failurePercent: 3 },
  { stallMs: 2, failurePercent: 100 },
];
const [CALM, USUAL] = WEATHERS;
/** So small that each is reused many times, and that some batches do not fit. */
const SEGMENT_BYTES = 700;

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date", "performance"] }));
afterEach(() => void vi.useRealTimers());

/** Lets time pass until the work has ended, well or not. */
async function outcomeOf(work) {
  let hasEnded = false;
  const ending = Promise.allSettled([work]).finally(() => {
    hasEnded = true;
  });
  while (!hasEnded) await vi.advanceTimersByTimeAsync(50);
  return (await ending)[0];
}

/** A log that tells `release` whatever a server's reply gate would be told. */
function logOn(machine, core, moveGate) {
  const { disk, store } = machine.open();
  const openStore = async () =>
    new AofStore(store, { disk, path: "aof", file: disk.read(), role: "owner", segmentBytes: SEGMENT_BYTES });
  function connect({ takeChunks, tell }) {
    const gauges = new Gauges();
    const release = (position) => moveGate(gauges.toFeedPosition(position));
    const thread = {
      openStore,
      pack: deflateRawSync,
      fetchChunks: async () => takeChunks(),
      tell,
      progressed: release,
    };
    const owner = new StoreOwner(thread, gauges);
    return {
      gauges,
      release,
      call: async (name, ...args) => owner[name](...args),
      close: () => owner.close(),
      send(batch, timeMs, isUrgent) {
        owner.accept(batch, timeMs, isUrgent);
        if (isUrgent) owner.commit();
      },
    };
  }
  return new DurableLog(core, { connect, disk, report() {} });
}

/**
 * One life of a server. `past` holds the states that the data went through in the life before, and the first that had
 * to outlive its end. Returns the same for this one.
 */
async function live(machine, random, mode, past, seen) {
  const ledger = new Ledger();
  const core = ledger[CORE];
  const setPolicy = (policy) => core.settings.set("appendfsync", policy);
  setPolicy(mode === "mixed" ? "everysec" : mode);
  core.settings.set("store-backlog-limit", 2000 * 2 ** random(8));

  const history = [];
  const owed = { crash: 0, power: 0 };
  const owe = (kind, index) => {
    if (!machine.isDead) owed[kind] = Math.max(owed[kind], index);
  };
  const indexAt = (position) => history.findLastIndex((state) => state.position <= position);
  let released = 0;
  const observe = () => {
    const policy = core.settings.values.appendfsync;
    if (!core.journal.holdsReplies) return;
    owe("crash", indexAt(released));
    for (const state of history.slice(0, indexAt(released) + 1)) state.releasedAtMs ??= Date.now();
    // Replies that went out before the policy became "always" keep the promise that they went out under.
    if (policy === "always" && history[indexAt(released)]?.policy === "always") owe("power", indexAt(released));
  };
  const note = (position) =>
    history.push({ entries: ledger.entries.join(), position, policy: core.settings.values.appendfsync });
  const log = logOn(machine, core, (position) => {
    if (core.settings.values.appendfsync !== "async" && !machine.isDead) released = Math.max(released, position);
    observe();
  });

  // Recovery writes too, so it can fail and be cut short like anything else.
  core.beginLoading();
  const store = await log.open(false);
  Object.assign(machine, random(8) === 0 ? WEATHERS[2] : CALM, random(8) === 0 && { stepsLeft: random(12) });
  const recovery = await outcomeOf(log.recover(store, true));
  if (recovery.status === "rejected")
    expect(recovery.reason.message, "no crash passes for damage").toBe("injected fault");
  if (recovery.status === "rejected" || machine.isDead) {
    machine.restart({ power: past.wasPower });
    return past;
  }
  core.serve();
  const index = past.history.findLastIndex(({ entries }) => entries === ledger.entries.join());
  expect(index, "a whole state is recovered, and none before what was owed").toBeGreaterThanOrEqual(past.owed);
  seen.losses += past.history.length - 1 - index;

  note(0);
  const isStormy = random(3) > 0;
  Object.assign(machine, USUAL, { stepsLeft: random(3) === 0 ? random(300) : Infinity });
  for (let steps = random(120); steps > 0 && !machine.isDead; steps--) {
    const action = random(100);
    const last = history.length - 1;
    const entry = () => `${random(1e9)}${random(40) === 0 ? "x".repeat(SEGMENT_BYTES) : ""}`;
    if (action < 55 && core.takesWrites) {
      ledger.add(...Array.from({ length: 1 + random(3) }, entry));
      note(core.journal.position);
    } else if (action < 80) {
      await vi.advanceTimersByTimeAsync(random(2) ? random(30) : random(700));
    } else if (action < 84) {
      log.compaction.begin();
    } else if (action < 85) {
      // A full sync. What follows it makes no sense on top of the data before.
      const staging = core.stage();
      staging.replay(["RPUSH", "l", entry()]);
      core.replaceData(staging, "sync");
      note(core.journal.position + 0.5);
    } else if (action < 87 && !log.session.needsSnapshot) {
      log.session.flush().then(
        () => owe("power", last),
        () => {},
      );
    } else if (action < 95 && isStormy) {
      Object.assign(machine, WEATHERS[random(WEATHERS.length)]);
    } else if (action >= 95 && mode === "mixed") {
      setPolicy(POLICIES[random(POLICIES.length)]);
      log.session.applyPolicy();
    }
    log.poll();
    observe();
    const { written, synced, accepted } = log.session.status();
    owe("crash", indexAt(core.journal.position - accepted + written));
    owe("power", indexAt(core.journal.position - accepted + synced));
  }

  if (mode === "everysec") {
    // In a storm the store may hang for ever, but then replies stop: a few seconds of them are at risk, and no more.
    const lastMs = isStormy
      ? (history.findLast((state) => state.releasedAtMs)?.releasedAtMs ?? 0) - 6500
      : Date.now() - 1200;
    owe(
      "power",
      history.findLastIndex(({ releasedAtMs }) => releasedAtMs < lastMs),
    );
  }
  const ending = ["crash", "crash", "power", "power", "close"][random(5)];
  if (ending === "close") {
    Object.assign(machine, CALM);
    const last = log.session.needsSnapshot ? 0 : history.length - 1;
    await vi.advanceTimersByTimeAsync(13_000);
    if ((await outcomeOf(log.stop())).status === "fulfilled") owe("power", last);
    else expect(machine.isDead, "it recovers by itself").toBe(true);
  }
  ledger.close();
  const wasPower = ending !== "crash";
  machine.restart({ power: wasPower });
  return { history, wasPower, owed: wasPower ? owed.power : Math.max(owed.crash, owed.power) };
}

test.each([...POLICIES, "mixed"])("appendfsync %s keeps its promise", { timeout: 3_600_000 }, async (mode) => {
  const seen = { losses: 0 };
  for (const seed of SEEDS) {
    const random = generator(seed);
    const machine = new Machine(random);
    let past = { history: [{ entries: "" }], owed: 0, wasPower: false };
    for (let life = 0; life < 4; life++) {
      past = await live(machine, random, mode, past, seen).catch((error) => {
        error.message = `seed ${seed}: ${error.message}`;
        throw error;
      });
      vi.clearAllTimers();
    }
  }
  if (SEEDS.length > 1) expect(seen.losses, "the faults did bite").toBeGreaterThan(0);
});
