import assert from "node:assert/strict";
import { explore } from "../../src/testing.js";

/** The tests must not depend on how fast the machine is. */
export const run = (options) => explore({ durationMsMax: Infinity, ...options });

export const failureOf = (options) =>
  run(options).then(
    ({ summary }) => assert.fail(`No failure. ${summary}`),
    (error) => error,
  );

export const sleep = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));

/** The transcript's lines, without the places in the source and the padding. */
export const linesOf = ({ transcript }) =>
  transcript.split("\n").map((line) =>
    line
      .replace(/ +\S+\.ts:\d+$/, "")
      .trim()
      .replace(/ +/g, " "),
  );

export async function buy(redis) {
  if (Number(await redis.get("stock")) > 0) await redis.decr("stock");
}

export const shop = (buyer) => ({
  setup: (redis) => redis.set("stock", 1),
  clients: [buyer, buyer],
  check: async (redis) => assert.equal(await redis.get("stock"), "0"),
});
