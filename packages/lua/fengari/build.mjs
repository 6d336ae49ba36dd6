// Bundles fengari's compiler, patched to speak Lua 5.1, into dist/ beside fengari's licence.
import { copyFileSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { applyPatch, parsePatch } from "diff";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const patches = parsePatch(readFileSync(here("lua51.patch"), "utf8"));

function loadPatched({ path }) {
  const patch = patches.find(({ oldFileName }) => oldFileName === basename(path));
  if (!patch) return undefined;
  const contents = applyPatch(readFileSync(path, "utf8"), patch);
  if (contents === false) throw new Error(`lua51.patch does not apply to ${path}`);
  return { contents };
}

await build({
  entryPoints: [here("entry.cjs")],
  outfile: here("../dist/fengari/compiler.cjs"),
  bundle: true,
  minify: true,
  platform: "node",
  define: { "process.env.FENGARICONF": "undefined" },
  banner: { js: "// The compiler of fengari, patched for Lua 5.1. See LICENSE in this folder." },
  plugins: [{ name: "lua51", setup: (bundler) => bundler.onLoad({ filter: /\.js$/ }, loadPatched) }],
});
copyFileSync(createRequire(import.meta.url).resolve("fengari/LICENSE"), here("../dist/fengari/LICENSE"));
