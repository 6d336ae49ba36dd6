import { expect, onTestFinished, test, vi } from "vitest";
import { Pace } from "../../src/replication/replica/pace.js";

test("a replica lets the event loop turn after milliseconds of work, not after each piece of it", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const pace = new Pace();
  let hasTurned = false;
  let pieces = 0;
  setImmediate(() => {
    hasTurned = true;
  });
  for (; !hasTurned && pieces < 100; pieces++) await pace.run(() => vi.advanceTimersByTime(1));
  expect(pieces).toBe(5);
});
