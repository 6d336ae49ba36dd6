import { afterEach, test, vi } from "vitest";
import cases from "./cases.cjs";

cases({
  test,
  afterEach,
  timers: { fake: () => vi.useFakeTimers(), advance: vi.advanceTimersByTimeAsync, restore: vi.useRealTimers },
});
