import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { temporaryDir } from "./support/server.js";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const PACKAGES = ["engine", "lua", "persist", "server"];
const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
  ...PACKAGES.map((name) => `packages/${name}/README.md`),
];
const INSTALLED = {
  onelane: ".",
  ioredis: "node_modules/ioredis",
  redis: "node_modules/redis",
  "@upstash/redis": "node_modules/@upstash/redis",
  ...Object.fromEntries(PACKAGES.map((name) => [`@onelane/${name}`, `packages/${name}`])),
};

/** `expression; // => value`, where the expression is one line, or a call whose array argument spans several. */
const SHOWN_VALUE = /^(.*\[\n(?: .*\n)*\]\)|.*); \/\/ => (.*)$/gm;

const examples = PAGES.flatMap((page) =>
  Array.from(readFileSync(join(ROOT, page), "utf8").matchAll(/^```js\n(.*?)^```/gms), ([, code], i) => [
    page,
    i + 1,
    code,
  ]),
);

test.each(examples)("%s: example %i runs, and gives the values that it shows", (_page, _number, code) => {
  const dir = temporaryDir();
  for (const scope of ["@onelane", "@upstash"]) mkdirSync(join(dir, "node_modules", scope), { recursive: true });
  for (const [name, path] of Object.entries(INSTALLED)) symlinkSync(join(ROOT, path), join(dir, "node_modules", name));
  const checked = code.replace(SHOWN_VALUE, "shown.deepEqual($1, $2);");
  writeFileSync(join(dir, "example.mjs"), `import shown from "node:assert/strict";\n${checked}`);

  const { status, stderr } = spawnSync(process.execPath, ["example.mjs"], {
    cwd: dir,
    encoding: "utf8",
    timeout: 50_000,
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
});
