// The public entry as one CommonJS file. It loads in a third of the time, V8 can fold its constants, and Jest can require it.
import { copyFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

await build({
  bundle: true,
  platform: "node",
  target: "node20",
  entryPoints: [here("../src/index.ts")],
  outfile: here("../dist/index.bundle.cjs"),
  banner: { js: "// Includes fengari's compiler. Its licence is in @onelane/lua, at dist/fengari/LICENSE." },
});
for (const name of ["index.cjs", "index.d.cts"]) copyFileSync(here(name), here(`../dist/${name}`));
