import { once } from "node:events";
import { connect } from "node:net";
import { vi } from "vitest";
import { REDIS_VERSION, spawnRedis } from "../../../../scripts/testing/redis-server.js";
import { showReply } from "../support/show.js";

export { REDIS_VERSION };

const frame = (words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join("")}`;

async function openConnection(path) {
  const open = async () => {
    const socket = connect(path).setEncoding("latin1");
    await once(socket, "connect");
    return socket;
  };
  const socket = await vi.waitFor(open, { timeout: 30_000 });
  const chunks = socket[Symbol.asyncIterator]();
  let input = "";

  async function nextReply() {
    let parsed = showReply(input);
    for (; parsed === undefined; parsed = showReply(input)) {
      const { value, done } = await chunks.next();
      if (done) throw new Error("Redis closed the connection");
      input += value;
    }
    const reply = input.slice(0, parsed[1]);
    input = input.slice(parsed[1]);
    return reply;
  }

  return {
    socket,
    nextReply,
    /** Returns the RESP of each reply. */
    async send(requests) {
      socket.write(requests.map(frame).join(""), "latin1");
      const replies = [];
      while (replies.length < requests.length) replies.push(await nextReply());
      return replies;
    },
  };
}

/** A private Redis on a Unix socket, with a first connection to it. */
export async function startRedis(extraFlags = []) {
  const { path, stop } = spawnRedis(extraFlags);
  const connections = [await openConnection(path)];

  return {
    send: connections[0].send,
    async connect() {
      connections.push(await openConnection(path));
      return connections.at(-1);
    },
    async stop() {
      for (const { socket } of connections) socket.destroy();
      await stop();
    },
  };
}
