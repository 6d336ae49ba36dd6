// Bundles that still work once an app has bundled them again: they read no file of their own, and require no built-in.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync } from "node:zlib";
import { applyPatch, parsePatch } from "diff";
import { build } from "rolldown";
import { assemble } from "./assemble.mjs";
import { actualClients, CLIENT_EXTERNALS, STAND_IN_FOOTERS } from "./stand-ins.mjs";
import { xxhashLicence, xxhashModule } from "./xxhash.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const inRoot = (path) => join(ROOT, path);
const HASH_WASM = inRoot("node_modules/hash-wasm");

const PATCHES = ["packages/lua/fengari/lua51.patch", "packages/server/piscina.patch"].flatMap((path) =>
  parsePatch(readFileSync(inRoot(path), "utf8")),
);

/**
 * These two edits touch too many of fengari's lines for a patch, and speed up its first run. A field that starts
 * as NaN makes V8 allocate each integer that it later holds, and the assertions check only fengari itself.
 */
const forColdStart = (code) => code.replace(/\bNaN\b/g, "0").replace(/^\s*lua_assert\(.*\);/gm, ";");

/** Applies the patches in memory. The installed packages are not changed. */
const patches = {
  name: "patches",
  load(id) {
    const patch = PATCHES.find(({ oldFileName }) => id.endsWith(join("node_modules", oldFileName)));
    const patched = patch && applyPatch(readFileSync(id, "utf8"), patch);
    if (patched === false) throw new Error(`The patch does not apply to ${id}`);
    return patched && id.includes("fengari") ? forColdStart(patched) : patched;
  },
};

/** Of fengari, only the parser and the code generator are bundled. One small file stands in for all else that they use. */
const fengariRuntime = {
  name: "fengari-runtime",
  resolveId: (id, importer = "") =>
    /fengari.src/.test(importer) && !/lparser|lcode|lopcodes|llimits/.test(id)
      ? inRoot("packages/lua/fengari/runtime.cjs")
      : undefined,
};

/** Asks `process` for Node's own modules, since `require` is missing from an app that is bundled to an ES module. */
const builtins = {
  name: "builtins",
  resolveId: (id, _importer, { kind }) => (isBuiltin(id) ? `\0${id}?${kind}` : undefined),
  load(id) {
    const [, name, kind] = /^\0(.*)\?(require-call|import-statement)$/.exec(id) ?? [];
    if (name === undefined) return undefined;
    const module = `process.getBuiltinModule("${name}")`;
    if (kind === "require-call") return `module.exports = ${module};`;
    const members = Object.keys(process.getBuiltinModule(name)).map(
      (key) => `export const ${key} = /* @__PURE__ */ (() => ${module}.${key})();`,
    );
    return [`export default /* @__PURE__ */ ${module};`, ...members].join("\n");
  },
};

/** One character beyond ASCII would double the memory that a bundle's whole source takes, and slow its reading. */
const asciiOnly = {
  name: "ascii-only",
  generateBundle(_options, bundle) {
    const escaped = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
    for (const chunk of Object.values(bundle))
      if (chunk.code) chunk.code = chunk.code.replace(/[\x80-\uffff]/g, escaped);
  },
};

/** The drivers are loaded in a way that file tracers cannot follow, so the entries that need them name them in theirs. */
const FOR_FILE_TRACERS = `function neverCalled() {
  const load = require("node:module").createRequire(__filename);
  try { require("better-sqlite3"); load("better-sqlite3-node20"); load("pg"); } catch {}
}`;

const FOOTERS = { cli: FOR_FILE_TRACERS, server: FOR_FILE_TRACERS, persist: FOR_FILE_TRACERS, ...STAND_IN_FOOTERS };

/**
 * These are given as the text of a CommonJS module, which costs little until it is run.
 * The stemmers are so large that they are compressed too.
 */
const LOADED_WHEN_USED = {
  "#fengari": "packages/lua/fengari/entry.js",
  "#re2js": "node_modules/re2js/build/index.js",
  "#porter2": "node_modules/porter2/dist/index.js",
  "#stemmers": "scripts/build/entries/stemmers.js",
  "#double-metaphone": "node_modules/double-metaphone/index.js",
  "#d3-time-format": "scripts/build/entries/time-formats.js",
};

/** Each of these would become a file of its own, and every file that is loaded adds to the time of a test. */
const SMALL_MODULES =
  /engine.src.(base.(addresses|after-call|allowed-addresses|coded-error|per-realm|version)|api.(socket|hooks.(callers|fake-timers)))/;

const textModule = (value) => ({ code: `export default ${JSON.stringify(value)};`, moduleType: "js" });

export class Bundler {
  /** The source maps of the threads, by file name. */
  #threadMaps = new Map();
  /** The folders of the libraries that have been bundled. */
  #libraries = new Set();

  /** `import thread from "./io-thread.js?thread"` gives that module as the text of one script. The tests use this too. */
  embed = {
    name: "embed",
    enforce: "pre",
    resolveId: (id, importer) => {
      if (id in LOADED_WHEN_USED || id === "#xxhash") return `\0${id.slice(1)}`;
      return id.endsWith("?thread") || id.endsWith(".wat?assembled") ? `\0${join(importer, "..", id)}` : undefined;
    },
    load: async (id) => {
      const library = LOADED_WHEN_USED[id.replace(/^\0/, "#")];
      if (library !== undefined) {
        const { code } = await this.#bundle(inRoot(library), { format: "cjs", minify: true });
        return textModule(id === "\0stemmers" ? brotliCompressSync(code).toString("base64") : code);
      }
      if (id === "\0xxhash") return xxhashModule(HASH_WASM);
      const [, program] = /^\0(.*\.wat)\?assembled$/.exec(id) ?? [];
      if (program !== undefined) return textModule(await assemble(program));
      const [, path] = /^\0(.*)\.js\?thread$/.exec(id) ?? [];
      if (path === undefined) return undefined;
      // Only inside a function does V8 take a variable that is never reassigned for a constant.
      const { code, map } = await this.#bundle(`${path}.ts`, { format: "iife" });
      const name = `${basename(path)}.js`;
      this.#threadMaps.set(`${name}.map`, map);
      return textModule({ name, code });
    },
  };

  async write(entries, dir) {
    await this.#build(entries, true, {
      dir,
      format: "cjs",
      exports: "named",
      chunkFileNames: "shared-[hash].js",
      codeSplitting: { groups: [{ name: "shared", test: SMALL_MODULES }] },
      sourcemap: true,
      postFooter: ({ name, isEntry }) => (isEntry && FOOTERS[name]) || "",
    });
    for (const [name, map] of this.#threadMaps) writeFileSync(join(dir, name), map);
    writeFileSync(join(dir, "LICENSES.txt"), [...this.#libraries].sort().map(licenceOf).join("\n"));
  }

  async #bundle(entry, options) {
    const { output } = await this.#build(entry, false, { ...options, codeSplitting: false, sourcemap: "hidden" });
    return { code: output[0].code, map: output[0].map.toString() };
  }

  async #build(input, write, output) {
    const result = await build({
      input,
      write,
      cwd: ROOT,
      platform: "node",
      tsconfig: inRoot("tsconfig.base.json"),
      // The binary's logger is an ordinary dependency. piscina wants the last only to lower a thread's priority.
      external: ["pino", "pino-pretty", "@napi-rs/nice", ...CLIENT_EXTERNALS],
      resolve: { alias: { "piscina/worker": inRoot("node_modules/piscina/dist/worker.js") } },
      transform: { target: "node20" },
      // A module is left out if nothing of it is used, so that an I/O thread, say, does not load Lua.
      treeshake: { moduleSideEffects: (id) => id.includes("node_modules") },
      plugins: [this.embed, builtins, patches, fengariRuntime, actualClients, asciiOnly],
      output: { topLevelVar: true, strict: true, comments: { jsdoc: false }, ...output },
    });
    for (const id of result.output.flatMap((chunk) => chunk.moduleIds ?? [])) {
      const folder = id === "\0xxhash" ? HASH_WASM : /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0];
      if (folder !== undefined) this.#libraries.add(folder);
    }
    return result;
  }
}

function licenceOf(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const text = readFileSync(join(folder, file), "utf8") + (folder === HASH_WASM ? xxhashLicence(folder) : "");
  return `${folder.split(/node_modules./).at(-1)}, which is part of these bundles:\n\n${text}`;
}
