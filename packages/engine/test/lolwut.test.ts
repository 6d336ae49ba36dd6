import { expect, test } from "vitest";
import { REDIS_VERSION } from "../src/base/version.js";
import { newSession } from "./support/harness.js";

const roadsOf = (reply) => reply.match(/\|[ #>]*\|/g);

test("LOLWUT ends with Redis's version, and no car is lost on the way", () => {
  const reply = newSession().send("LOLWUT");
  expect(reply.endsWith(`Redis ver. ${REDIS_VERSION}\\x0a"`)).toBe(true);
  expect(new Set(roadsOf(reply).map((road) => road.replaceAll(" ", "").length)).size).toBe(1);
});

test.each([
  ["VERSION 5 10 3", 10, 3],
  ["9999999999 9999999999", 200, 100],
  ["-1 0", 1, 1],
  ["IT", 72, 20],
])("LOLWUT %s draws %i columns and %i rows", (args, columns, rows) => {
  const roads = roadsOf(newSession().send(`LOLWUT ${args}`));
  expect([roads[0].length - 2, roads.length]).toEqual([columns, rows]);
});
