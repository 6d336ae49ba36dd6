// Bundles the main thread's half of `startServer` as CommonJS, because Jest cannot load an ES module.
// The threads that it starts still run the ordinary build.
import { copyFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

await build({
  entryPoints: [here("../src/index.ts")],
  outfile: here("../dist/index.cjs"),
  bundle: true,
  platform: "node",
  target: "node20",
  define: { "import.meta.url": "__filename" },
});
copyFileSync(here("index.d.cts"), here("../dist/index.d.cts"));
