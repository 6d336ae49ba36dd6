import { expect, test } from "vitest";
import { BINARY, launch } from "./support/server.js";
import { encode } from "./support/wire.js";

const IN_MEMORY = ["--appendonly", "no"];
const withSmallHeap = () => launch(IN_MEMORY, { command: [process.execPath, "--max-old-space-size=32", BINARY] });
const underShell = (line) => launch(IN_MEMORY, { command: ["sh", "-c", line, "sh", process.execPath, BINARY] });

test("a request too large for the heap is refused, spoils its transaction, and the pipeline goes on", async () => {
  const client = await (await withSmallHeap()).connect();
  const values = Array(600).fill("x".repeat(100_000));
  client.write(encode("MULTI") + encode("RPUSH", "list", ...values) + encode("EXEC") + encode("PING"));
  expect(await client.read()).toBe("+OK");
  expect(await client.read()).toMatch(/^-OOM this request/);
  expect(await client.read()).toMatch(/^-EXECABORT/);
  expect(await client.read()).toBe("+PONG");
});

test.each(["WATCH", "BLPOP"])("clients that together would fill the heap with %s get OOM", async (name) => {
  const server = await withSmallHeap();
  for (let n = 0; n < 30; n++) {
    (await server.connect()).write(encode(name, ...Array.from({ length: 10_000 }, (_, i) => `${n}:${i}`), 0));
  }
  const observer = await server.connect();
  await expect.poll(() => observer.send("INFO errorstats")).toContain("errorstat_OOM");
});

test("pipelines that wait behind blocked clients do not fill the heap, and later run in full", async () => {
  const server = await withSmallHeap();
  const pipeline = encode("BLPOP", "go", 0) + encode("PING").repeat(4000) + encode("QUIT");
  const clients = await Promise.all(Array.from({ length: 200 }, () => server.connect()));
  for (const client of clients) client.write(pipeline);
  const observer = await server.connect();
  await expect.poll(() => observer.send("INFO clients")).toContain("blocked_clients:200");
  const id = (await observer.send("CLIENT ID")).slice(1) - 1;
  await observer.send("CLIENT", "UNBLOCK", id);
  expect(await Promise.race(clients.map((client) => client.readToEnd()))).toBe(
    `*-1\r\n${"+PONG\r\n".repeat(4000)}+OK\r\n`,
  );
});

test("messages that a script publishes to many clients do not pile up in the heap", async () => {
  const server = await withSmallHeap();
  const subscribers = await Promise.all(Array.from({ length: 50 }, () => server.connect()));
  for (const subscriber of subscribers) await subscriber.send("SUBSCRIBE news");
  const script = "for i = 1, 10000 do redis.call('PUBLISH', 'news', i) end return 1";
  expect(await (await server.connect()).send("EVAL", script, 0)).toBe(":1");
  subscribers[0].write(encode("QUIT"));
  const heard = Array.from((await subscribers[0].readToEnd()).matchAll(/^\d+/gm), Number);
  expect(heard).toEqual(Array.from({ length: 10_000 }, (_, i) => i + 1));
});

test("clients cannot take the descriptors that the store needs", async () => {
  const server = await underShell('ulimit -n 150 && exec "$@"');
  const admin = await server.connect();
  for (let n = 0; n < 150; n++) await (await server.connect()).send("PING");
  await expect.poll(server.output).toMatch(/maxclients is lowered to \d+.*ulimit -n/);
  expect(await admin.send("CONFIG SET maxclients 150")).toMatch(/^-ERR .*not able to handle.*try with \d+$/);
  for (const line of ["SET k v", "SAVE", "CONFIG SET appendonly yes"]) expect(await admin.send(line)).toBe("+OK");
});

test.runIf(process.platform === "linux")(
  "neither a log that cannot be written nor SIGHUP ends the server",
  async () => {
    const server = await underShell('exec "$@" >/dev/full');
    server.stop("SIGHUP");
    expect(await (await server.connect()).send("SAVE")).toBe("+OK");
    expect(await server.stop("SIGTERM")).toBe(0);
  },
);
