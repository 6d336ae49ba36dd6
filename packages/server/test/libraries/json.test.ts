import { createClient } from "redis";
import { Client, EntityId, Repository, Schema } from "redis-om";
import { expect, onTestFinished, test } from "vitest";
import { sharedServer } from "./shared-server.js";

const server = sharedServer();

test.each([2, 3])("node-redis's whole json API works in RESP%i", async (RESP) => {
  const client = await createClient({ url: server.url, RESP }).connect();
  onTestFinished(() => client.destroy());
  const [key, other] = [`bike:${RESP}`, `other:${RESP}`];
  const at = (path) => ({ path });
  const CALLS = {
    set: [
      [key, "$", { name: "é", price: 1.5, isNew: true, sizes: [1, 2], maker: { id: 7 } }, { condition: "NX" }],
      "OK",
    ],
    mSet: [
      [
        [
          { key: other, path: "$", value: { price: 2 } },
          { key, path: "$.stock", value: 1 },
        ],
      ],
      "OK",
    ],
    merge: [[key, "$.maker", { id: null, city: "Ely" }], "OK"],
    get: [[key, at("$.maker")], [{ city: "Ely" }]],
    mGet: [
      [[key, other, "none"], "$.price"],
      [[1.5], [2], null],
    ],
    type: [[key, at("$.price")], ["number"]],
    toggle: [[key, "$.isNew"], [0]],
    numIncrBy: [[key, "$.stock", 2], [3]],
    numMultBy: [[key, "$.price", 3], [4.5]],
    strAppend: [[key, "!", at("$.name")], [3]],
    strLen: [[key, at("$.name")], [3]],
    arrAppend: [[key, "$.sizes", 4, { xl: true }], [4]],
    arrInsert: [[key, "$.sizes", 2, 3], [5]],
    arrIndex: [[key, "$.sizes", 3, { range: { start: 1, stop: 4 } }], [2]],
    arrPop: [[key, at("$.sizes")], [{ xl: true }]],
    arrTrim: [[key, "$.sizes", 1, 2], [2]],
    arrLen: [[key, at("$.sizes")], [2]],
    objKeys: [[key, at("$.maker")], [["city"]]],
    objLen: [[key], 6],
    debugMemory: [[key], expect.any(Number)],
    clear: [[key, at("$.maker")], 1],
    del: [[key, at("$.isNew")], 1],
    forget: [[other], 1],
  };
  for (const [name, [args, reply]] of Object.entries(CALLS))
    expect(await client.json[name](...args), name).toEqual(reply);
  expect(await client.json.get(key)).toEqual({ name: "é!", price: 4.5, sizes: [2, 3], maker: {}, stock: 3 });
  const offered = Object.keys(Object.getPrototypeOf(client.json)).filter((name) => /^[a-z]/.test(name));
  expect(Object.keys(CALLS).sort()).toEqual(offered.sort());
});

test("redis-om saves, fetches and removes an entity", async () => {
  const client = await new Client().open(server.url);
  onTestFinished(() => client.close());
  const fields = {
    title: { type: "string" },
    year: { type: "number", path: "$.release.year" },
    tags: { type: "string[]" },
    addedAt: { type: "date" },
  };
  const albums = new Repository(new Schema("album", fields), client);
  const album = { title: "Été", release: { year: 1999 }, tags: ["a", "b"], addedAt: new Date(1e12) };

  const id = (await albums.save(album))[EntityId];
  expect(await albums.fetch(id)).toMatchObject(album);
  expect(await server.ioredis().type(`album:${id}`)).toBe("ReJSON-RL");
  await albums.remove(id);
  expect(Object.keys(await albums.fetch(id))).toEqual([]);
});
