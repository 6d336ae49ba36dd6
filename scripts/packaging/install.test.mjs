// Installs the packed artefacts into empty folders and uses them there. It needs the npm registry and a built checkout.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Redis } from "ioredis";
import { freePort } from "../testing/free-port.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const { version, devDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const pinned = (...names) => names.map((name) => `${name}@${devDependencies[name]}`);
const scratch = mkdtempSync(join(tmpdir(), "onelane-install-"));
after(() => rmSync(scratch, { recursive: true, force: true }));

// What npm and node:test have set for this process must not steer the installs and test runs below.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_TEST_)/.test(name)));
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, env, encoding: "utf8", timeout: 900_000 });
const bin = (dir, name) => join(dir, "node_modules/.bin", name);
const tarball = (name) => join(scratch, `${name}-${version}.tgz`);

run(ROOT, "npm", "pack", "--silent", "--pack-destination", scratch);
run(
  ROOT,
  bin(ROOT, "pnpm"),
  "--filter",
  "@onelane/engine",
  "--filter",
  "@onelane/lua",
  "--filter",
  "@onelane/persist",
  "pack",
  "--pack-destination",
  scratch,
);

function install(...args) {
  const dir = mkdtempSync(join(scratch, "app-"));
  writeFileSync(join(dir, "package.json"), '{ "private": true }');
  cpSync(fileURLToPath(new URL("consumer", import.meta.url)), dir, { recursive: true });
  run(dir, "npm", "install", ...args);
  return dir;
}

function compileAndRun(dir, ...files) {
  const compile = (...flags) =>
    run(dir, bin(ROOT, "tsc"), "--strict", "--target", "es2023", "--types", "node", ...flags, ...files);
  compile("--module", "node16", "--noEmit");
  compile("--module", "preserve", "--moduleResolution", "bundler", "--noEmit");
  compile("--module", "nodenext");
  for (const file of files) run(dir, process.execPath, file.replace(/ts$/, "js"));
}

async function withServer(dir, flags, use) {
  const port = String(await freePort());
  const server = spawn(bin(dir, "onelane"), ["--port", port, ...flags], { cwd: dir, stdio: "inherit" });
  const redis = new Redis(`redis://127.0.0.1:${port}`).on("error", () => {});
  try {
    await use(redis);
  } finally {
    redis.disconnect();
    server.kill("SIGTERM");
  }
  assert.deepEqual(await once(server, "exit"), [0, null]);
}

async function checkBinary(dir) {
  assert.equal(run(dir, bin(dir, "onelane"), "--version"), `Onelane ${version}\n`);
  assert.match(run(dir, bin(dir, "onelane"), "--help"), /--appendfsync/);
  await withServer(dir, [], async (redis) => {
    await redis.multi().set("stock", 10).decr("stock").exec();
    assert.equal(await redis.eval("return redis.call('DECRBY', KEYS[1], ARGV[1])", 1, "stock", 2), 7);
  });
  await withServer(dir, [], async (redis) => assert.equal(await redis.get("stock"), "7"));
}

test("the tarball gives a binary, typed entries, and a server and an engine for Jest and node:test", async () => {
  const dir = install(tarball("onelane"), "jest@30", ...pinned("ioredis", "@types/node"));
  await checkBinary(dir);
  compileAndRun(dir, "types.mts", "types.cts");
  run(dir, bin(dir, "jest"), "--testMatch", "**/embedded.test.cjs");
  run(dir, process.execPath, "--experimental-vm-modules", bin(dir, "jest"), "--testMatch", "**/store.test.mjs");
  run(dir, process.execPath, "--test", "embedded.test.cjs");
});

test("a git URL gives a working binary", () => checkBinary(install(`git+${pathToFileURL(ROOT)}`)));

test("with SQLite unbuilt, a memory-only server starts and a persistent one says why it cannot", async () => {
  const dir = install(tarball("onelane"), "--ignore-scripts");
  await withServer(dir, ["--appendonly", "no", "--save", ""], async (redis) => assert.equal(await redis.incr("n"), 1));
  const { status, stdout } = spawnSync(bin(dir, "onelane"), ["--port", String(await freePort())], {
    cwd: dir,
    timeout: 60_000,
  });
  assert.equal(status, 1);
  assert.match(String(stdout), /better-sqlite3/);
});

test("the engine installs with its Lua alone, and a type-checked program runs on it and ends", () => {
  const dir = install(tarball("onelane-engine"), tarball("onelane-lua"));
  const installed = readdirSync(join(dir, "node_modules")).filter((name) => !name.startsWith("."));
  assert.deepEqual(installed, ["@onelane"]);
  run(dir, "npm", "install", ...pinned("@types/node"));
  compileAndRun(dir, "engine-alone.mts");

  run(dir, "npm", "install", "--ignore-scripts", tarball("onelane-persist"));
  compileAndRun(dir, "engine-with-store.mts");
});
