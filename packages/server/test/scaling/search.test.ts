import { expect, test } from "vitest";
import { sendAll } from "../persistence/support.js";
import { hasProgram } from "../support/server.js";
import { caughtUp, fullSyncsOf, REDIS, startNode } from "./support.js";

const run = async (node, ...lines) => sendAll(await node.connect(), lines);

test("a replica gets indexes from a full sync and from the stream, and hides a key that has expired", async () => {
  const [primary, replica] = await Promise.all([startNode(["--enable-debug-command", "yes"]), startNode()]);
  async function replicaAnswers(writes, ...questions) {
    await run(primary, ...writes);
    await caughtUp(primary, replica);
    return run(replica, ...questions);
  }
  await run(replica, "FT.CREATE own SCHEMA title TEXT");
  await run(primary, "FT.CREATE books PREFIX 1 book: SCHEMA title TEXT", "FT.ALIASADD shelf books");
  await run(primary, "HSET book:1 title whale year 1851", "HSET book:2 title whale year 1990");
  await replica.follow(primary);
  expect(await run(replica, "FT._LIST", "FT.SEARCH shelf whale LIMIT 0 0")).toEqual(["[+books]", "[:2]"]);
  await expect(replica.client.call("FT.DROPINDEX", "books")).rejects.toThrow("READONLY");

  const changes = [
    "FT.ALTER books SCHEMA ADD year NUMERIC",
    "FT.CREATE drafts PREFIX 1 draft: SCHEMA title TEXT",
    "FT.ALIASUPDATE shelf drafts",
    "HSET draft:1 title whale",
  ];
  expect(
    await replicaAnswers(changes, "FT.SEARCH books @year:[1990] NOCONTENT DIALECT 2", "FT.SEARCH shelf * NOCONTENT"),
  ).toEqual(['[:1, "book:2"]', '[:1, "draft:1"]']);
  expect(await replicaAnswers(["FT.DROPINDEX drafts DD"], "FT._LIST", "DBSIZE")).toEqual(["[+books]", ":2"]);

  // The primary never deletes the key, so the replica still has it after its time.
  await run(primary, "DEBUG SET-ACTIVE-EXPIRE 0", "PEXPIRE book:1 50");
  await expect.poll(() => replica.client.exists("book:1")).toBe(0);
  expect(await run(replica, "FT.SEARCH books whale NOCONTENT", "DBSIZE")).toEqual(['[:1, "book:2"]', ":2"]);

  expect(await replicaAnswers(["FLUSHALL"], "FT._LIST")).toEqual(["[]"]);
  expect(fullSyncsOf(primary, replica)).toBe(1);
});

test.runIf(hasProgram("redis-server", "replication of indexed keys to Redis"))(
  "a Redis without search keeps its keys, and syncs again only for a transaction that it would skip",
  async () => {
    const [primary, middle, ...redises] = await Promise.all([
      startNode(),
      startNode(),
      startNode([], REDIS),
      startNode([], REDIS),
    ]);
    async function keysAndSyncsAfter(...writes) {
      await run(primary, ...writes);
      await caughtUp(primary, middle, ...redises);
      const keys = await Promise.all(redises.map(({ client }) => client.dbsize()));
      return { keys, syncs: [fullSyncsOf(primary, redises[0]), fullSyncsOf(middle, redises[1])] };
    }
    await run(primary, "FT.CREATE books PREFIX 1 book: SCHEMA title TEXT", "HSET book:1 title whale");
    await middle.follow(primary);
    await Promise.all([redises[0].follow(primary), redises[1].follow(middle)]);
    expect(
      await keysAndSyncsAfter("FT.CREATE drafts PREFIX 1 draft: SCHEMA title TEXT", "HSET draft:1 title whale"),
    ).toEqual({ keys: [2, 2], syncs: [1, 1] });
    expect(await keysAndSyncsAfter("FT.DROPINDEX drafts DD")).toEqual({ keys: [1, 1], syncs: [2, 2] });
  },
);
