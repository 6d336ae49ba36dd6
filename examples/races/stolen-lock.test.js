// A lock expires while its owner is releasing it, so the owner deletes the next owner's lock.
import assert from "node:assert/strict";
import { test } from "node:test";
import { explore } from "onelane/testing";

const locks = (release) => ({
  passTime: true,
  setup: (redis) => redis.set("lock", "ann", "PX", 30_000),
  clients: [release, (redis) => redis.set("lock", "bo", "NX")],
  check: async (redis, [, taken]) => taken === null || (await redis.get("lock")) === "bo",
});

test("GET and then DEL can delete another's lock", async () => {
  async function release(redis) {
    if ((await redis.get("lock")) === "ann") await redis.del("lock");
  }
  await assert.rejects(explore(locks(release)), /lock expired between client 1's GET and its DEL/);
});

test("DELEX compares and deletes in one step", async () => {
  const { coverage } = await explore(locks((redis) => redis.call("DELEX", "lock", "IFEQ", "ann")));
  assert.equal(coverage, "all");
});
