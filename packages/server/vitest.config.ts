import { defineConfig } from "vitest/config";

// These tests start real processes, so the limits are for hangs, not for slow machines.
export default defineConfig({
  test: { testTimeout: 60_000, hookTimeout: 60_000, expect: { poll: { timeout: 30_000, interval: 20 } } },
});
