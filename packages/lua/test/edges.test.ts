import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { outcomeOf } from "./support/lua.js";
import { hasRedis, startRedis } from "./support/redis.js";

const [, ...sections] = readFileSync(new URL("edges.txt", import.meta.url), "utf8").split(/^== /m);

describe.skipIf(!hasRedis)("beside a real Redis", () => {
  let redis: Awaited<ReturnType<typeof startRedis>>;
  beforeAll(async () => {
    redis = await startRedis();
  }, 60_000);
  afterAll(() => redis.stop());

  for (const section of sections) {
    const [rule, ...lines] = section.trim().split(/\r?\n/);
    test(rule, { timeout: 60_000 }, async () => {
      for (const program of lines.map((line) => line.replaceAll("⏎", "\n"))) {
        expect.soft(outcomeOf(program), program).toBe(await redis.outcomeOf(program));
      }
    });
  }
});
