import { once } from "node:events";
import net from "node:net";
import { RdbEnvelope } from "@onelane/engine/border";
import { expect, onTestFinished, test } from "vitest";
import { moodyStore } from "../persistence/support.js";
import { makeCertificate } from "../support/certificate.js";
import { freePort, hasProgram } from "../support/server.js";
import { encode } from "../support/wire.js";
import { caughtUp, ioredis, listen, startNode } from "./support.js";

const LOGGED = ["--appendonly", "yes"];

test("a replica logs in, refuses writes, hears messages, and sees nothing of rolled-back work", async () => {
  const [primary, replica] = await Promise.all([
    startNode(["--requirepass", "secret", "--min-replicas-to-write", 1], { password: "secret" }),
    startNode(["--masterauth", "wrong-secret", "--replica-serve-stale-data", "no"]),
  ]);
  await replica.client.replicaof("127.0.0.1", primary.port);
  await expect.poll(replica.output).toContain("WRONGPASS");
  await expect(replica.client.get("a")).rejects.toThrow(/^MASTERDOWN/);
  await expect(primary.client.set("a", 1)).rejects.toThrow(/^NOREPLICAS/);
  await replica.client.config("SET", "masterauth", "secret");
  await expect.poll(() => primary.info("min_slaves_good_slaves")).toBe("1");
  await expect(replica.client.set("a", 1)).rejects.toThrow(/^READONLY/);
  await expect(replica.client.eval("redis.call('set', 'a', 1)", 0)).rejects.toThrow(/^READONLY/);

  const subscriber = await replica.connect();
  await subscriber.send("SUBSCRIBE news");
  const failing =
    "#!lua flags=atomic\nredis.call('set', 'undone', 1) redis.call('publish', 'news', 'undone') error('no')";
  await expect(primary.client.eval(failing, 0)).rejects.toThrow("no");
  await primary.client.multi().set("a", 1).publish("news", "kept").exec();
  expect(await primary.client.wait(1, 0)).toBe(1);
  expect(await subscriber.read()).toBe('["message", "news", "kept"]');
  expect(await replica.client.keys("*")).toEqual(["a"]);
  expect(await primary.client.role()).toEqual([
    "master",
    expect.any(Number),
    [["127.0.0.1", `${replica.port}`, expect.any(String)]],
  ]);
  expect(replica.output()).not.toContain("secret");
});

test("a chain follows a promotion without full syncs, and a replica keeps on disk what it got", async () => {
  const [first, second, third] = await Promise.all([startNode(), startNode(LOGGED), startNode()]);
  await second.client.set("own", 1);
  await first.client.pipeline().select(3).set("copied", 1).exec();
  await first.client.function("LOAD", "#!lua name=lib\nredis.register_function('one', function() return 1 end)");
  await second.follow(first);
  await first.client.set("streamed", 1);
  await third.follow(second);
  await first.client.set("chained", 1);
  expect(await first.client.call("WAITAOF", 0, 1, 0)).toEqual([0, 1]);
  await caughtUp(first, second, third);

  const blocked = await first.connect();
  blocked.write(encode("BLPOP", "queue", 0));
  await expect.poll(() => first.info("blocked_clients")).toBe("1");
  await first.client.config("SET", "repl-ping-replica-period", 3600);
  await caughtUp(first, second);
  await second.client.replicaof("NO", "ONE");
  await first.follow(second);
  expect(await blocked.read()).toMatch(/^-UNBLOCKED/);
  await second.client.pipeline().select(3).set("promoted", 1).exec();
  await caughtUp(second, first, third);
  expect([await second.info("sync_full"), await second.info("sync_partial_ok")]).toEqual(["1", "2"]);

  await second.stop();
  for (const { client } of [first, third, await startNode(LOGGED, { dir: second.dir })]) {
    await client.select(0);
    expect(await client.keys("*")).toEqual([]);
    await client.select(3);
    expect((await client.keys("*")).sort()).toEqual(["chained", "copied", "promoted", "streamed"]);
    expect(await client.function("LIST")).toHaveLength(1);
  }
});

test("a replica that is promoted before its store has the full sync holds writes until it has", async () => {
  const store = moodyStore();
  const flags = [...LOGGED, ...store.flags];
  const [primary, replica] = await Promise.all([startNode(), startNode(flags, store)]);
  await primary.client.set("synced", 1);
  store.set("stall", "commitDraft");
  await replica.follow(primary);
  const writer = await replica.connect();
  writer.write(encode("REPLICAOF", "NO", "ONE") + encode("SET", "promoted", 1));
  expect(await writer.read()).toBe("+OK");
  expect(await replica.client.mget("synced", "promoted")).toEqual(["1", null]);
  store.clear("stall", "commitDraft");
  expect(await writer.read()).toBe("+OK");
  await replica.stop();
  expect(await (await startNode(flags, store)).client.mget("synced", "promoted")).toEqual(["1", "1"]);
});

test("a replica gets no write that the primary's store has not taken, even by reconnecting", async () => {
  const store = moodyStore();
  const [primary, replica] = await Promise.all([startNode([...LOGGED, ...store.flags], store), startNode()]);
  await replica.follow(primary);
  store.set("fail", "append");
  expect(await (await primary.connect()).send("SET doubtful 1")).toBe("closed");
  await expect.poll(async () => Number(await primary.info("sync_partial_ok"))).toBeGreaterThan(1);
  expect(await replica.client.get("doubtful")).toBeNull();
  store.clear("fail", "append");
  await expect.poll(() => replica.client.get("doubtful")).toBe("1");
});

test.runIf(hasProgram("openssl", "replication over TLS"))(
  "over TLS a replica follows only a known primary",
  async () => {
    const [known, unknown] = ["known", "unknown"].map((name) => makeCertificate(name));
    const port = await freePort();
    const primary = await startNode(["--tls-port", port, "--tls-auth-clients", "no", ...known.flags]);
    const following = ["--tls-replication", "yes", "--replicaof", "127.0.0.1", port];
    const [trusting, wary] = await Promise.all(
      [known, unknown].map(({ flags }) => startNode([...following, ...flags])),
    );
    await primary.client.set("a", 1);
    await expect.poll(() => trusting.client.get("a")).toBe("1");
    await expect.poll(wary.output).toMatch(/self.signed certificate/);
    expect(await wary.client.get("a")).toBeNull();
  },
);

test("a client that asks for the functions alone gets a file without keys", async () => {
  const primary = await startNode();
  await primary.client.set("some-key", 1);
  await primary.client.function("LOAD", "#!lua name=lib\nredis.register_function('one', function() return 1 end)");
  const tool = await primary.connect();
  expect(await tool.send("REPLCONF rdb-only 1 rdb-filter-only functions")).toBe("+OK");
  tool.write(encode("SYNC"));
  const file = await tool.readToEnd();
  expect(file).toMatch(/^\n*\$\d+\r\nREDIS0010.*name=lib/s);
  expect(file).not.toContain("some-key");
});

/** Answers the handshake, and hands over the socket at each PSYNC. */
async function mockPrimary() {
  const syncs = [];
  const { port } = await listen((socket) =>
    socket.on("data", (request) => {
      if (request.includes("PSYNC")) syncs.push({ socket, request: `${request}` });
      else if (!request.includes("ACK") && request.includes("*")) socket.write("+OK\r\n");
    }),
  );
  async function nextSync() {
    await expect.poll(() => syncs.length).toBeGreaterThan(0);
    return syncs.shift();
  }
  return { port, nextSync };
}

function fullSync(alter = (rdb) => rdb) {
  const envelope = new RdbEnvelope(10);
  const record = Buffer.from("\x00\x03new\x011");
  envelope.add(record);
  const rdb = Buffer.concat([envelope.header, record, envelope.trailer()]).toString("latin1");
  return Buffer.from(`+FULLRESYNC ${"a".repeat(40)} 0\r\n$${rdb.length}\r\n${alter(rdb)}`, "latin1");
}

test("a replica shows nothing of a damaged sync or half a transaction, and only hides expired keys", async () => {
  const [primary, replica] = await Promise.all([mockPrimary(), startNode()]);
  await replica.client.set("old", 1);
  await replica.client.replicaof("127.0.0.1", primary.port);
  (await primary.nextSync()).socket.write(fullSync((rdb) => rdb.replace("new", "now")));
  await expect.poll(replica.output).toContain("the checksum does not match");
  expect(await replica.client.keys("*")).toEqual(["old"]);

  const whole = encode("SET", "gone", 1, "PXAT", 1);
  const half = encode("MULTI") + encode("SET", "half", 1);
  const { socket } = await primary.nextSync();
  socket.write(Buffer.concat([fullSync(), Buffer.from(whole + half)]));
  await expect.poll(() => replica.client.client("LIST", "TYPE", "MASTER")).toContain("multi=1");
  expect(await replica.client.mget("old", "new", "half", "gone")).toEqual([null, "1", null, null]);
  expect(await replica.client.dbsize()).toBe(2);

  socket.destroy();
  const resumed = await primary.nextSync();
  expect(resumed.request).toBe(encode("PSYNC", "a".repeat(40), whole.length + 1));
  resumed.socket.write(`+CONTINUE\r\n${half}${encode("EXEC")}`);
  await expect.poll(() => replica.client.get("half")).toBe("1");
  await replica.client.replicaof("NO", "ONE");
  await expect.poll(() => replica.client.dbsize()).toBe(2);
});

test("a replica takes what it can of RediSearch's writes, and syncs again only if it might miss a change to keys", async () => {
  const [primary, replica] = await Promise.all([mockPrimary(), startNode()]);
  await replica.client.replicaof("127.0.0.1", primary.port);
  const stream = [
    "FT._CREATEIFNX books SCHEMA title TEXT",
    "FT._CREATEIFNX drafts SCHEMA title TEXT",
    "FT._ALIASADDIFNX shelf books",
    "MULTI",
    "DEL new",
    "FT._DROPINDEXIFX drafts _FORCEKEEPDOCS",
    "FT._DROPINDEXIFX unsynced _FORCEKEEPDOCS",
    "HSET book title whale",
    "EXEC",
    "FT._DROPINDEXIFX unsynced DD",
  ].map((line) => encode(...line.split(" ")));
  (await primary.nextSync()).socket.write(Buffer.concat([fullSync(), Buffer.from(stream.join(""))]));
  expect((await primary.nextSync()).request).toBe(encode("PSYNC", "?", -1));
  const { send } = await replica.connect();
  expect([await send("FT._LIST"), await send("FT.SEARCH shelf whale NOCONTENT"), await send("KEYS *")]).toEqual([
    "[+books]",
    '[:1, "book"]',
    '["book"]',
  ]);
  await expect.poll(replica.output).toMatch(/Left out FT.DROPINDEX.*unsynced/);
});

test("a replica applies none of a transaction that has a second MULTI in it", async () => {
  const [primary, replica] = await Promise.all([mockPrimary(), startNode()]);
  await replica.client.replicaof("127.0.0.1", primary.port);
  const stream = [["MULTI"], ["SET", "a", 1], ["MULTI"], ["SET", "b", 1], ["EXEC"]].map((words) => encode(...words));
  (await primary.nextSync()).socket.write(Buffer.concat([fullSync(), Buffer.from(stream.join(""))]));
  await expect.poll(replica.output).toContain("a MULTI inside a transaction");
  expect(await replica.client.keys("*")).toEqual(["new"]);
});

test("a replica that does not read is dropped, and holds up no compaction", async () => {
  const primary = await startNode([...LOGGED, "--repl-timeout", 1]);
  const fill = "for n = 1, 300 do redis.call('set', n, string.rep('x', 100000)) end";
  async function connectDeafReplica() {
    const socket = net.connect(primary.port, "127.0.0.1").on("error", () => {});
    onTestFinished(() => void socket.destroy());
    await once(socket.pause(), "connect");
    socket.write(encode("REPLCONF", "capa", "eof") + encode("PSYNC", "?", -1));
    await expect.poll(() => primary.info("slave0")).toContain("state=send_bulk");
  }
  await primary.client.eval(fill, 0);
  await connectDeafReplica();
  await primary.client.bgrewriteaof();
  await expect.poll(primary.output).toMatch(/longer than repl-timeout.*Compaction finished/s);

  await primary.client.config("SET", "repl-timeout", 60, "client-output-buffer-limit", "replica 8mb 0 0");
  await connectDeafReplica();
  await ioredis({ port: primary.port }).eval(fill, 0);
  await expect.poll(() => primary.info("connected_slaves")).toBe("0");
  await expect.poll(primary.output).toContain("client-output-buffer-limit");
});
