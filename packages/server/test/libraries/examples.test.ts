import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { temporaryDir } from "../support/server.js";
import { sharedServer } from "./shared-server.js";

const server = sharedServer();

test.each([
  ["flash-sale", "sold 100, turned away 200, left 0"],
  ["transfer", "15 of 20 went through: ann has 0, bo has 150"],
  ["lock", "5 workers counted to 5"],
  ["rate-limiter", "allowed allowed allowed allowed allowed refused refused refused"],
  ["atomic-order", "atomic OFF: shipping to ann, bo, cy; stock -2\natomic ON: shipping to ann; stock 0"],
])("the %s example prints its outcome", async (name, output) => {
  const program = fileURLToPath(new URL(`../../../../examples/${name}.js`, import.meta.url));
  const options = { env: { ...process.env, REDIS_URL: server.url }, timeout: 30_000 };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [program], options);
  expect(stdout + stderr).toBe(`${output}\n`);
});

test("the catalogue of races finds each race, and passes each cure", async () => {
  const folder = fileURLToPath(new URL("../../../../examples/races", import.meta.url));
  // One process for all the files is several times as quick as the runner's one for each.
  const imports = readdirSync(folder).map((file) => `--import=./${file}`);
  const { stdout } = await promisify(execFile)(process.execPath, ["--test-reporter=tap", ...imports, "-e", ""], {
    cwd: folder,
  });
  expect(stdout).toContain("# pass 10\n# fail 0\n");
});

test("the job queue's worker gets the jobs of a producer that has ended", async () => {
  const program = fileURLToPath(new URL("../../../../examples/job-queue.js", import.meta.url));
  const env = { ...process.env, QUEUE_DIR: temporaryDir() };
  const outputOf = async (...args) => (await promisify(execFile)(process.execPath, [program, ...args], { env })).stdout;
  expect(await outputOf("add", "ann", "bo")).toBe("queued 2 jobs\n");
  expect(await outputOf("work")).toBe("welcomed ann\nwelcomed bo\n");
});
