import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { BINARY } from "../support/server.js";
import { caughtUp, startNode } from "./support.js";

const WITH_SMALL_HEAP = { command: [process.execPath, "--max-old-space-size=48", BINARY] };
const WITH_128_MIB = { command: [process.execPath, "--max-old-space-size=128", BINARY] };
const ADD_KEYS = "for i = 1, 1000 do redis.call('set', ARGV[1] .. ':' .. i, string.rep('x', ARGV[2]) .. i) end";

test.each([10, 1000])("a primary's heap full of %i-byte values fits a replica with the same heap", async (bytes) => {
  const [primary, replica] = [await startNode([], WITH_SMALL_HEAP), await startNode([], WITH_SMALL_HEAP)];
  let refusal: Error | undefined;
  for (let n = 0; n < 1000 && refusal === undefined; n++) {
    refusal = (await primary.client.eval(ADD_KEYS, 0, n, bytes).catch((error) => error)) ?? undefined;
  }
  expect(refusal?.message).toMatch(/^OOM/);
  await replica.follow(primary);
  expect(await replica.client.dbsize()).toBe(await primary.client.dbsize());
});

test("a replica takes a full sync that fits only in place of its own data", async () => {
  const [primary, replica] = [await startNode([], WITH_128_MIB), await startNode([], WITH_128_MIB)];
  for (let n = 0; n < 55; n++) {
    await primary.client.eval(ADD_KEYS, 0, `new${n}`, 1000);
    await replica.client.eval(ADD_KEYS, 0, `old${n}`, 1000);
  }
  await replica.follow(primary);
  await expect.poll(replica.output).toContain("it will wait on disk");
  expect([await replica.client.dbsize(), await replica.client.exists("new7:7", "old7:7")]).toEqual([55_000, 1]);
  expect(readdirSync(replica.dir)).toEqual([]);
});

test("a full cache keeps its keys for what it does not store, and takes a large write once a pause has ended", async () => {
  const flags = ["--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru"];
  const { client } = await startNode(flags, WITH_128_MIB);
  for (let n = 0; n < 2000; n++) await client.set(n, "x".repeat(50_000));
  await expect(client.set("huge", "x".repeat(36e6))).rejects.toThrow(/^OOM/);
  await client.exists("x".repeat(30e6)).catch(() => {});
  expect(await client.dbsize()).toBeGreaterThan(1000);
  await client.client("PAUSE", 300, "WRITE");
  expect(await client.set("large", "x".repeat(20e6))).toBe("OK");
});

test("a replica follows a script of more commands than its heap could queue, and shows none of it early", async () => {
  const [primary, replica] = [await startNode([], WITH_SMALL_HEAP), await startNode([], WITH_SMALL_HEAP)];
  await replica.follow(primary);
  for (let n = 0; n < 100; n++) await primary.client.eval(ADD_KEYS, 0, n, 1);
  await caughtUp(primary, replica);
  const touchAndDelete = `
    for n = 0, 99 do for i = 1, 1000 do
      for seconds = 100, 101 do redis.call('expire', n .. ':' .. i, seconds) end
      redis.call('del', n .. ':' .. i)
    end end`;
  await primary.client.eval(touchAndDelete, 0);
  const sizes = new Set([100_000]);
  await expect.poll(async () => sizes.add(await replica.client.dbsize()).has(0)).toBe(true);
  expect([...sizes, await primary.info("sync_full")]).toEqual([100_000, 0, "1"]);
  expect(replica.output()).not.toContain("Cannot follow");
});

const ADD_MEMBERS = `for n = 1, 1000 do
  local members = {}
  for i = 1, 1000 do members[i] = 'm' .. n * 1000 + i end
  redis.call('sadd', n, unpack(members))
end`;

test.each([
  ["long values", ADD_KEYS],
  ["long values after a removal", `redis.call('del', 'before') ${ADD_KEYS}`],
  ["short members", ADD_MEMBERS],
])("a replica that has no room for one transaction of %s goes on serving what it had before", async (_, script) => {
  const [primary, replica] = [await startNode(), await startNode([], WITH_SMALL_HEAP)];
  await primary.client.set("before", 1);
  await replica.follow(primary);
  await primary.client.eval(script, 0, "large", 60_000);
  await expect.poll(replica.output).toContain("does not fit");
  expect(await replica.client.keys("*")).toEqual(["before"]);
});

test("a replica gets past a transaction that only seems too large, even while the backlog has it", async () => {
  const [primary, replica] = [await startNode(["--repl-backlog-size", "100mb"]), await startNode([], WITH_SMALL_HEAP)];
  await replica.follow(primary);
  await primary.client.eval("for i = 1, 1000 do redis.call('set', 'k', string.rep('x', 40000) .. i) end", 0);
  await expect.poll(() => replica.client.getrange("k", -4, -1)).toBe("1000");
});
