// A caching client reads from its cache as soon as it has the reply to its write, so the invalidation must come with that.
import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { Engine } from "@onelane/engine";
import { expect, onTestFinished, test } from "vitest";
import { makeCertificate } from "./support/certificate.js";
import { COMMAND, freePort, launch } from "./support/server.js";
import { encode } from "./support/wire.js";

const ROUNDS = 60;
const invalidation = (key) => `>2\r\n$10\r\ninvalidate\r\n*1\r\n$${key.length}\r\n${key}\r\n`;

/** Gives a function that sends a request, and resolves to the very next read. */
async function openCache(stream, ...trackingOptions) {
  onTestFinished(() => void stream.destroy());
  stream.setEncoding("latin1").on("data", () => {});
  async function send(...words) {
    stream.write(encode(...words));
    return (await once(stream, "data"))[0];
  }
  await send("HELLO", 3);
  await send("CLIENT", "TRACKING", "ON", ...trackingOptions);
  return send;
}

async function expectOneRead(connect, key, trackingOptions = []) {
  const send = await openCache(connect(), ...trackingOptions);
  const message = `>3\r\n$7\r\nmessage\r\n$1\r\n${key}\r\n$2\r\nhi\r\n`;
  await send("SUBSCRIBE", key);
  for (let round = 0; round < ROUNDS; round++) {
    await send("GET", key);
    expect(await send("SET", key, round)).toBe(`+OK\r\n${invalidation(key)}`);
    expect(await send("PUBLISH", key, "hi")).toBe(`:1\r\n${message}`);
  }
}

/** One client is served through the ring. The engine writes by itself to a few that take turns. */
async function expectOneReadAmongOthers(server, connect) {
  await expectOneRead(connect, "a");
  const [monitor, listener] = await Promise.all([server.connect(), server.connect()]);
  await monitor.send("MONITOR");
  await listener.send("HELLO 3");
  await listener.send("CLIENT TRACKING ON BCAST PREFIX c");
  await Promise.all([expectOneRead(connect, "b"), expectOneRead(connect, "c", ["BCAST", "PREFIX", "c"])]);
}

test.each([
  ["a plain socket", ["--appendonly", "no"], COMMAND],
  ["a socket whose replies wait for the store", ["--appendfsync", "always"], COMMAND],
  ["a socket that is used as a stream", [], ["env", "ONELANE_PLAIN=1", ...COMMAND]],
])("a request's reply and pushes come in one read on %s", async (_, flags, command) => {
  const server = await launch(flags, { command });
  await expectOneReadAmongOthers(server, () => net.connect({ port: server.port, host: "127.0.0.1", noDelay: true }));
});

test("a request's reply and pushes come in one read over TLS", async () => {
  const [{ key, cert, flags }, port] = [makeCertificate("server"), await freePort()];
  const server = await launch(["--tls-port", port, ...flags]);
  await expectOneReadAmongOthers(server, () => tls.connect({ port, host: "127.0.0.1", key, cert, ca: cert }));
});

test("a request's reply and pushes come in one read from an engine in this thread", async () => {
  const engine = new Engine();
  onTestFinished(() => engine.close());
  await expectOneRead(() => engine.connect(), "a");
});

test("a blocked command's reply and invalidation come in one read", async () => {
  const server = await launch();
  const other = await server.connect();
  const send = await openCache(net.connect(server.port, "127.0.0.1"));
  for (let round = 0; round < ROUNDS / 3; round++) {
    await send("LLEN", "done");
    const answer = send("BLMOVE", "jobs", "done", "LEFT", "LEFT", 0);
    while (!(await other.send("INFO clients")).includes("blocked_clients:1"));
    await other.send("LPUSH jobs j");
    expect(await answer).toBe(`$1\r\nj\r\n${invalidation("done")}`);
  }
});
