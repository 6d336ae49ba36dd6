import { expect, test } from "vitest";
import { caughtUp, startNode } from "./support.js";

const LOGGED = ["--appendonly", "yes"];
const following = ({ port }) => [...LOGGED, "--replicaof", "127.0.0.1", port];
const fill = ({ client }, count) => client.eval("for i = 1, ARGV[1] do redis.call('SET', i, i) end", 0, count);
const compacted = (node) =>
  expect.poll(() => node.client.info()).toMatch(/aof_rewrite_in_progress:0\r\naof_rewrite_scheduled:0/);

test.each(["SIGTERM", "SIGKILL"])("a replica that restarts after %s holds its primary's data alone", async (signal) => {
  const primary = await startNode();
  await fill(primary, 20_000);
  let replica = await startNode(LOGGED);
  await replica.follow(primary);
  await compacted(replica);
  await primary.client.multi().set("gone", 1).incrby("counter", 500).exec();
  await caughtUp(primary, replica);
  await replica.stop(signal);
  await primary.client.del("gone");

  replica = await startNode(following(primary), { dir: replica.dir });
  await caughtUp(primary, replica);
  expect([await replica.client.mget("counter", "gone"), await replica.client.dbsize()]).toEqual([
    ["500", null],
    20_001,
  ]);
});

test("a server that starts as a replica keeps its first sync when it is promoted and restarted", async () => {
  const primary = await startNode();
  await fill(primary, 1000);
  const replica = await startNode(following(primary));
  await caughtUp(primary, replica);
  await replica.client.replicaof("NO", "ONE");
  await replica.client.set("after", 1);
  await replica.stop("SIGTERM");
  expect(await (await startNode(LOGGED, { dir: replica.dir })).client.dbsize()).toBe(1001);
});
