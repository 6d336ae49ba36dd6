// A reader caches a row that a writer has just replaced. `step` lets the search order the database too.
import assert from "node:assert/strict";
import { test } from "node:test";
import { explore, step } from "onelane/testing";

const database = {
  row: "",
  read: () => step(() => database.row),
  write: (row) => step(() => Object.assign(database, { row })),
};

async function update(redis) {
  await database.write("new");
  await redis.del("cached");
}

const cache = (read) => ({
  sharesMemory: false,
  setup: () => database.write("old"),
  clients: [read, update],
  check: async (redis) => assert.notEqual(await redis.get("cached"), "old"),
});

test("filling the cache after a miss can store the old row", async () => {
  async function read(redis) {
    if ((await redis.get("cached")) === null) await redis.set("cached", await database.read());
  }
  await assert.rejects(explore(cache(read)), /Client 2 ran DEL on cached between client 1's GET and its SET/);
});

test("a lease, which the writer's DEL takes away, keeps the old row out", async () => {
  async function read(redis) {
    const lease = `lease ${Math.random()}`;
    if (await redis.set("cached", lease, "NX")) await redis.set("cached", await database.read(), "IFEQ", lease);
  }
  const { coverage } = await explore(cache(read));
  assert.equal(coverage, "keys");
});
