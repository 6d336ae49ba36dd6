// An app's tests, which know nothing of Onelane but `onelane/testing`. Each runner's file passes in its own functions.
const assert = require("node:assert/strict");
const { once } = require("node:events");
const http = require("node:http");
const net = require("node:net");
const tls = require("node:tls");
const Bull = require("bull");
const { FlowProducer, Queue, Worker } = require("bullmq");
const { startServer } = require("onelane");
const { allow, explore, inject, record, reset } = require("onelane/testing");

const IOREDIS = ["ioredis", "ioredis-5.0", "iovalkey"];
const NODE_REDIS = ["redis-4", "redis-5", "redis"];
/** A real Redis listens here, and must never hear from us. */
const port = Number(process.env.REAL_PORT);
const url = `redis://localhost:${port}`;

module.exports = ({ test, afterEach, timers }) => {
  const cleanUps = [];
  const later = (task) => cleanUps.unshift(task);
  afterEach(async () => {
    timers.restore();
    reset();
    for (const task of cleanUps.splice(0)) await task();
  });

  function keep(client) {
    later(() => (client.destroy ? client.isOpen && client.destroy() : client.disconnect()));
    return client.on("error", () => {});
  }
  const ioredis = (name, ...args) => keep(new (require(name))(...args));
  async function nodeRedis(name, options, factory = "createClient") {
    const client = keep(require(name)[factory](options));
    await client.connect();
    return client;
  }
  const everyClient = async (address) => [
    ...IOREDIS.map((name) => ioredis(name, address)),
    ...(await Promise.all(NODE_REDIS.map((name) => nodeRedis(name, { url: address })))),
  ];
  async function listening(server) {
    await once(server.listen(0, "127.0.0.1"), "listening");
    later(() => server.close());
    return server.address().port;
  }

  test("all the libraries share the engine of an address", async () => {
    for (const client of await everyClient(url)) await client.incr("n");
    assert.equal(await ioredis("ioredis", port, "127.0.0.1").get("n"), "6");
    assert.equal(await ioredis("ioredis", port, "elsewhere.invalid").get("n"), null);
  });

  test("TLS, credentials, unknown hosts and Unix sockets make no difference", async () => {
    for (const client of await everyClient("rediss://app:secret@cache.invalid:6380/2")) await client.incr("n");
    assert.equal(await ioredis("ioredis", "redis://:secret@cache.invalid:6380/2").get("n"), "6");
    await ioredis("iovalkey", "/run/none.sock").set("k", "v");
    assert.equal(await (await nodeRedis("redis", { socket: { path: "/run/none.sock" } })).get("k"), "v");
  });

  test("cluster clients share one cluster, whichever node they ask", async () => {
    const nodes = [1, 2, 3].map((n) => ({ host: `node${n}.invalid`, port }));
    const clusters = IOREDIS.map((name) => keep(new (require(name).Cluster)(nodes, { redisOptions: { tls: {} } })));
    const rootNodes = nodes.map((socket) => ({ socket }));
    for (const name of NODE_REDIS) clusters.push(await nodeRedis(name, { rootNodes }, "createCluster"));
    await clusters[0].subscribe("news");
    const heard = once(clusters[0], "message");
    await clusters[5].publish("news", "hello");
    for (const cluster of clusters) await cluster.incr("n");
    assert.deepEqual([await clusters[1].get("n"), [...(await heard)]], ["6", ["news", "hello"]]);
    await assert.rejects(clusters[0].mget("a", "b"), /CROSSSLOT/);
  });

  test("a cluster's address map leads back to the cluster", async () => {
    const [node, mapped] = [{ host: "node.invalid", port }, (host) => () => ({ host, port })];
    await keep(new (require("ioredis").Cluster)([node], { natMap: mapped("one.invalid") })).incr("n");
    const options = { rootNodes: [{ socket: node }], nodeAddressMap: mapped("two.invalid") };
    assert.equal(await (await nodeRedis("redis", options, "createCluster")).incr("n"), 2);
  });

  test("a job in a sandboxed process cannot reach the real server either", async () => {
    const connection = { host: "localhost", port };
    const [queue, worker] = [
      new Queue("far", { connection }),
      new Worker("far", `${__dirname}/job.cjs`, { connection }),
    ];
    later(() => Promise.all([worker.close(), queue.close()]));
    await queue.add("count", { url });
    assert.equal((await once(worker, "completed"))[1], 1);
  });

  test("ioredis can connect again as soon as a command has failed for a disconnection", async () => {
    for (const pause of [(redis) => redis.ping(), () => new Promise(process.nextTick), () => {}]) {
      const redis = ioredis("ioredis", url);
      await pause(redis);
      redis.disconnect();
      await assert.rejects(redis.ping(), /closed/);
      await redis.connect();
      assert.equal(await redis.ping(), "PONG");
    }
  });

  test("Sentinel clients share the engine of a name", async () => {
    const sentinels = [{ host: "localhost", port }];
    for (const name of IOREDIS) await ioredis(name, { sentinels, name: "Main" }).incr("n");
    for (const name of NODE_REDIS.slice(1)) {
      await (await nodeRedis(name, { sentinelRootNodes: sentinels, name: "Main" }, "createSentinel")).incr("n");
    }
    assert.equal(await ioredis("ioredis", { sentinels, name: "Main", role: "slave" }).get("n"), "5");
    assert.equal(await ioredis("ioredis", { sentinels, name: "main" }).get("n"), null);
  });

  test("Bull runs a job on its own copy of ioredis", async () => {
    const queue = new Bull("resize", url);
    later(() => queue.close());
    queue.process(async ({ data }) => data.size * 2);
    assert.equal(await (await queue.add({ size: 21 })).finished(), 42);
    await queue.obliterate({ force: true });
  });

  test("BullMQ's flows keep their children, also after a reset", async () => {
    const connection = { host: "localhost", port };
    const [flows, queue] = [new FlowProducer({ connection }), new Queue("parts", { connection })];
    later(() => Promise.all([flows.close(), queue.close()]));
    for (let round = 0; round < 2; round++) {
      await flows.add({ name: "whole", queueName: "wholes", children: [{ name: "part", queueName: "parts" }] });
      assert.equal(await queue.getWaitingCount(), 1);
      reset();
    }
  });

  test("every client connects and follows the time under fake timers", async () => {
    timers.fake();
    const clients = await everyClient(url);
    for (const [at, client] of clients.entries()) await client.multi().set(`${at}`, "v").expire(`${at}`, 60).exec();
    await timers.advance(59_000);
    for (const client of clients) assert.equal(await client.ttl("0"), 1);
    await timers.advance(1001);
    for (const [at, client] of clients.entries()) assert.equal(await client.get(`${at}`), null);

    let hasRun = false;
    setImmediate(() => {
      hasRun = true;
    });
    await clients[5].ping();
    assert.equal(hasRun, false, "the test's own setImmediate stays fake");
  });

  test("a BullMQ job that is delayed by an hour runs without a wait", async () => {
    timers.fake();
    const connection = { host: "localhost", port };
    const [queue, worker] = [new Queue("mail", { connection }), new Worker("mail", async () => 1, { connection })];
    await queue.add("welcome", {}, { delay: 3_600_000 });
    await timers.advance(3_590_000);
    assert.equal(await queue.getCompletedCount(), 0);
    await timers.advance(20_000);
    assert.equal(await queue.getCompletedCount(), 1);
    await Promise.all([worker.close(), queue.close()]);
  });

  test("an outage gives each client the error of a closed port, until it is removed", async () => {
    const clients = await everyClient(url);
    const outage = inject({ unreachable: true });
    const refusal = (client) =>
      new Promise((resolve) => client.on("error", (error) => error.code === "ECONNREFUSED" && resolve(error.message)));
    for (const message of await Promise.all(clients.map(refusal)))
      assert.equal(message, `connect ECONNREFUSED 127.0.0.1:${port}`);
    outage.remove();
    for (const client of clients) assert.equal(await client.ping(), "PONG");
  });

  test("faults and recordings hold for engines that are made later", async () => {
    const recording = record({ command: ["incr", "decr"] });
    inject({ command: "incr", skip: 1, times: 1, error: "READONLY try later" });
    await ioredis("iovalkey", "redis://first.invalid").incr("n");
    const second = await nodeRedis("redis-4", { url: "redis://second.invalid" });
    await assert.rejects(second.incr("n"), /READONLY/);
    await second.decr("n");
    assert.equal(recording.commands.map(({ name }) => name).join(), "incr,decr");
  });

  test("the race finder orders the app's own client, also with automatic pipelines and crashes", async () => {
    const own = ioredis("ioredis", url, { enableAutoPipelining: true });
    const add = async () => own.set("n", Number(await own.get("n")) + 1);
    await assert.rejects(explore({ clients: [add, add], check: "serial" }), /1 and client 2 both read n.*cases\.cjs:/s);
    const incr = () => own.incr("n");
    assert.equal((await explore({ clients: [incr, incr], check: "serial", crashes: true })).coverage, "all");
    assert.equal(await own.get("n"), null);
  });

  test("a client that we do not know is stopped before it connects to a Redis address", async () => {
    await ioredis("ioredis", url).ping();
    for (const open of [() => net.connect(port, "localhost"), () => tls.connect({ port, servername: "a.invalid" })]) {
      const socket = open();
      socket.write("PING\r\n");
      const [error] = await once(socket, "error");
      assert.equal(error.code, "real-redis");
    }
  });

  test("elsewhere it is stopped at its first command, unless the address is allowed", async () => {
    const received = [];
    const server = net.createServer((socket) => socket.on("data", (bytes) => socket.end(String(received.push(bytes)))));
    const own = await listening(server);
    const ping = () => once(new net.Socket().connect(own, "127.0.0.1").end("*1\r\n$4\r\nPING\r\n"), "data");
    await assert.rejects(ping(), new RegExp(`allow\\("127.0.0.1:${own}"\\)`));
    const permission = allow(`redis://localhost:${own}`);
    assert.equal(String(await ping()), "1");
    permission.remove();
    await assert.rejects(ping(), { code: "real-redis" });
  });

  test("other traffic is left alone, also when it starts in a client's listener", async () => {
    const own = await listening(http.createServer((_request, response) => response.end("hello")));
    assert.equal(await (await fetch(`http://localhost:${own}`, { headers: { connection: "close" } })).text(), "hello");
    const client = keep(require("redis").createClient({ url }));
    const opened = new Promise((resolve) => client.on("connect", () => resolve(net.connect({ port: own }))));
    await client.connect();
    assert.ok((await opened).destroy() instanceof net.Socket);
  });

  test("servers from startServer are left alone, and can replicate", async () => {
    const primary = await startServer();
    const replica = await startServer({ settings: { replicaof: `127.0.0.1 ${primary.port}` } });
    later(() => Promise.all([replica.close(), primary.close()]));
    const recording = primary.record({ command: "incr" });
    const clients = await everyClient(`redis://localhost:${primary.port}`);
    for (const client of clients) await client.incr("n");
    assert.equal(recording.commands.length, 6);
    await clients[0].set("last", 1);
    assert.equal(await clients[0].wait(1, 20_000), 1);
  });
};
