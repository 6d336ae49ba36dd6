// The whole build. tsc checks the source and writes its types, and rolldown bundles it.
// All output is CommonJS: Jest can load nothing else, and `import` and `require` then share one copy of each class.
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { Bundler } from "./bundler.mjs";
import { IOREDIS_AS_ESM } from "./stand-ins.mjs";

const source = (name, file = "index") => `packages/${name}/src/${file}.ts`;
const contract = source("persist", "contract");
const engineEntries = {
  engine: source("engine"),
  ioredis: source("engine", "ioredis"),
  redis: source("engine", "redis"),
  register: source("engine", "register"),
  testing: source("engine", "testing"),
};

/** The entries of each package that can be installed, in sets that share code. The root's is `onelane`, which holds all the others. */
const PACKAGES = {
  "packages/lua": [{ lua: source("lua") }],
  "packages/engine": [engineEntries],
  "packages/persist": [{ persist: source("persist"), contract }],
  "packages/server": [{ server: source("server") }],
  // The engine shares no file with the rest. That would cut it into a dozen, and every test file would load them all.
  ".": [
    engineEntries,
    { cli: source("server", "cli/main"), server: source("server"), persist: source("persist"), contract },
  ],
};

for (const folder of Object.keys(PACKAGES)) rmSync(`${folder}/dist`, { recursive: true, force: true });
const { status } = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", "--build"], { stdio: "inherit" });
if (status !== 0) process.exit(status ?? 1);
cpSync(
  "packages/engine/dist/types/border/testing/types.d.ts",
  "packages/server/dist/types/embedded/testing-types.d.ts",
);
writeFileSync("packages/engine/dist/types/ioredis.d.mts", IOREDIS_AS_ESM);

for (const [folder, sets] of Object.entries(PACKAGES)) {
  const bundler = new Bundler();
  for (const entries of sets) await bundler.write(entries, `${folder}/dist`);
  writeFileSync(`${folder}/dist/package.json`, '{ "type": "commonjs" }\n');
  if (sets.includes(engineEntries)) writeFileSync(`${folder}/dist/ioredis.mjs`, IOREDIS_AS_ESM);
}
for (const name of readdirSync("packages")) {
  cpSync(`packages/${name}/dist/types`, `dist/types/${name}`, { recursive: true });
}
chmodSync("dist/cli.js", 0o755);
