import { Engine } from "@onelane/engine";
import { expect, onTestFinished, test, vi } from "vitest";
import { attach, memoryStore } from "../src/index.js";

/** A compaction is due at about 10,000 bytes of log, and has just taken a second. */
async function afterSlowCompaction() {
  const clock = { nowMs: 0 };
  const now = vi.spyOn(performance, "now").mockImplementation(() => clock.nowMs);
  onTestFinished(() => now.mockRestore());
  const [engine, store] = [new Engine(), memoryStore()];
  const begun = vi.spyOn(store, "clearDraft");
  const persistence = await attach(engine, store, { compaction: { minBytes: 10_000 } });
  onTestFinished(persistence.close);
  const compacting = persistence.compact();
  clock.nowMs += 1000;
  await compacting;
  begun.mockClear();

  /** Writes this many thousand bytes, and tells whether a compaction has begun. */
  async function compactsAfter(thousands) {
    for (let i = 0; i < thousands; i++) engine.session().call("SET", "k", "x".repeat(950));
    await persistence.flush();
    await new Promise(setImmediate);
    return begun.mock.calls.length > 0;
  }
  return { clock, compactsAfter };
}

test("a compaction that is due waits four times as long as the last one took", async () => {
  const { clock, compactsAfter } = await afterSlowCompaction();
  clock.nowMs += 3999;
  expect(await compactsAfter(20)).toBe(false);
  clock.nowMs += 1;
  expect(await compactsAfter(1)).toBe(true);
});

test("it does not wait once the log is four times as long as is due", async () => {
  const { compactsAfter } = await afterSlowCompaction();
  expect([await compactsAfter(38), await compactsAfter(4)]).toEqual([false, true]);
});
