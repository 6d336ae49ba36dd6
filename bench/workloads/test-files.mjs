// What Onelane adds to each file of a test suite: loading it, making a client, and a few commands.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { elapsedMs, inTurns } from "../servers.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FILE_COUNT = 20;

const TEST = `test("counts", async () => {
  const redis = new Redis();
  await redis.set("visits", 1, "EX", 60);
  if ((await redis.incr("visits")) !== 2) throw new Error("The count is wrong");
  redis.disconnect();
});`;

const IDLE_TEST = 'test("needs no Redis", () => {});';

/** Each runs its files one after another, and gives every file modules of its own. */
const RUNNERS = {
  Vitest: {
    extension: "mjs",
    head: 'import { test, vi } from "vitest";',
    load: (mock) => `import Redis from "ioredis";${mock ? `vi.mock("ioredis", () => import("${mock}"));` : ""}`,
    args: (setUp) => [
      join(ROOT, "node_modules/vitest/vitest.mjs"),
      "run",
      "--no-file-parallelism",
      ...setUp.map(() => "--config=register.mjs"),
    ],
  },
  "node:test": {
    extension: "cjs",
    head: 'const { test } = require("node:test");',
    load: (mock = "ioredis") => `const Redis = require("${mock}");`,
    args: (setUp) => [...setUp.flatMap((name) => ["--import", name]), "--test", "--test-concurrency=1"],
  },
};

const REGISTER = ["onelane/register"];
const MOCK = { mock: "ioredis-mock" };

/** Onelane is copied, since a runner would take a link to this repository for source, and transform it. */
function writeSuite({ extension, head, load }, { mock, isIdle }) {
  const dir = mkdtempSync(join(tmpdir(), "onelane-bench-"));
  mkdirSync(join(dir, "node_modules"));
  for (const name of ["dist", "package.json"])
    cpSync(join(ROOT, name), join(dir, "node_modules/onelane", name), { recursive: true });
  for (const name of ["ioredis", "ioredis-mock", "vitest"])
    symlinkSync(realpathSync(join(ROOT, "node_modules", name)), join(dir, "node_modules", name));
  writeFileSync(join(dir, "vitest.config.mjs"), "export default {};");
  writeFileSync(join(dir, "register.mjs"), `export default ${JSON.stringify({ test: { setupFiles: REGISTER } })};`);
  const text = [head, ...(isIdle ? [IDLE_TEST] : [load(mock), TEST])].join("\n");
  for (let i = 0; i < FILE_COUNT; i++) writeFileSync(join(dir, `${i}.test.${extension}`), text);
  return dir;
}

function workload(name, runner, suites) {
  return {
    name,
    unit: "ms",
    isCost: true,
    async measure(rounds) {
      const dirs = suites.map((suite) => writeSuite(runner, suite));
      const msEach = (cwd, at) => async () => {
        const args = runner.args(suites[at].setUp ?? []);
        return (await elapsedMs(() => execFileSync(process.execPath, args, { cwd }))) / FILE_COUNT;
      };
      try {
        return await inTurns(rounds, ...dirs.map(msEach));
      } finally {
        for (const dir of dirs) rmSync(dir, { recursive: true });
      }
    },
  };
}

/** Compares two suites, ours and the peer's, under each runner. */
const underEachRunner = (what, ...suites) =>
  Object.entries(RUNNERS).map(([name, runner]) => workload(`${what} under ${name}`, runner, suites));

export const testFiles = {
  title: "A test file that uses ioredis",
  peer: "ioredis-mock",
  workloads: [
    ...underEachRunner("onelane/register", { setUp: REGISTER }, MOCK),
    ...underEachRunner("onelane/ioredis", { mock: "onelane/ioredis" }, MOCK),
  ],
};

export const idleTestFiles = {
  title: "A test file that uses no Redis",
  subject: "With onelane/register",
  peer: "Without",
  workloads: underEachRunner("A file", { setUp: REGISTER, isIdle: true }, { isIdle: true }),
};
