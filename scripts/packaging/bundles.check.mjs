import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { emptyFolder, newApp, npmInstall, run, tarball } from "./apps.mjs";
import { APP_OUTPUT } from "./main-job.mjs";
import { trace, withEsbuild, withVite, withWebpack } from "./tools/bundlers.mjs";
import { NEWEST_NODE } from "./tools/runtimes.mjs";

const app = newApp();
const entry = "app.mjs";
const outputOf = (folder, file) => run(folder, [...NEWEST_NODE.command, file]);
beforeAll(() => npmInstall(app, ["--ignore-scripts", tarball("onelane")]));

describe.each([
  ["esbuild", withEsbuild],
  ["webpack", withWebpack],
  ["Vite", withVite],
])("an app bundled by %s", (_name, bundle) => {
  test.each([
    ["app.mjs", false],
    ["app.cjs", false],
    ["app.min.mjs", true],
    ["app.min.cjs", true],
  ])("to %s builds with no warning, and needs only better-sqlite3 beside it", async (file, minify) => {
    const out = emptyFolder();
    expect(await bundle({ app, entry, out, file, minify })).toEqual([]);
    cpSync(join(app, "node_modules/better-sqlite3"), join(out, "node_modules/better-sqlite3"), { recursive: true });
    expect(await outputOf(out, file)).toBe(APP_OUTPUT);
  });
});

test("the package's code is ASCII, which V8 holds in half the memory of other text", () => {
  const dist = join(app, "node_modules/onelane/dist");
  const scripts = readdirSync(dist).filter((name) => name.endsWith(".js"));
  expect(scripts).toContain("cli.js");
  expect(scripts.filter((name) => /[^\p{ASCII}]/u.test(readFileSync(join(dist, name), "utf8")))).toEqual([]);
});

test("a bundle without better-sqlite3 serves from memory, and says what a dir needs", async () => {
  const out = emptyFolder();
  await withEsbuild({ app, entry: "without-sqlite.mjs", out, file: entry });
  expect(await outputOf(out, entry)).toMatch(/^served from memory\n.*npm install.* better-sqlite3/);
});

test("an app runs when Vite leaves Onelane outside its bundle, as it does by default", async () => {
  const out = join(app, "built");
  expect(await withVite({ app, entry, out, file: entry, noExternal: [] })).toEqual([]);
  expect(await outputOf(out, entry)).toBe(APP_OUTPUT);
});

test("an app runs from only the files that @vercel/nft traces", async () => {
  const out = emptyFolder();
  await trace({ app, entry, out });
  expect(await outputOf(out, entry)).toBe(APP_OUTPUT);
});
