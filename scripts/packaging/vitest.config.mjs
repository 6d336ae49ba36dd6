import { reporters } from "../testing/no-skips.mjs";

// These tests install the packed packages into empty folders, and use them there. They need the npm registry, and Linux.
export default {
  test: {
    reporters,
    include: ["*.check.mjs"],
    globalSetup: "pack.mjs",
    maxWorkers: 2,
    // The limits are for hangs. An install on Node 20 compiles SQLite.
    testTimeout: 180_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 60_000, interval: 20 } },
  },
};
