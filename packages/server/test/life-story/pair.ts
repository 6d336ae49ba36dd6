// A real primary and replica. Each action is done to the server and to its model, and is noted for a failure's report.
import { EventEmitter, once } from "node:events";
import net from "node:net";
import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { listen, startNode } from "../scaling/support.js";
import { libraryName, NodeModel } from "./model.js";

export const DATABASES = [0, 3];
const POLLING = { interval: 5 };
const yesOrNo = (isOn) => (isOn ? "yes" : "no");

/** All that a client can see, in the form of the model. A key's name tells its type. */
async function readData({ name, server: { client } }) {
  const data = new Map();
  for (const db of DATABASES) {
    const [, keys, size] = await Promise.all([client.select(db), client.keys("*"), client.dbsize()]);
    expect([keys.length, size], `${name} holds each key once`).toEqual(Array(2).fill(new Set(keys).size));
    const strings = keys.length > 0 ? await client.mget(keys) : [];
    for (const [i, key] of keys.entries()) {
      const value = strings[i] ?? (await (key.startsWith("list") ? client.lrange(key, 0, -1) : client.hgetall(key)));
      data.set(`${db} ${key}`, value);
    }
  }
  const words = (await client.function("LIST", "WITHCODE")).flat();
  for (const code of words.filter((word) => String(word).startsWith("#!lua"))) data.set(libraryName(code), code);
  return data;
}

/** Gives the one of the allowed states that the node holds, or throws the first few differences from each. */
async function expectOneOf(node, allowed) {
  const data = await readData(node);
  const match = allowed.find((state) => isDeepStrictEqual(state, data));
  if (match !== undefined) return match;
  const reports = allowed.map((state) => {
    const names = [...new Set([...state.keys(), ...data.keys()])];
    const wrong = names.filter((name) => !isDeepStrictEqual(state.get(name), data.get(name)));
    const show = (name) => `  ${name} is ${JSON.stringify(data.get(name))}, not ${JSON.stringify(state.get(name))}`;
    return [`${node.name} differs from the model in ${wrong.length} keys`, ...wrong.slice(0, 5).map(show)].join("\n");
  });
  throw new Error(reports.join("\nor, by another outcome that is allowed, "));
}

export class Pair {
  primary = { name: "A", model: new NodeModel(), output: [] };
  replica = { name: "B", model: new NodeModel(), output: [] };
  story = [];
  events = new EventEmitter();
  /** Whether the replica's model follows the primary's writes. */
  isLinked = false;

  /**
   * Replicas dial this port, which leads to the primary: a stopped server's own port may go to another test.
   * While the primary is down a caller is kept waiting, which spares the story the replica's back-off.
   */
  async listen() {
    const relay = await listen(async (socket) => {
      if (!this.primary.server) await once(this.events, "primary started");
      const upstream = net.connect({ host: "127.0.0.1", port: this.primary.server.port, noDelay: true });
      upstream.on("error", () => {}).on("close", () => socket.end());
      socket.setNoDelay().on("close", () => upstream.destroy());
      socket.pipe(upstream).pipe(socket);
    });
    this.address = ["127.0.0.1", relay.port];
  }

  note(node, text) {
    this.story.push(`  ${node.name}: ${text}`);
  }

  send(node, ...words) {
    this.note(node, words.join(" "));
    return node.server.client.call(...words);
  }

  async start(node, { appendonly, hasSavePoints }) {
    // The save point is never reached, so the only saves are those that the model knows of.
    const flags = ["--appendonly", yesOrNo(appendonly), ...(hasSavePoints ? ["--save", "3600 1"] : [])];
    if (node === this.replica) flags.push("--replicaof", ...this.address);
    this.note(node, `start ${flags.join(" ")}`);
    node.server = await startNode([...flags, "--enable-debug-command", "yes"], { dir: node.dir });
    if (node === this.primary) this.events.emit("primary started");
    node.dir = node.server.dir;
    node.output.push(node.server.output);
    Object.assign(node.model, { appendonly, hasSavePoints });
    // A replica that can reach its primary may have replaced what it loaded already.
    if (node === this.primary || !this.primary.server) node.model.load(await expectOneOf(node, node.model.stored));
  }

  async stop(node, signal) {
    this.note(node, signal);
    const { server } = node;
    server.client.disconnect();
    node.server = undefined;
    this.isLinked = false;
    expect(await server.stop(signal), `how ${node.name} ended`).toBe(signal === "SIGTERM" ? 0 : signal);
    node.model.stop(signal);
  }

  /** `commands` are for the model, and `request` makes a client do the same. */
  async write(node, { db, commands, request, title }) {
    this.note(node, `in database ${db}, ${title}`);
    await Promise.all([node.server.client.select(db), request(node.server.client)]);
    node.model.write(db, commands);
    if (this.isLinked) this.replica.model.write(db, commands);
  }

  async switchLog(node) {
    await this.send(node, "CONFIG", "SET", "appendonly", yesOrNo(!node.model.appendonly));
    node.model.switchLog();
  }

  /** Leaves two primaries, until `demote`. */
  async promote() {
    await this.send(this.replica, "REPLICAOF", "NO", "ONE");
    [this.primary, this.replica] = [this.replica, this.primary];
    this.isLinked = false;
  }

  demote() {
    return this.send(this.replica, "REPLICAOF", ...this.address);
  }

  /** Waits until the replica has applied all of the primary's writes. The ID tells a new link from a stale one. */
  async catchUp() {
    const { primary, replica } = this;
    const offset = Number(await primary.server.info("master_repl_offset"));
    const progress = async () => ({
      isSameHistory: (await replica.server.info("master_replid")) === (await primary.server.info("master_replid")),
      link: await replica.server.info("master_link_status"),
      isBehind: Number(await replica.server.info("slave_repl_offset")) < offset,
    });
    await expect.poll(progress, POLLING).toEqual({ isSameHistory: true, link: "up", isBehind: false });
    if (!this.isLinked) replica.model.sync(primary.model);
    this.isLinked = true;
  }

  /** Lets replication and the jobs in the background finish, none of which may fail, and compares the data. */
  async check() {
    await this.catchUp();
    for (const { server, model } of [this.primary, this.replica]) {
      const info = () => server.client.info("persistence");
      await expect.poll(info, POLLING).not.toMatch(/(bgsave_in_progress|rewrite_in_progress|rewrite_scheduled):1/);
      expect(await info()).not.toMatch(/_status:err/);
      model.finishJob();
    }
    await Promise.all([this.primary, this.replica].map((node) => expectOneOf(node, [node.model.data])));
  }
}
