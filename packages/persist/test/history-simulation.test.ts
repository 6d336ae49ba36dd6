// Restores a real SQLite store to random moments, and compares each with a model. Meanwhile the store is compacted, its
// data is replaced, its disk fills, its history is damaged, and its process dies, also in the middle of a compaction.
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { attach, checkStore } from "../src/index.js";
import { entriesIn, Ledger, tempDir } from "./support/ledger.js";
import { entriesAt, historyBytes, historyFiles, syncTo } from "./support/past.js";
import { generator, SEEDS } from "./support/seeds.js";

const disk = vi.hoisted(() => ({ freeBytes: 2 ** 40, isFull: false }));

vi.mock("node:fs", async (original) => {
  const real = await original();
  return {
    ...real,
    // A disk that calls itself small gets a small AOF, which is quick to copy and to read.
    statfsSync: () => ({ type: 0, bsize: 1, blocks: 2 ** 20, bavail: disk.freeBytes, bfree: disk.freeBytes }),
    writeFileSync(file, data, options) {
      if (!disk.isFull || typeof file !== "number") return real.writeFileSync(file, data, options);
      real.writeFileSync(file, data.subarray(0, data.length >> 1));
      throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
    },
  };
});

afterEach(() => void vi.useRealTimers());

const ROOMY = { freeBytes: 2 ** 40, isFull: false };
const DISKS = [ROOMY, ROOMY, { ...ROOMY, isFull: true }, { freeBytes: 20 * 2 ** 20, isFull: false }];
const LIVES = 3;
const RESTORES = 4;

/** One life of a process on `dir`. Returns the folder that the next one starts from. */
async function live(dir, { random, states, history, isCalm, seen }) {
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir, { history, onError: (error) => expect.fail(error.message) });
  expect(ledger.entries.join()).toBe(states.at(-1).entries);

  const note = () => {
    states.push({
      timeMs: Date.now(),
      position: persistence.status().accepted,
      entries: ledger.entries.join(),
    });
  };
  const entry = () => (random(8) === 0 ? randomBytes(random(2000)).toString("hex") : String(random(1e9)));
  let compaction: Promise<void> | undefined;
  let wasShort = false;
  /** A crash can lose a full sync that is still being stored, and the writes after it. */
  let safeCount = Infinity;
  for (let steps = 10 + random(40); steps > 0; steps--) {
    vi.setSystemTime(Date.now() + 1 + random(100));
    const action = random(100);
    if (action < 55) {
      ledger.add(...Array.from({ length: 1 + random(3) }, entry));
      note();
    } else if (action < 75) {
      compaction = persistence.compact();
      if (random(2)) await compaction;
    } else if (action < 92 || isCalm) {
      for (let turns = random(20); turns > 0; turns--) await nextTurn();
    } else if (action < 95) {
      await compaction; // As on a replica, a full sync waits for the running snapshot.
      const isPromoted = random(4) === 0;
      syncTo(ledger, entry(), { isPromoted });
      safeCount = states.length;
      note();
      compaction = persistence.compact().then(() => {
        safeCount = Infinity;
      });
      if (isPromoted) await compaction;
    } else {
      Object.assign(disk, DISKS[random(DISKS.length)]);
      wasShort ||= disk.freeBytes < ROOMY.freeBytes;
    }
    expect(historyBytes(dir)).toBeLessThanOrEqual(history.bytes);
  }

  // A copy of the folder is what a crash at this moment would leave.
  const next = random(3) > 0 ? join(tempDir(), "crashed") : dir;
  if (next !== dir) {
    compaction = persistence.compact();
    let hasEnded = false;
    void compaction.then(() => (hasEnded = true));
    const isCopying = () => !hasEnded && historyFiles(dir).some((path) => path.endsWith("draft"));
    for (let turns = random(400); turns > 0 && !(isCopying() && random(3) === 0); turns--) await nextTurn();
    // Or it dies between the copy and the dropping of the old log.
    if (random(2)) for (let turns = random(4); isCopying() || turns-- > 0; ) await nextTurn();
    if (isCopying()) seen.cutCopies++;
    fs.cpSync(dir, next, { recursive: true });
  }
  const owedCount = Math.min(states.length, next === dir ? Infinity : safeCount);
  await compaction;
  await persistence.close();
  const { earliest } = persistence.status();
  Object.assign(disk, ROOMY);
  // Only a check finds damage inside the history, and the status tells of a short disk a second late.
  const { ranges, historyWarning } = await checkStore(dir);
  if (historyWarning === undefined && !wasShort) expect(ranges.at(-1)?.start).toEqual(earliest);

  const stored = (await entriesIn(next)).join();
  const recovered = states.findLastIndex(({ entries }) => entries === stored);
  expect(recovered + 1).toBeGreaterThanOrEqual(owedCount);
  states.length = recovered + 1;
  return next;
}

function damage(dir, random) {
  const files = historyFiles(dir);
  if (files.length === 0) return;
  const path = files[random(files.length)];
  const bytes = fs.readFileSync(path);
  if (bytes.length === 0 || random(3) === 0) return fs.rmSync(path);
  bytes[random(bytes.length)] ^= 1 << random(8);
  fs.writeFileSync(path, random(3) > 0 ? bytes : bytes.subarray(0, random(bytes.length)));
}

/** Any moment that the store says it has must be restored. Any other is refused, or is right all the same. */
async function restoreRandomMoments(dir, { random, states, isCalm, seen }) {
  const { ranges, snapshot, end } = await checkStore(dir);
  const first = states[1];
  if (first === undefined) return;
  seen.gaps += ranges.length - 1;
  if (isCalm) expect(ranges).toEqual([{ start: { position: 0, timeMs: expect.any(Number) }, end: undefined }]);
  for (let left = RESTORES; left > 0; left--) {
    const field = random(2) ? "timeMs" : "position";
    const value = field === "position" ? random(end + 1) : first.timeMs + random(Date.now() - first.timeMs + 1);
    const isPromised = ranges.some(({ start, end }) => value >= start[field] && value <= (end?.[field] ?? Infinity));
    const entries = await entriesAt(dir, { [field]: value }).catch((error) => {
      const isAtGap = field === "position" && ranges.some(({ end }) => end?.position === value);
      if ((isPromised && !isAtGap) || error.code !== "refused") throw error;
      seen.refusals++;
    });
    if (entries === undefined) continue;
    expect(entries.join(), `${field} ${value}`).toBe(states.findLast((state) => state[field] <= value).entries);
    if (value < snapshot[field]) seen.fromHistory++;
  }
}

test("a store restores to any moment that it reports, exactly as it was", { timeout: 3_600_000 }, async () => {
  const seen = { fromHistory: 0, refusals: 0, cutCopies: 0, gaps: 0 };
  // Each seed writes real files, so fewer run by default than in the other simulations.
  for (const seed of process.env.ONELANE_SEEDS ? SEEDS : SEEDS.slice(0, 10)) {
    vi.useFakeTimers({ toFake: ["Date"], now: 1_900_000_000_000 });
    const random = generator(seed);
    // Without faults other than crashes, no moment may be lost.
    const isCalm = seed % 3 === 0;
    const history = isCalm
      ? { seconds: 3600, bytes: 2 ** 20 * (1 + 20 * random(2)) }
      : { seconds: [2, 3600][random(2)], bytes: 8192 << random(7) };
    const run = { random, states: [{ timeMs: 0, position: 0, entries: "" }], history, isCalm, seen };
    try {
      for (let life = 0, dir = tempDir(); life < LIVES; life++) {
        dir = await live(dir, run);
        if (!isCalm && random(4) === 0) damage(dir, random);
        await restoreRandomMoments(dir, run);
      }
    } catch (error) {
      error.message = `seed ${seed}: ${error.message}`;
      throw error;
    }
  }
  if (SEEDS.length > 1) for (const [name, count] of Object.entries(seen)) expect(count, name).toBeGreaterThan(0);
});
