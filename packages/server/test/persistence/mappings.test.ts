// The kernel's limit on mappings is only pretended here, so each test counts them once writes are refused.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { BINARY } from "../support/server.js";
import { IS_LINUX, nodeWithin } from "./small-machine.js";
import { start } from "./support.js";

const MAPPINGS_MAX = 1400;
const NODE = nodeWithin({ MAPPINGS_MAX });
const PROGRAM = fileURLToPath(new URL("fixtures/fill-mappings.mjs", import.meta.url));
const ADD = "for i = 1, 1e6 / ARGV[1] do redis.call('rpush', 'list', string.rep('x', ARGV[1]) .. i) end return 1";
/** These may hold (1400 - 1024) pages of 256 KiB, nine tenths full, and writes stop at 70% of that. */
const DATA_MB_MAX = 62;

test.runIf(IS_LINUX).each([
  [1000, DATA_MB_MAX],
  [135_000, DATA_MB_MAX / 2 + 5],
])("the binary refuses %i-byte elements before its mappings run out, whatever its flags say", async (bytes, mbMax) => {
  const server = await start(["--appendonly", "no"], { command: [...NODE, "--max-old-space-size=2000", BINARY] });
  let reply = "";
  for (let mb = 0; mb < mbMax && !reply.startsWith("-"); mb++) reply = await server.send("EVAL", ADD, 0, bytes);
  expect(reply).toMatch(/^-OOM/);
  expect(readFileSync(`/proc/${server.pid}/maps`, "latin1").split("\n").length).toBeLessThan(MAPPINGS_MAX);
});

test.runIf(IS_LINUX)("large values, which need few mappings, may take more room than the heap could", async () => {
  const options = { command: [...NODE, BINARY] };
  const first = await start([], options);
  const fill = "for i = 1, 1200 do redis.call('setrange', i, 99999, 'x') end return 1";
  expect(await first.send("EVAL", fill, 0)).toMatch(/^:1/);
  await first.stop();
  const second = await start([], { ...options, dir: first.dir });
  expect(await second.send("DBSIZE")).toMatch(/^:1200/);
});

test.runIf(IS_LINUX).each(["Engine", "startServer"])("%s refuses writes before its mappings run out", async (host) => {
  const { stdout } = await promisify(execFile)(NODE[0], [...NODE.slice(1), PROGRAM, host, ADD, String(DATA_MB_MAX)]);
  const { refusal, mappings } = JSON.parse(stdout);
  expect(refusal).toMatch(/^OOM/);
  expect(mappings).toBeLessThan(MAPPINGS_MAX);
});
