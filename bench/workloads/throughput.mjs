import { once } from "node:events";
import { connect } from "node:net";
import { Queue, Worker } from "bullmq";
import { beside, elapsedMs, IN_MEMORY, inTurns, logged, ONELANE, withServer } from "../servers.mjs";
import { JSON_CART, RANKING, STOCK, TOKEN_BUCKET } from "./scripts.mjs";

const KEY = "key:__rand_int__";

const plain =
  (options, ...command) =>
  async (server) =>
    (await server.load(`-r 100000 ${options}`, ...command)).perSecond;

const reading =
  (options, filling = "-n 200000") =>
  async (server) => {
    await plain(`${filling} -P 16 -t set`)(server);
    return plain(`${options} -t get`)(server);
  };

const script =
  ({ source, argument, reply }, options) =>
  async (server) => {
    const sha = await server.client.script("LOAD", source);
    await server.client.del("probe");
    const first = String(await server.client.evalsha(sha, 1, "probe", argument));
    if (first !== reply) throw new Error(`The script answered ${first}, not ${reply}`);
    return plain(options, "EVALSHA", sha, 1, KEY, argument)(server);
  };

/** 20 connections each send 16 transactions of two writes at a time. */
async function transactions({ port }) {
  const [connections, depth, batches] = [20, 16, 600];
  const encode = (words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join("")}`;
  const expected = "+OK\r\n+QUEUED\r\n+QUEUED\r\n*2\r\n+OK\r\n+OK\r\n".repeat(depth);
  async function converse(_, id) {
    const commands = [["MULTI"], ["SET", `from:${id}`, "90"], ["SET", `to:${id}`, "110"], ["EXEC"]];
    const batch = Buffer.from(commands.map(encode).join("").repeat(depth));
    const socket = connect({ host: "127.0.0.1", port, noDelay: true }).setEncoding("latin1");
    for (let sent = 0; sent < batches; sent++) {
      socket.write(batch);
      let replies = "";
      while (replies.length < expected.length) replies += await once(socket, "data");
      if (replies !== expected) throw new Error(`Unexpected replies: ${replies.slice(0, 80)}`);
    }
    socket.destroy();
  }
  const ms = await elapsedMs(() => Promise.all(Array.from({ length: connections }, converse)));
  return (1000 * connections * depth * batches) / ms;
}

/** Jobs are added, and completed by one worker that runs 50 at a time. */
async function jobs({ port }) {
  const count = 10_000;
  const connection = { host: "127.0.0.1", port };
  const queue = new Queue("bench", { connection, defaultJobOptions: { removeOnComplete: true } });
  const worker = new Worker("bench", async () => {}, { connection, concurrency: 50 });
  let left = count;
  const completed = new Promise((resolve) => worker.on("completed", () => --left === 0 && resolve()));
  const ms = await elapsedMs(async () => {
    for (let added = 0; added < count; added += 500)
      await queue.addBulk(Array(500).fill({ name: "job", data: { added } }));
    await completed;
  });
  await Promise.all([worker.close(), queue.close()]);
  return (1000 * count) / ms;
}

const row = (name, measure, flags = IN_MEMORY) => ({ name, unit: "/s", measure: beside(flags, measure) });

export const throughput = {
  title: "Throughput",
  peer: "Redis",
  isCharted: true,
  workloads: [
    row("Script that computes, pipelined", script(RANKING, "-n 20000 -P 16")),
    row("Stock script, pipelined", script(STOCK, "-n 400000 -P 16")),
    row("Token-bucket script, pipelined", script(TOKEN_BUCKET, "-n 200000 -P 16")),
    row("JSON script, pipelined", script(JSON_CART, "-n 50000 -P 16")),
    row("Stock script", script(STOCK, "-n 100000")),
    row("MULTI/EXEC, pipelined", transactions),
    row("BullMQ jobs", jobs),
    row("GET", reading("-n 100000")),
    row("SET", plain("-n 100000 -t set")),
    row("GET, one client", reading("-n 20000 -c 1")),
    row("GET, pipelined", reading("-n 800000 -P 16")),
    ...["SET", "LPUSH", "HSET"].map((name) => row(`${name}, pipelined`, plain(`-n 800000 -P 16 -t ${name}`))),
    row("ZADD, pipelined", plain("-n 300000 -P 16", "ZADD", "board", "__rand_int__", KEY)),
    row("GET of 1 KB", reading("-n 100000", "-n 200000 -d 1024")),
    row("SET of 1 KB", plain("-n 100000 -d 1024 -t set")),
    row("GET of 64 KB", reading("-n 20000 -r 1000", "-n 5000 -r 1000 -d 65536")),
    row("SET of 64 KB", plain("-n 20000 -r 1000 -d 65536 -t set")),
    row("SET under everysec", plain("-n 100000 -t set"), logged("everysec")),
    row("SET under everysec, one client", plain("-n 20000 -c 1 -t set"), logged("everysec")),
    row("SET under everysec, five clients", plain("-n 50000 -c 5 -t set"), logged("everysec")),
    row("SET under everysec, pipelined", plain("-n 600000 -P 16 -t set"), logged("everysec")),
    row("SET under always", plain("-n 50000 -t set"), logged("always")),
    row("GET, 5,000 connections", reading("-n 200000 -c 5000")),
  ],
};

const onAndOff = (name, measure) => ({
  name,
  unit: "/s",
  measure: (rounds) =>
    withServer(ONELANE, [...IN_MEMORY, "--atomic", "yes"], (on) =>
      withServer(ONELANE, IN_MEMORY, (off) =>
        inTurns(
          rounds,
          () => measure(on),
          () => measure(off),
        ),
      ),
    ),
});

export const atomicMode = {
  title: "Atomic mode",
  subject: "On",
  peer: "Off",
  workloads: [
    onAndOff("MULTI/EXEC, pipelined", transactions),
    onAndOff("Stock script, pipelined", script(STOCK, "-n 400000 -P 16")),
  ],
};
