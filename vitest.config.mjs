import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { Bundler } from "./scripts/build/bundler.mjs";
import { reporters } from "./scripts/testing/no-skips.mjs";

const packages = fileURLToPath(new URL("packages", import.meta.url));
/** A folder in which the packed packages are installed, to be tested in place of the source. */
const installed = process.env.ONELANE_INSTALLED;

export default defineConfig({
  // Tests run the source of every package. Those of the binary run dist/cli.js, so they need `npm run build` first.
  plugins: [new Bundler().embed],
  resolve: {
    alias: [
      {
        find: /^@onelane\/(\w+)$/,
        replacement: installed ? `${installed}/node_modules/@onelane/$1/dist/$1.js` : `${packages}/$1/src/index.ts`,
      },
      { find: "@onelane/engine/border", replacement: `${packages}/engine/src/border/index.ts` },
      { find: "@onelane/engine/kit", replacement: `${packages}/engine/src/border/kit.ts` },
      { find: /^@onelane\/(\w+)\/(\w+)$/, replacement: `${packages}/$1/src/$2.ts` },
    ],
  },
  // Many tests start real processes, so the limits are for hangs, not for slow machines.
  test: { reporters, testTimeout: 60_000, hookTimeout: 60_000, expect: { poll: { timeout: 30_000, interval: 20 } } },
});
