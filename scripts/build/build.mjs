// The whole build. tsc checks the source and writes its types, and rolldown bundles it.
// All output is CommonJS: Jest can load nothing else, and `import` and `require` then share one copy of each class.
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { Bundler } from "./bundler.mjs";

const source = (name, file = "index") => `packages/${name}/src/${file}.ts`;
const contract = source("persist", "contract");
const engineEntries = {
  engine: source("engine"),
  ioredis: source("engine", "ioredis"),
  testing: source("engine", "testing"),
};

/** The entries of each package that can be installed. The root's is `onelane`, which holds all the others. */
const PACKAGES = {
  "packages/lua": { lua: source("lua") },
  "packages/engine": engineEntries,
  "packages/persist": { persist: source("persist"), contract },
  "packages/server": { server: source("server") },
  ".": {
    cli: source("server", "cli/main"),
    server: source("server"),
    ...engineEntries,
    persist: source("persist"),
    contract,
  },
};

/** The stand-in's CommonJS export is a class, which `vi.mock` does not take for a module. This gives `import` a real one. */
const IOREDIS_AS_ESM = 'export * from "./ioredis.js";\nexport { Redis as default } from "./ioredis.js";\n';

for (const folder of Object.keys(PACKAGES)) rmSync(`${folder}/dist`, { recursive: true, force: true });
const { status } = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", "--build"], { stdio: "inherit" });
if (status !== 0) process.exit(status ?? 1);
cpSync(
  "packages/engine/dist/types/border/testing/types.d.ts",
  "packages/server/dist/types/embedded/testing-types.d.ts",
);
writeFileSync("packages/engine/dist/types/ioredis.d.mts", IOREDIS_AS_ESM);

for (const [folder, entries] of Object.entries(PACKAGES)) {
  await new Bundler().write(entries, `${folder}/dist`);
  writeFileSync(`${folder}/dist/package.json`, '{ "type": "commonjs" }\n');
  if ("ioredis" in entries) writeFileSync(`${folder}/dist/ioredis.mjs`, IOREDIS_AS_ESM);
}
for (const name of readdirSync("packages")) {
  cpSync(`packages/${name}/dist/types`, `dist/types/${name}`, { recursive: true });
}
chmodSync("dist/cli.js", 0o755);
