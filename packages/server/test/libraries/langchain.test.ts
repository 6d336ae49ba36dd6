import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { emptyCheckpoint, uuid6 } from "@langchain/langgraph-checkpoint";
import { RedisSaver } from "@langchain/langgraph-checkpoint-redis";
import { ShallowRedisSaver } from "@langchain/langgraph-checkpoint-redis/shallow";
import { RedisStore } from "@langchain/langgraph-checkpoint-redis/store";
import { FluentRedisVectorStore, Geo, Num, RedisVectorStore, Tag, Text } from "@langchain/redis";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { embeddings } from "../fixtures/embeddings.mjs";
import { freePort } from "../support/server.js";
import { sharedServer } from "./shared-server.js";

const server = sharedServer();

// LangGraph's keys and indexes have fixed names, so these tests cannot keep apart by them.
beforeEach(async () => {
  await server.ioredis().flushall();
});

/** Checks that the keys that match have a time to live, and ends it. */
async function expire(pattern) {
  const redis = server.ioredis();
  for (const key of await redis.keys(pattern)) {
    expect(await redis.ttl(key), key).toBeGreaterThan(0);
    await redis.pexpireat(key, 1);
  }
}

describe("LangChain's vector store", () => {
  // The store is written for the node-redis that it depends on, which is older than ours.
  const { createClient } = createRequire(createRequire(import.meta.url).resolve("@langchain/redis"))("redis");
  const DOCUMENTS = [
    { pageContent: "tea", metadata: { shop: "blue-door", price: 2 } },
    { pageContent: "tea and cake", metadata: { shop: "mill", price: 6 } },
    { pageContent: "coffee and cake", metadata: { shop: "mill", price: 7 } },
  ];
  const textsOf = (found) => found.map((hit) => (hit[0] ?? hit).pageContent);

  async function open(Store, options = {}, documents = DOCUMENTS) {
    const redisClient = await createClient({ url: server.url }).connect();
    onTestFinished(() => redisClient.disconnect());
    return Store.fromDocuments(documents, embeddings, { redisClient, indexName: "menu", ...options });
  }

  test.each(["HNSW", "FLAT"])("gives the nearest documents and their distances from a %s index", async (ALGORITHM) => {
    const store = await open(RedisVectorStore, { indexOptions: { ALGORITHM, DISTANCE_METRIC: "COSINE" } });
    expect(await store.similaritySearchWithScore("tea", 2)).toMatchObject([
      [DOCUMENTS[0], expect.closeTo(0, 5)],
      [DOCUMENTS[1], expect.closeTo(1 - Math.SQRT1_2, 5)],
    ]);
    expect(textsOf(await store.asRetriever(1).invoke("coffee"))).toEqual(["coffee and cake"]);
  });

  test("filters by metadata before it takes the nearest", async () => {
    const store = await open(RedisVectorStore, { customSchema: { shop: { type: "TAG" }, price: { type: "NUMERIC" } } });
    const nearest = async (filter) =>
      textsOf(await store.similaritySearchVectorWithScoreAndMetadata(await embeddings.embedQuery("tea"), 1, filter));
    expect(await nearest({ shop: "mill" })).toEqual(["tea and cake"]);
    expect(await nearest({ shop: "blue-door", price: { max: 2 } })).toEqual(["tea"]);
    expect(await nearest({ shop: "mill", price: { min: 7 } })).toEqual(["coffee and cake"]);
    expect(await nearest({ shop: "none" })).toEqual([]);
  });

  test("filters by fluent expressions", async () => {
    const customSchema = [
      { name: "shop", type: "tag" },
      { name: "price", type: "numeric" },
      { name: "note", type: "text" },
      { name: "at", type: "geo" },
    ];
    const documents = DOCUMENTS.map(({ pageContent, metadata }, n) => ({
      pageContent,
      metadata: { shop: [metadata.shop], price: metadata.price, note: `Serves ${pageContent}`, at: `${n},52` },
    }));
    const store = await open(FluentRedisVectorStore, { customSchema }, documents);
    const FILTERS = [
      [Tag("shop").eq("mill").and(Num("price").lt(7)), ["tea and cake"]],
      [Tag("shop").ne("mill").or(Num("price").gte(7)), ["tea", "coffee and cake"]],
      [Text("note").match("cakes"), ["tea and cake", "coffee and cake"]],
      [Geo("at").within(2, 52, 10, "km"), ["coffee and cake"]],
    ];
    for (const [filter, texts] of FILTERS)
      expect(textsOf(await store.similaritySearch("tea", 3, filter)), `${filter}`).toEqual(texts);
  });

  test("adds documents after those it has, and deletes one or all", async () => {
    const store = await open(RedisVectorStore);
    await store.addDocuments([{ pageContent: "tea, tea and cake", metadata: {} }]);
    await store.delete({ ids: ["0"] });
    expect(textsOf(await store.similaritySearch("tea", 9))).toEqual([
      "tea, tea and cake",
      "tea and cake",
      "coffee and cake",
    ]);
    await store.delete({ deleteAll: true });
    expect([await store.checkIndexExists(), await server.ioredis().dbsize()]).toEqual([false, 0]);
  });

  test("does not find documents that have expired", async () => {
    const store = await open(RedisVectorStore, { ttl: 600 });
    await expire("doc:menu:[01]");
    expect(textsOf(await store.similaritySearch("tea", 9))).toEqual(["coffee and cake"]);
  });
});

describe("LangGraph's saver", () => {
  const thread = (thread_id) => ({ configurable: { thread_id, checkpoint_ns: "" } });

  async function open(Saver, ttl) {
    const saver = await Saver.fromUrl(server.url, ttl);
    onTestFinished(() => saver.end());
    return saver;
  }

  /** Saves three steps of a thread, as a graph would, and returns the config of each. */
  async function run(saver, threadId) {
    const configs = [];
    for (const [step, source] of ["input", "loop", "loop"].entries()) {
      const versions = { count: step + 1 };
      const checkpoint = {
        ...emptyCheckpoint(),
        id: uuid6(step),
        ts: new Date(1e12 + step).toISOString(),
        channel_values: { count: step },
        channel_versions: versions,
      };
      configs.push(await saver.put(configs.at(-1) ?? thread(threadId), checkpoint, { source, step }, versions));
    }
    return configs;
  }

  async function stepsOf(history) {
    const steps = [];
    for await (const { config, metadata } of history) steps.push(`${config.configurable.thread_id}/${metadata.step}`);
    return steps;
  }

  test("resumes from the last checkpoint, with its pending writes", async () => {
    const saver = await open(RedisSaver);
    const configs = await run(saver, "t-1");
    await saver.putWrites(configs[2], [["count", 3]], "task");
    expect(await saver.getTuple(thread("t-1"))).toMatchObject({
      checkpoint: { channel_values: { count: 2 } },
      parentConfig: configs[1],
      pendingWrites: [["task", "count", 3]],
    });
  });

  test("lists a thread's history, newest first, and filters it", async () => {
    const saver = await open(RedisSaver);
    const [configs] = [await run(saver, "t-1"), await run(saver, "t-2")];
    const history = (options) => stepsOf(saver.list(thread("t-1"), options));
    expect(await history()).toEqual(["t-1/2", "t-1/1", "t-1/0"]);
    expect(await history({ before: configs[2], limit: 1 })).toEqual(["t-1/1"]);
    expect(await history({ filter: { source: "loop" } })).toEqual(["t-1/2", "t-1/1"]);
    expect((await stepsOf(saver.list(null, { filter: { step: 0 } }))).sort()).toEqual(["t-1/0", "t-2/0"]);
  });

  test("forgets a thread that was deleted or has expired", async () => {
    const saver = await open(RedisSaver, { defaultTTL: 10 });
    for (const threadId of ["deleted", "expired", "kept"]) await run(saver, threadId);
    await saver.deleteThread("deleted");
    await expire("checkpoint:expired:*");
    expect(await stepsOf(saver.list(null, { filter: { source: "input" } }))).toEqual(["kept/0"]);
  });

  test("keeps only the last checkpoint if it is shallow", async () => {
    const saver = await open(ShallowRedisSaver);
    await run(saver, "t-1");
    expect(await stepsOf(saver.list(thread("t-1")))).toEqual(["t-1/2"]);
    expect(await stepsOf(saver.list(null, { filter: { source: "loop" } }))).toEqual(["t-1/2"]);
    expect(await stepsOf(saver.list(null, { filter: { source: "input" } }))).toEqual([]);
  });
});

describe("LangGraph's store", () => {
  const [ANN, BO] = ["ann-1", "bo"].map((user) => ["users", user]);
  const keysOf = (items) => items.map(({ key }) => key);

  async function open(options = {}) {
    const store = await RedisStore.fromConnString(server.url, { index: { dims: 3, embed: embeddings }, ...options });
    onTestFinished(() => store.close());
    await store.put(ANN, "drink:1", { text: "tea", stars: 5 });
    await store.put(ANN, "treat", { text: "tea and cake", stars: 3 });
    await store.put(BO, "drink:2", { text: "coffee", stars: 4 });
    await store.put(["shops"], "mill", { text: "tea", stars: 1 });
    return store;
  }

  test("gets and lists items by their namespace", async () => {
    const store = await open();
    expect(await store.get(ANN, "drink:1")).toMatchObject({ namespace: ANN, value: { text: "tea", stars: 5 } });
    expect(await store.get(BO, "drink:1")).toBeNull();
    expect(keysOf(await store.search(ANN)).sort()).toEqual(["drink:1", "treat"]);
    expect(keysOf(await store.search(["users"], { filter: { stars: { $lt: 4 } } }))).toEqual(["treat"]);
    expect(await store.listNamespaces()).toEqual([["shops"], ANN, BO]);
  });

  test("ranks the items of a namespace by similarity", async () => {
    const store = await open();
    expect(await store.search(["users"], { query: "tea", limit: 2 })).toMatchObject([
      { key: "drink:1", score: expect.closeTo(1, 5) },
      { key: "treat", score: expect.closeTo((1 + Math.SQRT1_2) / 2, 5) },
    ]);
  });

  // The store looks for the old item with FT.SEARCH and ignores any error, so only the keys show that it was found.
  test("leaves no key behind when it replaces or deletes an item", async () => {
    const [store, redis] = [await open(), server.ioredis()];
    const size = await redis.dbsize();
    await store.put(ANN, "drink:1", { text: "coffee" });
    expect([(await store.get(ANN, "drink:1")).value, await redis.dbsize()]).toEqual([{ text: "coffee" }, size]);
    await store.delete(ANN, "drink:1");
    expect([await store.get(ANN, "drink:1"), await redis.dbsize()]).toEqual([null, size - 2]);
  });

  test("does not find items that have expired", async () => {
    const store = await open({ ttl: { defaultTTL: 10 } });
    await expire("store*");
    expect(await store.getStatistics()).toMatchObject({ totalDocuments: 0, vectorDocuments: 0 });
    expect(await store.get(ANN, "treat")).toBeNull();
  });
});

test("LangGraph's saver and store run under register, with no server", async () => {
  const program = fileURLToPath(new URL("../fixtures/memory-program.mjs", import.meta.url));
  const register = fileURLToPath(new URL("../../../../dist/register.js", import.meta.url));
  const args = ["--require", register, program, `redis://127.0.0.1:${await freePort()}`];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { timeout: 30_000 });
  expect(stdout + stderr).toBe("steps of the loop: 1\nnearest: drink\nnearest after delete: treat\n");
});
