import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { seededRandom } from "../../packages/engine/src/base/structures/random.ts";
import { emptyFolder, MANIFEST, newApp, npmInstall, pinned, run, tarball } from "./apps.mjs";
import { trace, withEsbuild, withWebpack } from "./tools/bundlers.mjs";
import { NEWEST_NODE, RUNTIMES } from "./tools/runtimes.mjs";

const LINGER_MS = 3000;
const app = newApp();
beforeAll(() => npmInstall(app, ["--ignore-scripts", tarball("onelane"), pinned("ioredis")]));

/** The servers that run in a folder, even one that has been removed. */
function serversOf(dir) {
  const isServer = (pid) => {
    try {
      const isThere = readlinkSync(`/proc/${pid}/cwd`).replace(" (deleted)", "") === dir;
      return isThere && !readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("child_process");
    } catch {
      return false;
    }
  };
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && isServer(pid));
}

/** `expect.poll` cannot tell which of several concurrent tests it is in. */
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });
const noServerIsLeft = (dir) => eventually(() => expect(serversOf(dir)).toEqual([]));

/** Starts a caller as the leader of a process group. `next` gives its next line. */
function call(args, { command = NEWEST_NODE.command, cwd = app, program = "open/caller.mjs" } = {}) {
  const child = spawn(command[0], [...command.slice(1), program, ...args], {
    cwd,
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const exited = once(child, "exit");
  return {
    next: async () => JSON.parse((await lines.next()).value ?? "null"),
    leave: () => child.stdin.end() && exited,
    kill: () => process.kill(-child.pid, "SIGKILL") && exited,
  };
}

async function visit(args, options) {
  const caller = call(args, options);
  const result = await caller.next();
  expect(await caller.leave()).toEqual([0, null]);
  return result;
}

describe("under node:cluster", () => {
  const count = async (...args) => JSON.parse(await run(app, [...NEWEST_NODE.command, "open/cluster.mjs", ...args]));

  test("eight workers count to an exact total while others are killed and started", async () => {
    const dir = emptyFolder();
    const found = await count(dir);
    expect(found.counted).toBeGreaterThan(0);
    expect(found).toMatchObject({ members: found.counted, total: found.counted, errors: 0, urls: 1, servers: 1 });
    await noServerIsLeft(dir);
  });

  test("no acknowledged write is lost when the server is killed under them", async () => {
    const dir = emptyFolder();
    const found = await count(dir, "server");
    expect(found).toMatchObject({ members: found.counted, urls: 1, servers: 4 });
    await noServerIsLeft(dir);
  });
});

test("twenty callers at once, with several spellings of a new folder, get one server", async () => {
  const parent = emptyFolder();
  const [dir, link] = [join(parent, "a/data"), join(emptyFolder(), "link")];
  symlinkSync(parent, link);
  const spellings = [dir, `${dir}/`, join(link, "a/data"), `${parent}/a/./data`];
  const callers = Array.from({ length: 20 }, (_, at) => call([spellings[at % spellings.length], `m${at}`]));
  const results = await Promise.all(callers.map(({ next }) => next()));
  expect(new Set(results.map(({ url }) => url)).size).toBe(1);
  expect(Math.max(...results.map(({ size }) => size))).toBe(20);
  await eventually(() => expect(serversOf(dir)).toHaveLength(1));
  const { password } = new URL(results[0].url);
  const [pid] = serversOf(dir);
  for (const file of [`/proc/${pid}/cmdline`, `/proc/${pid}/environ`, join(dir, "open.log")])
    expect(readFileSync(file, "utf8")).not.toContain(password);
  await Promise.all(callers.map(({ kill }) => kill()));
  await noServerIsLeft(dir);
  expect(await run(app, [...NEWEST_NODE.command, "node_modules/.bin/onelane", "check", dir])).toContain("is sound");
});

test.concurrent.each([1, 2, 3])(
  "opens, closes and kills by seed %i end with one server or none, and all the data",
  async (seed) => {
    const [random, dir] = [seededRandom(seed), emptyFolder()];
    const pick = (items) => items[Math.floor(random() * items.length)];
    const [urls, callers] = [new Set(), []];
    let added = 0;
    async function openSome(count) {
      const fresh = Array.from({ length: count }, (_, at) => call([dir, `m${added + at}`]));
      const killing = random() < 0.3 && sleep(600 * random()).then(killServer);
      for (const caller of fresh) urls.add((await caller.next()).url);
      await killing;
      added += count;
      callers.push(...fresh);
    }
    function killServer() {
      const [pid] = serversOf(dir);
      try {
        if (pid !== undefined) process.kill(pid, "SIGKILL");
      } catch (error) {
        expect(error.code).toBe("ESRCH"); // It has just ended by itself.
      }
    }
    const moves = [
      () => openSome(1 + Math.floor(random() * 3)),
      () => callers.pop()?.[pick(["leave", "kill"])](),
      killServer,
      // The next caller arrives just as the server decides to end, or while it is ending.
      async () => {
        await Promise.all(callers.splice(0).map((caller) => caller[pick(["leave", "kill"])]()));
        await sleep(LINGER_MS - 250 + 400 * random());
        await openSome(2);
      },
    ];
    for (let round = 0; round < 14; round++) await pick(moves)();
    await openSome(1);
    expect([...urls]).toEqual([expect.stringMatching(/^redis:/)]);
    await eventually(() => expect(serversOf(dir)).toHaveLength(1));
    await Promise.all(callers.map(({ kill }) => kill()));
    await noServerIsLeft(dir);
    expect((await visit([dir, "m0"])).size).toBe(added);
    await noServerIsLeft(dir);
  },
);

test("a folder that is removed ends its server, and its handles are told", async () => {
  const dir = emptyFolder();
  const caller = call([dir]);
  await caller.next();
  rmSync(dir, { recursive: true });
  expect(await caller.next()).toEqual({ stopped: "removed" });
  await noServerIsLeft(dir);
  await caller.leave();
});

test("a server that cannot start again is given up, with its own reason", async () => {
  const dir = emptyFolder();
  const caller = call([dir]);
  await caller.next();
  const [pid] = serversOf(dir);
  process.kill(pid, "SIGSTOP");
  for (const name of readdirSync(dir))
    if (/^onelane\.db(-wal)?$/.test(name)) writeFileSync(join(dir, name), "no store ".repeat(999));
  process.kill(pid, "SIGKILL");
  expect(await caller.next()).toEqual({ stopped: "damaged" });
  await noServerIsLeft(dir);
  await caller.leave();
});

test("another release is refused while the server has handles, and replaces one that only lingers", async () => {
  const [dir, other] = [emptyFolder(), emptyFolder()];
  cpSync(app, other, { recursive: true });
  const dist = join(other, "node_modules/onelane/dist");
  for (const file of readdirSync(dist)
    .filter((name) => name.endsWith(".js"))
    .map((name) => join(dist, name)))
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(MANIFEST.version, "99.0.0"));
  const first = call([dir, "first"]);
  const { url } = await first.next();
  expect(await visit([dir], { cwd: other })).toMatchObject({ code: "other-release" });
  await first.leave();
  expect(await visit([dir, "second"], { cwd: other })).toEqual({ url, size: 2 });
  await noServerIsLeft(dir);
});

test("where no process may be started, the error names startServer", async () => {
  const command = [...NEWEST_NODE.command, "--permission", "--allow-fs-read=*", "--allow-fs-write=*"];
  expect(await visit([emptyFolder()], { command })).toEqual({
    code: "cannot-spawn",
    message: expect.stringContaining("startServer"),
  });
});

/** The second caller joins, and is the one that must start the server again. */
async function expectOpenToWork(options) {
  const dir = emptyFolder();
  const [first, second] = [call([dir, "first"], options), call([dir, "second"], options)];
  const [{ url }] = await Promise.all([first.next(), second.next()]);
  await first.kill();
  const [pid] = serversOf(dir);
  process.kill(pid, "SIGKILL");
  await eventually(() => expect(JSON.parse(readFileSync(join(dir, "open.json"), "utf8")).pid).not.toBe(pid));
  expect(await visit([dir, "third"])).toEqual({ url, size: 3 });
  expect(await second.leave()).toEqual([0, null]);
  await noServerIsLeft(dir);
}

test.concurrent.each(RUNTIMES)("it works on $name", ({ command }) => expectOpenToWork({ command }));

test.concurrent.each([
  ["esbuild", withEsbuild],
  ["webpack", withWebpack],
  ["webpack for development, which uses eval", (job) => withWebpack({ ...job, mode: "development", minify: false })],
])("it works when bundled by %s", async (_name, bundle) => {
  const out = emptyFolder();
  expect(await bundle({ app, entry: "open/caller.mjs", out, file: "caller.mjs", minify: true })).toEqual([]);
  cpSync(join(app, "node_modules/better-sqlite3"), join(out, "node_modules/better-sqlite3"), { recursive: true });
  await expectOpenToWork({ cwd: out, program: "caller.mjs" });
});

test("it works from only the files that @vercel/nft traces", async () => {
  const out = emptyFolder();
  await trace({ app, entry: "open/caller.mjs", out });
  await expectOpenToWork({ cwd: out });
});
