// An engine that shares its process with a program. Each test has a process of its own, for the heap's size and flags.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Engine } from "@onelane/engine";
import { attach } from "@onelane/persist";
import { describe, expect, test } from "vitest";
import { temporaryDir } from "./support/server.js";

const PROGRAM = fileURLToPath(new URL("fixtures/host-program.mjs", import.meta.url));

async function play(heapMib, ...args) {
  const flag = `--max-old-space-size=${heapMib}`;
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [flag, PROGRAM, ...args]);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test.each([
  ["a cache", { maxmemory: "100mb", "maxmemory-policy": "allkeys-lru" }],
  ["an engine with no limit", {}],
])("%s keeps its keys and takes writes beside a program's large buffers", async (_, settings) => {
  expect(await play(256, "buffers", JSON.stringify(settings))).toEqual({ keys: 20_000, script: 100_000, held: 8 });
});

test("an engine that fills the heap answers OOM, and takes writes again after deleting", async () => {
  expect(await play(256, "fill")).toEqual(["OOM", "OK", 20_000]);
});

test("a program's garbage causes no refusal", async () => {
  expect(await play(256, "garbage")).toEqual([60_000, 60_000, 60_000]);
});

test("a program that has nearly filled the heap gets errors, and is not aborted by the engine's collections", async () => {
  expect(await play(256, "crowded")).toEqual(["OOM", "not enough memory", 212]);
});

test("an engine stops a runaway script, and sets no flag to do so", async () => {
  expect(await play(128, "script")).toEqual(["not enough memory", 20_000, false]);
});

test("a server inside a program sets no flag to collect garbage", async () => {
  expect(await play(128, "server")).toEqual(["OK", false]);
});

test("a store that filled a heap can be attached again on the same heap", async () => {
  const path = join(temporaryDir(), "store.db");
  const keyCount = await play(64, "fillStore", path);
  expect(keyCount).toBeGreaterThan(20_000);
  expect(await play(64, "attach", path)).toBe(keyCount);
});

const repeat = (count, task) => Array.from({ length: count }, (_, i) => task(i));
const PUSH = "for i = 1, ARGV[1] do redis.call('rpush', 'list', string.rep('x', 1000) .. i) end";

describe.each(["log", "snapshot"])("a %s that is larger than the heap", (form) => {
  test.each([
    ["many keys", (session) => repeat(80_000, (i) => session.call("SET", i, String(i).padEnd(1000, "x")))],
    ["one script's writes", (session) => session.call("EVAL", PUSH, 0, 80_000)],
    ["values that live beside the heap", (session) => repeat(20, (i) => session.call("SETRANGE", i, 4e6, "x"))],
    [
      "copies that short commands made",
      (session) => {
        repeat(30, (i) => session.call("SADD", "set", ...repeat(10_000, (j) => `${i}:${j}`)));
        repeat(5, (i) => session.call("COPY", "set", i));
      },
    ],
  ])("is refused by attach as too large, and leaves the heap free, if it holds %s", async (_, fill) => {
    const path = join(temporaryDir(), "store.db");
    const engine = new Engine({ settings: { "lua-time-limit": 0 } });
    const persistence = await attach(engine, path, { compaction: { percentage: 0 }, backlogBytes: 2 ** 30 });
    fill(engine.session());
    if (form === "snapshot") await persistence.compact();
    await persistence.close();
    expect(await play(48, "attach", path)).toEqual(["too-large", 10_000]);
  });
});
