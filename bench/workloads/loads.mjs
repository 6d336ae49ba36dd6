// Ways to put load on a server. Each gives how much got done in a second.
import { once } from "node:events";
import { connect } from "node:net";
import { elapsedMs, rate } from "../servers.mjs";

const encode = (words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join("")}`;

export const KEY = "key:__rand_int__";

const rateOn = async (server, count, work) =>
  (1000 * count) / (await server.timingThreads(count, () => elapsedMs(work)));

/** For a client, and not a server. Each command is awaited. */
export const oneByOne = (count, send) => (redis) => rate(count, (i) => send(redis, i));

/** One ioredis client stores 600 pages of HTML, of about 100 KB each. */
export function pages(server) {
  const page = Array.from({ length: 4000 }, (_, i) => `<li id="i${(i * 7919) % 10_007}">item ${i}</li>`).join("");
  return server.timingThreads(600, () => oneByOne(600, (redis, i) => redis.set(`page:${i}`, page))(server.client));
}

export const plain =
  (options, ...command) =>
  async (server) =>
    (await server.load(`-r 100000 ${options}`, ...command)).perSecond;

export const reading =
  (options, filling = "-n 200000") =>
  async (server) => {
    await plain(`${filling} -P 16 -t set`)(server);
    return plain(`${options} -t get`)(server);
  };

export const script =
  ({ source, argument, reply }, options) =>
  async (server) => {
    const sha = await server.client.script("LOAD", source);
    await server.client.del("probe");
    const first = String(await server.client.evalsha(sha, 1, "probe", argument));
    if (first !== reply) throw new Error(`The script answered ${first}, not ${reply}`);
    return plain(options, "EVALSHA", sha, 1, KEY, argument)(server);
  };

/** 20 connections each send 16 transactions of two writes at a time. */
export async function transactions(server) {
  const { port } = server;
  const [connections, depth, batches] = [20, 16, 600];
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
  return rateOn(server, connections * depth * batches, () =>
    Promise.all(Array.from({ length: connections }, converse)),
  );
}

/** Messages delivered: one publisher sends `depth` of 100 bytes at a time to 500 subscribers. */
export const fanOut = (depth, count) => async (server) => {
  const { port, client } = server;
  const text = "x".repeat(100);
  const sockets = Array.from({ length: 500 }, () => connect({ host: "127.0.0.1", port }));
  await Promise.all(sockets.map((socket) => socket.write(encode(["SUBSCRIBE", "news"])) && once(socket, "data")));
  const received = sockets.map((socket) => {
    let left = count * encode(["message", "news", text]).length;
    return new Promise((resolve) =>
      socket.on("data", ({ length }) => {
        left -= length;
        if (left === 0) resolve();
      }),
    );
  });
  const perSecond = await rateOn(server, sockets.length * count, async () => {
    for (let sent = 0; sent < count; sent += depth) {
      await client.pipeline(Array(depth).fill(["publish", "news", text])).exec();
    }
    await Promise.all(received);
  });
  for (const socket of sockets) socket.destroy();
  return perSecond;
};
