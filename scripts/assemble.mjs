// Gathers the four built packages into dist/, which is what the `onelane` package ships.
// npm packs and keeps a nested node_modules, so the packages find each other without a bundler.
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";

rmSync("dist", { recursive: true, force: true });
for (const name of readdirSync("packages")) {
  for (const entry of ["package.json", "dist"]) {
    cpSync(`packages/${name}/${entry}`, `dist/node_modules/@onelane/${name}/${entry}`, {
      recursive: true,
      filter: (path) => !path.endsWith(".tsbuildinfo"),
    });
  }
}
const entries = { server: "server", engine: "engine", persist: "persist", contract: "persist/contract" };
for (const [name, target] of Object.entries(entries)) {
  for (const extension of ["js", "d.ts"]) {
    writeFileSync(`dist/${name}.${extension}`, `export * from "@onelane/${target}";\n`);
  }
}
for (const name of ["server", "engine"]) {
  writeFileSync(`dist/${name}.cjs`, `module.exports = require("@onelane/${name}");\n`);
  writeFileSync(`dist/${name}.d.cts`, `export * from "@onelane/${name}";\n`);
}
writeFileSync("dist/cli.js", '#!/usr/bin/env node\nimport "@onelane/server/cli";\n', { mode: 0o755 });
