import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { showReply } from "../support/show.js";

const BINARY = process.env.ONELANE_REDIS_SERVER ?? "redis-server";

/** As in "7.0", or undefined if there is no such program. */
export const REDIS_VERSION = spawnSync(BINARY, ["--version"], { encoding: "utf8" }).stdout?.match(/v=(\d+\.\d+)/)?.[1];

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

/** A private Redis on a Unix socket, with one connection to it. */
export async function startRedis(extraFlags = []) {
  const dir = mkdtempSync(join(tmpdir(), "onelane-redis-"));
  const path = join(dir, "socket");
  // A high hz ends time-outs promptly, and the C locale makes SORT compare bytes.
  const flags = ["--port", "0", "--unixsocket", path, "--dir", dir, "--save", "", "--hz", "500"];
  const server = spawn(BINARY, [...flags, ...extraFlags], { stdio: "ignore", env: { ...process.env, LC_ALL: "C" } });
  const exited = once(server, "exit");
  const connections = [await openConnection(path)];

  return {
    send: connections[0].send,
    async connect() {
      connections.push(await openConnection(path));
      return connections.at(-1);
    },
    async stop() {
      for (const { socket } of connections) socket.destroy();
      server.kill("SIGKILL");
      await exited;
      rmSync(dir, { recursive: true });
    },
  };
}
