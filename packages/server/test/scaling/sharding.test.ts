import { execFileSync } from "node:child_process";
import { Cluster } from "ioredis";
import { createCluster } from "redis";
import { expect, onTestFinished, test } from "vitest";
import { freePort, hasProgram } from "../support/server.js";
import { copyExample, ioredis, runProgram, startNode } from "./support.js";

const hasCli = hasProgram("redis-cli", "redis-cli in cluster mode");

test("cluster clients find the node, and meet a cluster's rules", async () => {
  const { port, url } = await startNode(["--cluster-enabled", "yes"]);
  const first = new Cluster([{ host: "127.0.0.1", port }]);
  onTestFinished(() => first.disconnect());
  await first.mset("{cart}a", 1, "{cart}b", 2);
  expect(await first.pipeline().incr("{cart}a").set("other", 1).exec()).toEqual([
    [null, 2],
    [null, "OK"],
  ]);
  await expect(first.mget("a", "b")).rejects.toThrow(/^CROSSSLOT/);

  const second = await createCluster({ rootNodes: [{ url }] }).connect();
  onTestFinished(() => second.destroy());
  expect(await second.multi().incr("{cart}a").incr("{cart}b").exec()).toEqual([3, 3]);
  expect(await second.eval("return redis.call('get', KEYS[1])", { keys: ["other"] })).toBe("1");

  if (!hasCli) return;
  const cli = (...words) => execFileSync("redis-cli", words, { encoding: "utf8" });
  expect(cli("-c", "-h", "127.0.0.1", "-p", `${port}`, "GET", "{cart}a")).toBe("3\n");
  expect(cli("--cluster", "check", `127.0.0.1:${port}`)).toContain("All 16384 slots covered");
});

test.runIf(hasProgram("nutcracker", "the twemproxy test"))(
  "twemproxy spreads hash-tagged scripts over the shards, each with all of its keys",
  async () => {
    const shards = await Promise.all([startNode(), startNode()]);
    const port = await freePort();
    const ports = { 22121: port, 7001: shards[0].port, 7002: shards[1].port };
    const replacements = Object.entries(ports).map(([from, to]) => [`127.0.0.1:${from}`, `127.0.0.1:${to}`]);
    const config = copyExample("twemproxy/nutcracker.yml", Object.fromEntries(replacements));
    const files = ["-o", `${config}.log`, "-p", `${config}.pid`];
    await runProgram(port, "nutcracker", "-c", config, "-a", "127.0.0.1", "-s", await freePort(), ...files);

    const proxy = ioredis({ port, enableReadyCheck: false, disableClientInfo: true, protocol: 2 });
    const sell = "redis.call('rpush', KEYS[2], ARGV[1]) return redis.call('decr', KEYS[1])";
    const items = Array.from({ length: 20 }, (_, n) => `{${n * 7919}-item}`);
    for (const item of items) {
      await proxy.set(`${item}:stock`, 5);
      expect(await proxy.eval(sell, 2, `${item}:stock`, `${item}:orders`, "ann")).toBe(4);
      expect(await proxy.lrange(`${item}:orders`, 0, -1)).toEqual(["ann"]);
    }
    const sizes = await Promise.all(shards.map(({ client }) => client.dbsize()));
    expect(sizes[0] + sizes[1]).toBe(2 * items.length);
    expect(sizes).not.toContain(0);
  },
);
