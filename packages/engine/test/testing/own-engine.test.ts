import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { Engine } from "../../src/index.js";
import { Cluster, Redis } from "../../src/ioredis.js";
import { createClient, createCluster } from "../../src/redis.js";
import { inject, reset } from "../../src/testing.js";

/** Each gives a connected client, and a way to send it any command. */
const CLIENTS = {
  async ioredis(options) {
    const client = new Redis({ ...options, lazyConnect: true }).on("error", () => {});
    onTestFinished(() => client.disconnect());
    const ready = once(client, "ready");
    client.connect().catch(() => {});
    await ready;
    return [client, (...words) => client.call(...words)];
  },
  async "node-redis"(options) {
    const client = createClient(options).on("error", () => {});
    onTestFinished(() => client.destroy());
    const ready = once(client, "ready");
    client.connect().catch(() => {});
    await ready;
    return [client, (...words) => client.sendCommand(words)];
  },
};

describe.each(Object.entries(CLIENTS))("%s on an engine", (_name, connect) => {
  test("shares its data with the engine's sessions, and so does a copy", async () => {
    const engine = new Engine();
    const [client] = await connect({ engine });
    const copy = client.duplicate();
    onTestFinished(() => copy.disconnect());
    if (copy.isOpen === false) await copy.connect();
    await client.incr("n");
    expect([await copy.incr("n"), engine.session().call("GET", "n")]).toEqual([2, "2"]);
  });

  test("needs the password, and a user that exists", async () => {
    const engine = new Engine({ settings: { requirepass: "right" } });
    await expect(connect({ engine, password: "wrong" })).rejects.toThrow("WRONGPASS");
    await expect(connect({ engine: new Engine(), username: "app", password: "any" })).rejects.toThrow("WRONGPASS");
    const [client] = await connect({ engine, password: "right" });
    expect(await client.ping()).toBe("PONG");
  });

  test("gets no pretended command, and is not reached by the stand-ins' controls", async () => {
    const [client, send] = await connect({ engine: new Engine() });
    for (const name of ["SAVE", "ROLE", "SENTINEL"]) await expect(send(name)).rejects.toThrow("unknown command");
    inject({ error: "ERR no" });
    await client.set("k", "v");
    reset();
    expect(await client.get("k")).toBe("v");
  });

  test("gives up once the engine is closed", async () => {
    const engine = new Engine();
    const [client] = await connect({ engine });
    const ended = new Promise((resolve) => client.on("end", resolve).on("terminated", resolve));
    engine.close();
    await ended;
    await expect(client.ping()).rejects.toThrow(/closed/);
  });

  test("refuses anything else as its engine", async () => {
    for (const engine of [{}, undefined]) await expect(connect({ engine })).rejects.toThrow("must be an Engine");
  });
});

test("options that cannot go with an engine are refused", () => {
  const engine = new Engine();
  expect(() => new Redis({ engine, data: { k: 1 } })).toThrow("'data' is for tests");
  expect(() => new Cluster([7000], { redisOptions: { engine } })).toThrow("'engine'");
  expect(() => createCluster({ rootNodes: [], engine })).toThrow("'engine'");
});
