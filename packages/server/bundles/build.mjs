// Bundles, made from the same source as the ordinary build.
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

const IMPORT = /^import [^;]*;\n/gm;

/** A thread as one file, because loading its modules one by one is half of the time that a start takes. */
async function bundleThread(folder, banner = "") {
  const { outputFiles } = await build({
    ...FOR_NODE,
    entryPoints: [here(`../src/${folder}/worker.ts`)],
    format: "esm",
    // Persist finds its threads and drivers relative to its own files.
    external: ["@onelane/persist", "piscina"],
    write: false,
  });
  const [{ text }] = outputFiles;
  // Only inside a function does V8 take a variable that is never reassigned for a constant. A script runs a tenth faster.
  const wrapped = `${text.match(IMPORT).join("")}await (async () => {\n${text.replace(IMPORT, "")}})();\n`;
  writeFileSync(here(`../dist/${folder}/worker.bundle.js`), banner + wrapped);
}

await bundleThread("io");
await bundleThread(
  "engine",
  `// Includes fengari's compiler, which needs \`require\`. Its licence is in @onelane/lua, at dist/fengari/LICENSE.
const require = (await import("node:module")).createRequire(import.meta.url);
`,
);
