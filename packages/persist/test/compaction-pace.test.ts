import { Engine } from "@onelane/engine";
import { expect, onTestFinished, test, vi } from "vitest";
import { attach, memoryStore } from "../src/index.js";

/** A compaction is due at about 10,000 bytes of log, and the last one has just taken a second. */
async function afterSlowCompaction() {
  vi.useFakeTimers({ toFake: ["performance", "setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const [engine, store] = [new Engine(), memoryStore()({ readOnly: false })];
  const begun = vi.spyOn(store, "clearDraft");
  const persistence = await attach(engine, store, { compaction: { minBytes: 10_000 } });
  onTestFinished(persistence.close);
  begun.mockImplementationOnce(() => void vi.advanceTimersByTime(1000));
  await persistence.compact();
  begun.mockClear();

  /** Writes this many thousand bytes, and tells whether a compaction has begun. */
  return async (thousands) => {
    for (let i = 0; i < thousands; i++) engine.session().call("SET", "k", "x".repeat(950));
    await persistence.flush();
    await new Promise(setImmediate);
    return begun.mock.calls.length > 0;
  };
}

test("a compaction that is due waits four times as long as the last one took, and needs no further write", async () => {
  const compactsAfter = await afterSlowCompaction();
  vi.advanceTimersByTime(3999);
  expect(await compactsAfter(20)).toBe(false);
  vi.advanceTimersByTime(1);
  expect(await compactsAfter(0)).toBe(true);
});

test("it does not wait once the log is four times as long as is due", async () => {
  const compactsAfter = await afterSlowCompaction();
  expect([await compactsAfter(38), await compactsAfter(4)]).toEqual([false, true]);
});
