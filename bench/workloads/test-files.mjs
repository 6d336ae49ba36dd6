// What a mock of ioredis adds to each file of a test suite: loading it, making a client, and a few commands.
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

/** Each runs its files one after another, and gives every file modules of its own. */
const RUNNERS = {
  Vitest: {
    extension: "mjs",
    head: (mock) =>
      `import Redis from "ioredis";\nimport { test, vi } from "vitest";\nvi.mock("ioredis", () => import("${mock}"));`,
    args: [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", "--no-file-parallelism"],
  },
  "node:test": {
    extension: "cjs",
    head: (mock) => `const { test } = require("node:test");\nconst Redis = require("${mock}");`,
    args: ["--test", "--test-concurrency=1"],
  },
};

/** Onelane is copied, since a runner would take a link to this repository for source, and transform it. */
function writeSuite({ extension, head }, mock) {
  const dir = mkdtempSync(join(tmpdir(), "onelane-bench-"));
  mkdirSync(join(dir, "node_modules"));
  for (const name of ["dist", "package.json"])
    cpSync(join(ROOT, name), join(dir, "node_modules/onelane", name), { recursive: true });
  for (const name of ["ioredis", "ioredis-mock", "vitest"])
    symlinkSync(realpathSync(join(ROOT, "node_modules", name)), join(dir, "node_modules", name));
  for (let i = 0; i < FILE_COUNT; i++) writeFileSync(join(dir, `${i}.test.${extension}`), `${head(mock)}\n${TEST}`);
  return dir;
}

export const testFiles = {
  title: "A test file with ioredis mocked",
  peer: "ioredis-mock",
  workloads: Object.entries(RUNNERS).map(([name, runner]) => ({
    name: `A file under ${name}`,
    unit: "ms",
    isCost: true,
    async measure(rounds) {
      const dirs = ["onelane/ioredis", "ioredis-mock"].map((mock) => writeSuite(runner, mock));
      const msEach = (cwd) => async () =>
        (await elapsedMs(() => execFileSync(process.execPath, runner.args, { cwd }))) / FILE_COUNT;
      try {
        return await inTurns(rounds, ...dirs.map(msEach));
      } finally {
        for (const dir of dirs) rmSync(dir, { recursive: true });
      }
    },
  })),
};
