import { randomBytes } from "node:crypto";
import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { CORE } from "@onelane/engine/border";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Copy } from "../src/history/copy.js";
import { HistoryFolder } from "../src/history/folder.js";
import { HistoryKeeper, Hold } from "../src/history/keeper.js";
import { attach, checkStore, copyStore, memoryStore, openStore, readCommands } from "../src/index.js";
import { DurableLog, linkLocally } from "../src/internal.js";
import { entriesIn, Ledger, tempDir } from "./support/ledger.js";
import { entriesAt, historyBytes, historyFiles, historyOf, syncTo } from "./support/past.js";

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: 1000 }));
afterEach(() => void vi.useRealTimers());

const noise = (bytes) => randomBytes(bytes).toString("latin1");

async function open(options = {}, dir = tempDir()) {
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir, options);
  onTestFinished(() => persistence.close());
  /** Adds each entry a second after the last, and compacts half a second later. */
  async function addAndCompact(...entries) {
    for (const entry of entries) {
      ledger.add(entry);
      vi.setSystemTime(Date.now() + 500);
      await persistence.compact();
      vi.setSystemTime(Date.now() + 500);
    }
  }
  return { dir, ledger, persistence, addAndCompact };
}

/** The entries that the log shows, with "gap" where it has one. */
async function logged(dir, options?) {
  const entries = [];
  for await (const { args } of readCommands(dir, { marksGaps: true, ...options })) {
    if (args.length === 0) entries.push("gap");
    if (args[0] === "RPUSH") entries.push(args[2]);
  }
  return entries;
}

test("a store is restored to moments before its compactions, and its log reads across them", async () => {
  const { dir, persistence, addAndCompact } = await open();
  await addAndCompact(..."abcde");
  expect(await entriesAt(dir, { timeMs: 1000 })).toEqual(["a"]);
  expect(await entriesAt(dir, { timeMs: 3999 })).toEqual([..."abc"]);
  expect(await entriesAt(dir, { position: 2 * 52 + 23 })).toEqual([..."ab"]);
  expect(await logged(dir)).toEqual([..."abcde"]);
  expect(await logged(dir, { sinceMs: 2000, untilMs: 4000 })).toEqual([..."bcd"]);
  expect(await logged(dir, { containing: ["d"] })).toEqual(["d"]);
  expect(persistence.status()).toMatchObject({
    earliest: { position: 0, timeMs: 1000 },
    historyBytes: historyBytes(dir),
  });
  const modes = [historyOf(dir), historyFiles(dir)[0]].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600]);
});

test("a search finds text that is split between two records, and a restore cuts between their units", async () => {
  const { dir, ledger, persistence } = await open();
  // The needle starts two bytes before the end of the first record.
  const entry = `${"x".repeat(256 * 1024 - 56)}needle`;
  ledger.add(entry);
  ledger.add("later");
  await persistence.compact();
  expect(await logged(dir, { containing: ["needle"] })).toContain(entry);
  expect(await entriesAt(dir, { position: 256 * 1024 })).toEqual([]);
  expect(await entriesAt(dir, { position: 256 * 1024 + 10 })).toEqual([entry]);
});

test("history that is older than the limit is removed, with no write to prompt that", async () => {
  const { dir, persistence, addAndCompact } = await open({ history: { seconds: 3 } });
  await addAndCompact(..."abcdef");
  expect(persistence.status().earliest.timeMs).toBeGreaterThan(1000);
  expect(await entriesAt(dir, { timeMs: Date.now() - 3000 })).toEqual([..."abcd"]);
  await expect(entriesAt(dir, { timeMs: 2000 })).rejects.toThrow("goes back only to");
  vi.setSystemTime(60_000);
  await expect.poll(() => existsSync(historyOf(dir))).toBe(false);
  expect(persistence.status()).toMatchObject({ earliest: { timeMs: 6500 }, historyBytes: 0 });
});

test("history is compressed, and holds a large snapshot once", async () => {
  const { dir, ledger, persistence, addAndCompact } = await open({ history: { bytes: 500_000 } });
  ledger.add(noise(200_000));
  await addAndCompact(..."abcdefgh".split("").map((letter) => letter.repeat(1_000_000)));
  expect(persistence.status().earliest.position).toBe(0);
  expect(await entriesAt(dir, { timeMs: 7000 })).toHaveLength(8);
});

test("the oldest history goes first when the size is reached", async () => {
  const { dir, ledger, persistence } = await open({ history: { bytes: 100_000 } });
  const session = ledger.session();
  for (let second = 1; second <= 10; second++) {
    vi.setSystemTime(1000 * second);
    session.transaction([
      ["SET", "k", randomBytes(30_000)],
      ["DEL", "k"],
      ["RPUSH", "l", second],
    ]);
    await persistence.compact();
    expect(historyBytes(dir)).toBeLessThanOrEqual(100_000);
  }
  expect(persistence.status().earliest.timeMs).toBe(7000);
  expect(await entriesAt(dir, { timeMs: 8500 })).toHaveLength(8);
});

test("data that is too large for history leaves the store with the reach of its own log", async () => {
  const { dir, persistence, addAndCompact } = await open({ history: { bytes: 15_000 } });
  await addAndCompact("a", noise(20_000), "b");
  expect([existsSync(historyOf(dir)), persistence.status().earliest.timeMs]).toEqual([false, 3500]);
});

test.each([{ seconds: 0 }, { bytes: 0 }])("%j removes history, and keeps none", async (history) => {
  const first = await open();
  await first.addAndCompact("a");
  await first.persistence.close();
  const { dir, addAndCompact } = await open({ history }, first.dir);
  await expect.poll(() => existsSync(historyOf(dir))).toBe(false);
  await addAndCompact("b");
  expect(existsSync(historyOf(dir))).toBe(false);
});

test("a full sync leaves a gap, on both sides of which the store can be restored", async () => {
  const { dir, ledger, persistence, addAndCompact } = await open();
  await addAndCompact("a");
  ledger.add("b");
  vi.setSystemTime(3000);
  syncTo(ledger, "x");
  await persistence.compact();
  expect(await logged(dir)).toEqual(["a", "b", "gap"]);
  await addAndCompact("y");
  expect(await entriesAt(dir, { timeMs: 2999 })).toEqual([..."ab"]);
  expect(await entriesAt(dir, { timeMs: 3000 })).toEqual([..."xy"]);
  await expect(entriesAt(dir, { position: 104 })).rejects.toThrow(
    "Give --time 1970-01-01T00:00:02.999Z for the data before",
  );
  expect(await logged(dir)).toEqual(["a", "b", "gap", "y"]);
  expect(persistence.status().earliest.timeMs).toBe(3000);
});

test("a generation that cannot be copied leaves a gap, and the earlier ones stay", async () => {
  const { dir, addAndCompact } = await open();
  await addAndCompact("a");
  const copying = vi.spyOn(Copy.prototype, "writeWhole").mockRejectedValue(new Error("no luck"));
  await addAndCompact("b", "c");
  copying.mockRestore();
  await addAndCompact("d");
  expect((await logged(dir)).filter((entry, at, all) => entry !== all[at - 1])).toEqual(["a", "gap", "d"]);
  expect(await entriesAt(dir, { timeMs: 1500 })).toEqual(["a"]);
  await expect(entriesAt(dir, { timeMs: 2000 })).rejects.toThrow("Before a gap");
  expect(await entriesAt(dir, { timeMs: 4000 })).toEqual([..."abcd"]);
});

test("a crash that leaves the old log in the store does not make its records come twice", async () => {
  const { dir, ledger, persistence } = await open();
  ledger.add("a");
  vi.setSystemTime(2000);
  const compacting = persistence.compact();
  while (historyFiles(dir).every((path) => path.endsWith("draft"))) await nextTurn();
  const crashed = tempDir();
  cpSync(dir, crashed, { recursive: true });
  await compacting;
  const again = await open({}, crashed);
  again.ledger.add("b");
  expect(again.persistence.status().snapshot.position).toBe(52);
  expect(await entriesAt(crashed, { timeMs: 1500 })).toEqual(["a"]);
});

test("a time that has come twice is refused, and the log picks by time all the same", async () => {
  const { dir, ledger } = await open();
  for (const timeMs of [1000, 9000, 2000]) {
    vi.setSystemTime(timeMs);
    ledger.add(String(timeMs));
  }
  await expect(entriesAt(dir, { timeMs: 3000 })).rejects.toThrow("The clock was set back");
  expect(await entriesAt(dir, { timeMs: 1500 })).toEqual(["1000"]);
  expect(await logged(dir, { untilMs: 3000 })).toEqual(["1000", "2000"]);
  expect(await logged(dir, { sinceMs: 3000 })).toEqual(["9000"]);
});

test("a restored store that takes the original's place shares its past, but not its later history", async () => {
  const original = await open();
  await original.addAndCompact(..."abcd");
  await original.persistence.close();
  const dir = tempDir();
  await copyStore(original.dir, dir, { timeMs: 2000 });
  cpSync(historyOf(original.dir), historyOf(dir), { recursive: true });
  await (await open({}, dir)).addAndCompact(..."xyz");
  expect(await logged(dir)).toEqual([..."abxyz"]);
  expect(await entriesAt(dir, { timeMs: 4000 })).toEqual([..."ab"]);
  expect(await entriesAt(dir, { timeMs: 6000 })).toEqual([..."abxy"]);
});

test("damaged history costs only the moments that need it", async () => {
  const first = await open();
  const { dir } = first;
  await first.addAndCompact(..."abcd");
  await first.persistence.close();
  const path = historyFiles(dir)[1];
  writeFileSync(path, readFileSync(path).fill(0, 4, 12));
  expect((await open({}, dir)).ledger.entries).toEqual([..."abcd"]);
  expect(await checkStore(dir)).toMatchObject({
    ranges: [{ start: { timeMs: 2500 } }],
    historyWarning: expect.stringContaining(path),
  });
  await expect(entriesAt(dir, { timeMs: 2000 })).rejects.toThrow("The store itself is not affected");
  expect(await entriesAt(dir, { timeMs: 3000 })).toEqual([..."abc"]);
  expect(await logged(dir)).toEqual(["a", "gap", "c", "d"]);
  expect(await logged(dir, { untilMs: 2000 })).toEqual(["a", "gap"]);
});

test("history starts again after its folder is removed, and a file in its place fails nothing", async () => {
  const { dir, addAndCompact } = await open();
  await addAndCompact("a");
  rmSync(historyOf(dir), { recursive: true });
  writeFileSync(historyOf(dir), "in the way");
  await addAndCompact("b");
  rmSync(historyOf(dir));
  await addAndCompact("c", "d");
  expect(await logged(dir)).toEqual([..."cd"]);
  expect(await entriesIn(dir)).toEqual([..."abcd"]);
});

test("a backup and a store of another kind have no history", async () => {
  const { dir, addAndCompact } = await open();
  await addAndCompact("a");
  const backup = join(tempDir(), "backup.db");
  await copyStore(dir, backup);
  expect((await checkStore(backup)).ranges).toEqual([{ start: { position: 52, timeMs: 1500 } }]);
  const other = await open({}, memoryStore());
  await other.addAndCompact("a");
  expect(other.persistence.status()).toMatchObject({ earliest: { position: 52, timeMs: 2500 }, historyBytes: 0 });
});

test("a follower reads on across a compaction, until it is aborted", async () => {
  const { dir, ledger, addAndCompact } = await open();
  ledger.add("a");
  const [seen, controller] = [[], new AbortController()];
  const following = (async () => {
    for await (const { args } of readCommands(dir, { follow: true, signal: controller.signal }))
      seen.push(...args.slice(2));
  })();
  await expect.poll(() => seen).toEqual(["a"]);
  await addAndCompact("b");
  ledger.add("c");
  await expect.poll(() => seen).toEqual([..."abc"]);
  controller.abort();
  await expect(following).rejects.toMatchObject({ name: "AbortError" });
});

/** A keeper of a store with one write, which is about to be compacted. */
async function keeperWith({ hold = () => Hold.None, grownBytes = 0 }) {
  const { dir, ledger, persistence } = await open();
  ledger.add("a");
  await persistence.close();
  const store = await openStore(dir, { readOnly: true });
  onTestFinished(() => store.close());
  const { snapshot, end } = store.describe();
  // The log has grown a lot while the snapshot was written, and may grow on with each look at it.
  let grownEnd = 2 ** 30;
  vi.spyOn(store, "describe").mockImplementation(() => {
    grownEnd += grownBytes;
    return { snapshot, end: grownEnd };
  });
  const [folder, report] = [new HistoryFolder(store.name, () => Infinity), vi.fn()];
  const keeper = new HistoryKeeper(store, { folder: () => folder, hold, show() {}, report });
  await keeper.setLimits({ seconds: 60, bytes: 2 ** 20 });
  return { dir, report, keeper, keep: () => keeper.keep({ ...snapshot, position: end, timeMs: 2000 }, false) };
}

test.each([
  [{ hold: () => Hold.Compaction }, "was waiting for the compaction"],
  [{ grownBytes: 65 * 2 ** 20 }, "could not keep up"],
])("history is given up if writers need that: %o", async (circumstances, reason) => {
  const { dir, report, keep } = await keeperWith(circumstances);
  await keep();
  expect(report.mock.calls).toEqual([[expect.stringContaining(reason)]]);
  expect(existsSync(historyOf(dir))).toBe(false);
});

test("history stands still while writers wait for the log, and then goes on", async () => {
  const hold = vi.fn(() => Hold.Log);
  const { dir, keep } = await keeperWith({ hold });
  const keeping = keep();
  await expect.poll(() => hold.mock.calls.length).toBeGreaterThan(2);
  expect(historyBytes(dir)).toBe(0);
  hold.mockReturnValue(Hold.None);
  await keeping;
  expect(historyFiles(dir)).toEqual([expect.stringMatching(/\.history$/)]);
});

test("writers that waited for the log, and then for a compaction, do not wait for history", async () => {
  const ledger = new Ledger();
  const core = ledger[CORE];
  core.settings.set("store-backlog-limit", 1000);
  const store = await openStore(tempDir());
  vi.spyOn(store, "roomBytes").mockReturnValue(100_000);
  const report = vi.fn();
  const log = new DurableLog(core, {
    connect: (events) => linkLocally(events, { openStore: async () => store, isLazy: true, onProgress: log.poll }),
    report,
    holdsWriters: true,
  });
  core.beginLoading();
  await log.recover(await log.open(false), true);
  core.serve();
  onTestFinished(() => log.stop());
  ledger.add("x".repeat(60_000));
  expect(core.takesWrites).toBe(false);
  await log.compaction.run();
  expect(core.takesWrites).toBe(true);
  expect(report).toHaveBeenCalledWith("notice", expect.stringContaining("was waiting for the compaction"));
});

test("closing the store cancels the compaction, which would otherwise drop what history lacks", async () => {
  const { dir, keeper, keep } = await keeperWith({ hold: () => Hold.Log });
  const keeping = keep();
  keeper.close();
  await expect(keeping).rejects.toThrow("cancelled");
  expect(historyFiles(dir)).toEqual([]);
});
