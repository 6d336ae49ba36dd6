import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BINARY, freePort, hasProgram } from "../support/server.js";
import { copyExample, ioredis, runProgram, startNode } from "./support.js";

async function startConfigured(...flags) {
  const file = copyExample("sentinel/node.conf");
  const node = await startNode(["--atomic", "yes", ...flags], { command: [process.execPath, BINARY, file] });
  return { ...node, readConfig: () => readFileSync(file, "utf8") };
}

test.runIf(hasProgram("redis-sentinel", "the failover test"))(
  "after kill -9, Sentinel promotes a replica, a client carries on, and every write that WAIT confirmed is there",
  async () => {
    const [primary, preferred, other] = await Promise.all(
      [100, 10, 100].map((priority) => startConfigured("--replica-priority", priority)),
    );
    await Promise.all([preferred.follow(primary), other.follow(primary)]);
    const port = await freePort();
    const config = copyExample("sentinel/sentinel.conf", {
      "port 26379": `port ${port}`,
      "127.0.0.1 7001 2": `127.0.0.1 ${primary.port} 1`,
      "onelane 5000": "onelane 1500",
    });
    await runProgram(port, "redis-sentinel", config);
    const sentinel = ioredis({ port });
    const linkedReplicas = async () =>
      (await sentinel.call("SENTINEL", "REPLICAS", "onelane")).filter((fields) => fields.includes("ok")).length;
    await expect.poll(linkedReplicas).toBe(2);

    const client = ioredis({ sentinels: [{ host: "127.0.0.1", port }], name: "onelane", maxRetriesPerRequest: null });
    const confirmed = [];
    // Sent together, so that a WAIT never vouches for a write to an earlier primary.
    async function write(member) {
      const [[error], [, replicaCount]] = await client.pipeline().sadd("orders", member).wait(2, 100).exec();
      if (error === null && replicaCount === 2) confirmed.push(member);
    }
    for (let n = 0; n < 1000 && confirmed.length < 50; n++) await write(`order ${n}`);
    const inFlight = write("in flight");
    await primary.stop("SIGKILL");
    await inFlight;

    await expect.poll(() => client.set("after", 1)).toBe("OK");
    expect(await sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "onelane")).toContain(`${preferred.port}`);
    await expect.poll(() => other.client.get("after")).toBe("1");
    expect(confirmed.length).toBeGreaterThanOrEqual(50);
    expect(await client.smembers("orders")).toEqual(expect.arrayContaining(confirmed));
    expect(other.readConfig()).toContain(`replicaof 127.0.0.1 ${preferred.port}`);
    expect(preferred.readConfig()).not.toMatch(/^replicaof/m);
  },
);
