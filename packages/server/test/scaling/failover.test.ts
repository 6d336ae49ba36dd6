import net from "node:net";
import { expect, test } from "vitest";
import { hasProgram } from "../support/server.js";
import { encode } from "../support/wire.js";
import { caughtUp, listen, REDIS, startNode } from "./support.js";

const stateIs = (node, state) => expect.poll(() => node.info("master_failover_state")).toBe(state);
const roleOf = async ({ client }) => (await client.role())[0];

/** Fails over under a stream of writes, which ends when the old primary refuses one. */
async function swap(primary, replica) {
  const { send } = await primary.connect();
  let acknowledged = await send("INCR n");
  await expect.poll(() => primary.info("slave0")).toContain("state=online");
  const asked = primary.client.failover("TO", "127.0.0.1", replica.port);
  let reply = acknowledged;
  for (let left = 100_000; left > 0 && reply.startsWith(":"); left--) {
    acknowledged = reply;
    reply = await send("INCR n");
  }
  expect([await asked, reply]).toEqual(["OK", expect.stringMatching(/^-READONLY/)]);
  expect(`:${await replica.client.get("n")}`).toBe(acknowledged);
  expect([await roleOf(primary), await roleOf(replica)]).toEqual(["slave", "master"]);
  await primary.linkIs("up");
}

test.runIf(hasProgram("redis-server", "FAILOVER with Redis"))(
  "FAILOVER swaps roles with Redis and back, without a lost write or a full sync",
  async () => {
    const [ours, redis] = await Promise.all([startNode(["--replica-serve-stale-data", "no"]), startNode([], REDIS)]);
    await redis.follow(ours);
    await swap(ours, redis);
    await swap(redis, ours);
    expect([await ours.info("sync_full"), await redis.info("sync_full")]).toEqual(["1", "0"]);
  },
);

test("a failover that is aborted, times out or is refused lets the held writes run, and a lost answer is mended", async () => {
  const [primary, replica] = await Promise.all([startNode(), startNode()]);
  let losesAnswer = true;
  const relay = await listen((socket) => {
    const upstream = net.connect({ host: "127.0.0.1", port: replica.port }).on("error", () => socket.destroy());
    socket.on("close", () => upstream.destroy()).pipe(upstream);
    upstream.on("data", (bytes) => {
      if (!(losesAnswer && bytes.includes("+CONTINUE"))) return socket.write(bytes);
      losesAnswer = false;
      socket.destroy();
    });
  });
  await replica.client.config("SET", "replica-announce-port", relay.port);
  await replica.follow(primary);
  await expect.poll(() => primary.info("slave0")).toContain("state=online");
  const writer = await primary.connect();

  await replica.client.client("PAUSE", 600_000, "WRITE");
  writer.write(encode("INCR", "n") + encode("FAILOVER") + encode("INCR", "n"));
  expect([await writer.read(), await writer.read()]).toEqual([":1", "+OK"]);
  expect(await primary.info("master_failover_state")).toBe("waiting-for-sync");
  expect(await primary.client.get("n")).toBe("1");
  await expect(primary.client.replicaof("NO", "ONE")).rejects.toThrow("while failing over");
  await primary.client.failover("ABORT");
  expect(await writer.read()).toBe(":2");
  expect([await writer.send("FAILOVER TIMEOUT 20"), await writer.send("INCR n")]).toEqual(["+OK", ":3"]);

  await replica.client.acl("SETUSER", "default", "-psync");
  expect(await writer.send(`FAILOVER TO 127.0.0.1 ${relay.port} FORCE TIMEOUT 20`)).toBe("+OK");
  expect(await writer.send("INCR n")).toBe(":4");
  await expect.poll(primary.output).toContain("NOPERM");
  await replica.client.pipeline().acl("SETUSER", "default", "+psync").client("UNPAUSE").exec();
  await caughtUp(primary, replica);

  await primary.client.failover();
  await stateIs(primary, "no-failover");
  expect([losesAnswer, await roleOf(primary), await replica.client.incr("n")]).toEqual([false, "slave", 5]);
  await caughtUp(replica, primary);
  expect([await primary.client.get("n"), await replica.info("sync_full")]).toEqual(["5", "0"]);
});
