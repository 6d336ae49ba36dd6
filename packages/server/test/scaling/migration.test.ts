import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../src/index.js";
import { connect, encode } from "../support/wire.js";
import { caughtUp, listen, startNode } from "./support.js";

const CANNOT_READ = "-IOERR error or timeout reading to target instance";

test("MIGRATE moves what the target accepts, and replicas lose just those keys", async () => {
  const [source, replica, target] = await Promise.all([
    startNode(["--slowlog-log-slower-than", 0]),
    startNode(),
    startNode(["--requirepass", "secret"], { password: "secret" }),
  ]);
  const { send } = await source.connect();
  const migrate = (rest) => send(`MIGRATE 127.0.0.1 ${target.port} ${rest}`);
  const large = "x".repeat(1_000_000);
  await replica.follow(source);
  await source.client.pipeline().set("large", large).set("timed", 1, "EX", 500).mset("busy", 1, "kept", 1).exec();
  await target.client.pipeline().select(2).set("busy", 2).exec();

  expect(await migrate("kept 2 60000 AUTH wrong")).toMatch(/^-ERR Target instance replied with error: WRONGPASS/);
  expect(await migrate("kept 99 60000 AUTH secret")).toMatch(/DB index is out of range$/);
  expect(await target.info("db0")).toBeUndefined();
  expect(await migrate('"" 2 60000 AUTH2 default secret KEYS large absent busy timed')).toMatch(/: BUSYKEY/);
  expect(await migrate("kept 2 60000")).toMatch(/: NOAUTH/);
  expect(await migrate("kept 2 60000 COPY AUTH2 default secret")).toBe("+OK");
  expect(await source.info("migrate_cached_sockets")).toBe("1");
  expect(await target.client.mget("large", "busy", "kept")).toEqual([large, "2", "1"]);
  expect(await target.client.ttl("timed")).toBeGreaterThan(0);
  await caughtUp(source, replica);
  for (const { client } of [source, replica]) expect((await client.keys("*")).sort()).toEqual(["busy", "kept"]);
  expect(await send("SLOWLOG GET 100")).not.toContain("secret");

  await target.client.client("KILL", "TYPE", "normal");
  const script =
    "return redis.call('migrate', '127.0.0.1', ARGV[1], KEYS[1], 2, 60000, 'replace', 'auth2', 'default', 'secret')";
  expect(await send("EVAL", `#!lua flags=atomic\n${script}`, 1, "busy", target.port)).toContain(
    "cannot be rolled back",
  );
  expect(await send("EVAL", script, 1, "busy", target.port)).toBe("+OK");
  expect([await source.client.get("busy"), await target.client.get("busy")]).toEqual([null, "1"]);
});

test("a key stays unless the target says OK, and a silent target does not hold up a stop", async () => {
  const server = await startServer();
  onTestFinished(server.close);
  const { send, write } = await connect(server.port);
  let answers = [];
  const { port } = await listen((socket) => socket.on("data", () => answers.shift()?.(socket)));
  const say = (text) => (socket) => socket.write(text);
  const migrate = (timeoutMs) => ["MIGRATE", "127.0.0.1", port, "", 0, timeoutMs, "KEYS", "a", "b"];
  await send("MSET a 1 b 1");

  answers = [say("+OK\r\n"), say("HTTP/1.1 400 Bad Request\r\n")];
  expect(await send(...migrate(60_000))).toBe(CANNOT_READ);
  answers = [say("+OK\r\n"), (socket) => socket.end("+OK\r\n")];
  expect(await send(...migrate(60_000))).toBe(CANNOT_READ);
  expect(await send(...migrate(50))).toMatch(/^-IOERR/);
  expect(await send("KEYS *")).toBe('["b"]');

  await new Promise((resolve) => {
    answers = [resolve];
    write(encode(...migrate(3_600_000)));
  });
  await server.close();
});
