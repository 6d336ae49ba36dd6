import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import net from "node:net";
import { basename, join } from "node:path";
import { Redis } from "ioredis";
import { expect, onTestFinished, vi } from "vitest";
import { launch, temporaryDir } from "../support/server.js";
import { connect } from "../support/wire.js";

export const REDIS = { command: ["redis-server"] };

export function ioredis(options) {
  const client = new Redis({ host: "127.0.0.1", ...options }).on("error", () => {});
  onTestFinished(() => client.disconnect());
  return client;
}

/** A server with a client. It keeps nothing on disk unless the flags say so. */
export async function startNode(flags = [], options = {}) {
  const server = await launch(["--appendonly", "no", "--repl-diskless-sync-delay", 0, ...flags], options);
  const client = ioredis({ port: server.port, password: options.password, enableReadyCheck: false });
  async function info(field) {
    return new RegExp(`^${field}:(.*)\r$`, "m").exec(await client.info())?.[1];
  }
  const linkIs = (status) => expect.poll(() => info("master_link_status")).toBe(status);
  async function follow({ port }) {
    await client.replicaof("127.0.0.1", port);
    await linkIs("up");
  }
  return { ...server, client, info, linkIs, follow };
}

export async function caughtUp(primary, ...replicas) {
  const offset = Number(await primary.info("master_repl_offset"));
  for (const replica of replicas) {
    await replica.linkIs("up");
    await expect.poll(async () => Number(await replica.info("slave_repl_offset"))).toBeGreaterThanOrEqual(offset);
  }
}

/** Listens on a free loopback port until the test ends. */
export async function listen(onSocket) {
  const sockets = new Set();
  const listener = net.createServer((socket) => {
    sockets.add(socket.on("error", () => {}));
    onSocket(socket);
  });
  const dropAll = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    dropAll();
    listener.close();
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return { port: listener.address().port, dropAll };
}

/** Stands between a replica and its primary, so that a test can cut the link. */
export async function startRelay({ port }) {
  let isCut = false;
  let mended = Promise.resolve();
  let release = () => {};
  const relay = await listen(async (socket) => {
    if (isCut) return socket.destroy();
    await mended;
    if (socket.destroyed) return;
    const upstream = net.connect({ host: "127.0.0.1", port, noDelay: true }).on("error", () => socket.destroy());
    socket.on("close", () => upstream.destroy());
    socket.pipe(upstream).pipe(socket);
  });
  return {
    port: relay.port,
    cut() {
      isCut = true;
      relay.dropAll();
    },
    /** Leaves the links that are up, and has new ones wait for `mend`. */
    hold() {
      mended = new Promise((resolve) => (release = resolve));
    },
    drop: relay.dropAll,
    mend() {
      isCut = false;
      release();
    },
  };
}

/** Copies one of the example files to a new folder, with these pieces of its text replaced. */
export function copyExample(name, replacements = {}) {
  let text = readFileSync(new URL(`../../../../examples/${name}`, import.meta.url), "utf8");
  for (const [from, to] of Object.entries(replacements)) {
    expect(text).toContain(from);
    text = text.replace(from, to);
  }
  const path = join(temporaryDir(), basename(name));
  writeFileSync(path, text);
  return path;
}

/** Runs another program until the test ends, and waits until it listens on the port. */
export async function runProgram(port, name, ...args) {
  const child = spawn(name, args.map(String), { stdio: "ignore" });
  const exited = once(child, "close");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  await vi.waitFor(async () => (await connect(port)).close(), { timeout: 30_000 });
}

/** How many full syncs the primary's log shows for this replica. */
export const fullSyncsOf = (primary, { port }) => primary.output().split(`:${port} gets a full sync`).length - 1;
