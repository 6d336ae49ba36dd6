// ONELANE_LUA_PROGRAMS=100000 runs it long, and ONELANE_SEED chooses the first seed.
import { expect, test } from "vitest";
import { outcomeOf } from "./support/lua.js";
import { generateProgram } from "./support/programs.js";
import { hasRedis, startRedis } from "./support/redis.js";
import { generateTableProgram } from "./support/table-programs.js";

const count = Number(process.env.ONELANE_LUA_PROGRAMS ?? 400);
const firstSeed = Number(process.env.ONELANE_SEED ?? 1);

test.skipIf(!hasRedis).for([
  { rule: "generated programs give the results that Redis gives", generate: generateProgram },
  { rule: "generated tables have the order and the length that they have in Redis", generate: generateTableProgram },
])("$rule", { timeout: 60_000 + count * 100 }, async ({ generate }, { onTestFinished }) => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  let completed = 0;
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    const program = generate(seed);
    const expected = await redis.outcomeOf(program);
    expect(outcomeOf(program), `seed ${seed}:\n${program}`).toBe(expected);
    if (expected.startsWith("true")) completed++;
  }
  expect(completed).toBeGreaterThan(count * 0.9);
});
