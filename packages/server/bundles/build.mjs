// Two bundles, made from the same source as the ordinary build.
import { copyFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const FOR_NODE = { bundle: true, platform: "node", target: "node20" };

// The main thread's half as CommonJS, because Jest cannot load an ES module.
await build({
  ...FOR_NODE,
  entryPoints: [here("../src/index.ts")],
  outfile: here("../dist/index.cjs"),
  define: { "import.meta.url": "__filename" },
});
copyFileSync(here("index.d.cts"), here("../dist/index.d.cts"));

// The engine's thread as one file, because loading its modules one by one is half of the time that a start takes.
const { outputFiles } = await build({
  ...FOR_NODE,
  entryPoints: [here("../src/engine/worker.ts")],
  format: "esm",
  // Persist finds its threads and drivers relative to its own files.
  external: ["@onelane/persist", "piscina"],
  write: false,
});

// V8 takes a variable that is never reassigned for a constant only inside a function. That saves a tenth of a script's time.
const IMPORT = /^import [^;]*;\n/gm;
const [{ text }] = outputFiles;
writeFileSync(
  here("../dist/engine/worker.bundle.js"),
  `// Includes fengari's compiler, which needs \`require\`. Its licence is in @onelane/lua, at dist/fengari/LICENSE.
${text.match(IMPORT).join("")}const require = (await import("node:module")).createRequire(import.meta.url);
await (async () => {
${text.replace(IMPORT, "")}})();
`,
);
