import { execFile } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test } from "vitest";
import { assertNothingFailedHalfway } from "../../engine/src/testing.js";
import { startServer } from "../src/index.js";
import { temporaryDir } from "./support/server.js";

const LIBRARY = "#!lua name=lib\nredis.register_function('one', function() return 1 end)";

async function start(options) {
  const server = await startServer(options);
  const clients = [];
  const connect = () => {
    clients.push(new Redis(server.url, { retryStrategy: () => 5 }).on("error", () => {}));
    return clients.at(-1);
  };
  onTestFinished(async () => {
    for (const client of clients) client.disconnect();
    await server.crash();
  });
  return { server, connect, redis: connect() };
}

const blockedCount = async (redis) => Number(/blocked_clients:(\d+)/.exec(await redis.info("clients"))[1]);

describe("the clock", () => {
  test("is held where it is set, moves exactly, and outlasts a restart", async () => {
    const { server, redis } = await start();
    await server.setClock(1_000_000);
    await redis.set("k", 1, "PX", 1000);
    await server.advanceClock(999);
    expect([await redis.pttl("k"), await redis.time()]).toEqual([1, ["1000", "999000"]]);
    await server.advanceClock(2);
    expect(await redis.dbsize()).toBe(0);
    await server.restart();
    expect(await redis.time()).toEqual(["1001", "1000"]);
  });

  test("leaves a blocked client the time that it had left when it goes back", async () => {
    const { server, redis, connect } = await start();
    await server.setClock(4e12);
    const popped = connect().blpop("q", 60);
    await expect.poll(() => blockedCount(redis)).toBe(1);
    await server.setClock(0);
    await server.advanceClock(59_999);
    expect(await blockedCount(redis)).toBe(1);
    await server.advanceClock(1);
    expect(await popped).toBe(null);
  });

  test.each([-1, Number.NaN, "5", new Date()])("cannot be set to %j", async (time) => {
    await expect((await start()).server.setClock(time)).rejects.toThrow(RangeError);
  });
});

describe("a reset", () => {
  test("puts back data, settings, users, chance, faults and the clock, and keeps connections and scripts", async () => {
    const { server, redis } = await start({ seed: 1, settings: { "maxmemory-policy": "allkeys-lru" } });
    const draw = async () => {
      await redis.sadd("s", ...Array.from({ length: 100 }, (_, i) => `m${i}`));
      return redis.srandmember("s", -8);
    };
    const [id, drawn, sha] = [await redis.client("ID"), await draw(), await redis.script("LOAD", "return 1")];
    await redis.function("LOAD", LIBRARY);
    await redis.acl("SETUSER", "other", "on");
    await redis.config("SET", "maxmemory-policy", "noeviction", "requirepass", "secret");
    await redis.client("PAUSE", 1e6, "WRITE");
    await server.setClock(0);
    server.inject({ error: "ERR no" });

    await server.reset();
    expect([await redis.client("ID"), await redis.dbsize(), await draw()]).toEqual([id, 0, drawn]);
    expect([await redis.script("EXISTS", sha), await redis.function("LIST"), await redis.acl("USERS")]).toEqual([
      [1],
      [],
      ["default"],
    ]);
    expect(await redis.config("GET", "maxmemory-policy")).toEqual(["maxmemory-policy", "allkeys-lru"]);
    expect((await redis.acl("LIST"))[0]).toContain("nopass");
    expect(Number((await redis.time())[0])).toBeGreaterThan(1e9);
  });

  test("goes back to the stored data of the first start, and that is what a crash keeps", async () => {
    const dir = temporaryDir();
    const first = await start({ dir });
    await first.redis.multi().hset("h", "f", 1).pexpireat("h", 4e12).function("LOAD", LIBRARY).exec();
    first.redis.disconnect();
    await first.server.close();

    const { server, redis } = await start({ dir });
    await redis.multi().set("added", 1).del("h").exec();
    await server.restart();
    await server.reset();
    await server.crash();
    await server.restart();
    expect([await redis.keys("*"), await redis.pexpiretime("h"), await redis.fcall("one", 0)]).toEqual([
      ["h"],
      4e12,
      1,
    ]);
  });

  test("is refused, and deletes nothing, if the server started with much data", async () => {
    const dir = temporaryDir();
    const first = await start({ dir });
    await first.redis.set("large", Buffer.alloc(5 * 2 ** 20));
    first.redis.disconnect();
    await first.server.close();
    const { server, redis } = await start({ dir });
    await expect(server.reset()).rejects.toMatchObject({ code: "too-large" });
    expect(await redis.exists("large")).toBe(1);
  });

  test("ends a script that would run for ever, and makes a replica a primary again", async () => {
    const [{ server, redis }, primary] = [await start(), await start()];
    await redis.replicaof("127.0.0.1", primary.server.port);
    const recording = server.record({ command: "eval" });
    const running = redis.eval("while true do end", 0).catch((error) => error.message);
    await expect.poll(() => recording.commands.length).toBe(1);
    await server.reset();
    expect([await running, await redis.set("k", 1)]).toEqual([expect.stringContaining("killed"), "OK"]);
  });

  test("lets what was held back run before the data goes, and leaves no client blocked or watching", async () => {
    const { server, redis, connect } = await start();
    const other = connect();
    await other.watch("k");
    const fault = server.inject({ command: "get", delayMs: 1e9 });
    const held = redis.pipeline().get("k").blpop("q", 0).set("old", 1).exec();
    await expect.poll(() => fault.hits).toBe(1);
    await server.reset();
    expect((await held).map(([, reply]) => reply)).toEqual([null, null, "OK"]);
    expect(await other.multi().dbsize().exec()).toEqual([[null, 0]]);
  });

  test("is refused once the server has stopped", async () => {
    const { server } = await start();
    await server.close();
    await expect(server.reset()).rejects.toMatchObject({ code: "closed" });
  });
});

describe("an outage", () => {
  /** Gives "connected", or the code of the error. */
  async function knock(where) {
    const socket = net.connect(where);
    return once(socket, "connect")
      .then(
        () => "connected",
        ({ code }) => code,
      )
      .finally(() => socket.destroy());
  }

  test("closes every port and connection at once, and opens the ports at once when it is removed", async () => {
    const path = join(temporaryDir(), "socket");
    const { server, redis } = await start({ rest: true, settings: { unixsocket: path } });
    const places = [server.port, new URL(server.rest.url).port].map((port) => ({ host: "127.0.0.1", port }));
    const knockAll = () => Promise.all([...places, { path }].map(knock));
    await redis.set("k", 1);
    for (let round = 0; round < 5; round++) {
      const outage = server.inject({ unreachable: true });
      const refused = once(redis, "error");
      expect(await knockAll()).toEqual(["ECONNREFUSED", "ECONNREFUSED", "ENOENT"]);
      await refused;
      outage.remove();
      expect(await knockAll()).toEqual(["connected", "connected", "connected"]);
      expect(await redis.get("k")).toBe("1");
    }
  });

  test("outlasts a restart, and ends with a reset", async () => {
    const { server } = await start();
    const place = { host: "127.0.0.1", port: server.port };
    server.inject({ unreachable: true });
    await server.restart();
    expect(await knock(place)).toBe("ECONNREFUSED");
    await server.reset();
    expect(await knock(place)).toBe("connected");
  });

  test("says so if the port has been taken meanwhile", async () => {
    const { server, redis } = await start();
    redis.disconnect();
    const outage = server.inject({ unreachable: true });
    const squatter = net.createServer().listen(server.port, "127.0.0.1");
    onTestFinished(() => squatter.close());
    await once(squatter, "listening");
    expect(() => outage.remove()).toThrow("EADDRINUSE");
  });
});

describe("a fault", () => {
  test("holds for the very next command, and has counted it by the reply", async () => {
    const { server, redis } = await start();
    for (let round = 0; round < 300; round++) {
      const fault = server.inject({ command: "get", error: `ERR ${round}` });
      await expect(redis.get("k")).rejects.toThrow(`ERR ${round}`);
      expect(fault.hits).toBe(1);
      fault.remove();
      expect(await redis.get("k")).toBe(null);
    }
  });

  test.each([
    ["before", 1],
    ["after", 2],
  ])("that disconnects %s makes a retried INCR give %i", async (disconnect, count) => {
    const { server, redis } = await start();
    server.inject({ command: "incr", times: 1, disconnect });
    expect(await redis.incr("n")).toBe(count);
  });

  test("delays one client, and its later commands, on the server's clock", async () => {
    const { server, redis, connect } = await start();
    await server.setClock(0);
    const fault = server.inject({ key: "slow", command: "set", delayMs: 5000 });
    const replies = Promise.all([redis.set("slow", 1), redis.get("slow")]);
    await expect.poll(() => fault.hits).toBe(1);
    expect(await connect().get("slow")).toBe(null);
    await server.advanceClock(5000);
    expect(await replies).toEqual(["OK", "1"]);
  });

  test("may name the server's own commands, and no unknown one", async () => {
    const { server, redis } = await start();
    server.inject({ command: "wait", error: "ERR no" });
    await expect(redis.wait(0, 0)).rejects.toThrow("ERR no");
    expect(() => server.inject({ command: "wiat", error: "ERR no" })).toThrow("no command");
  });
});

test("faults and recordings outlast a restart, and a recording can be read after the end", async () => {
  const { server, redis } = await start();
  const recording = server.record();
  const fault = server.inject({ command: "del", error: "ERR no" });
  await redis.eval("return redis.call('SET', 'k', 1)", 0);
  await server.restart();
  await expect(redis.del("k")).rejects.toThrow("ERR no");
  await redis.get("k");
  await server.close();
  expect([fault.hits, recording.commands.map(({ name }) => name)]).toEqual([1, ["eval", "set", "get"]]);
});

test("no control keeps memory for each time that it is used", async () => {
  const program = fileURLToPath(new URL("fixtures/controls-program.mjs", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, ["--expose-gc", program]);
  expect(JSON.parse(stdout)).toEqual([]);
});

test("a failure that kept writes is found with a password, in an outage and after a crash, until a reset", async () => {
  const { server, redis } = await start({ settings: { "faillog-max-len": 0 } });
  await redis.config("SET", "requirepass", "secret");
  await assertNothingFailedHalfway(server);
  await redis.multi().set("a", "x").incr("a").exec();
  const outage = server.inject({ unreachable: true });
  await server.crash();
  await expect(assertNothingFailedHalfway(server)).rejects.toThrow("2. incr a  <- ERR value is not an integer");
  outage.remove();
  await server.restart();
  await expect(assertNothingFailedHalfway(server)).rejects.toThrow("kept 1 write");
  await server.reset();
  await assertNothingFailedHalfway(server);
});
