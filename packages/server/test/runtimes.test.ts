// What differs between runtimes and their flags. scripts/packaging runs the main job on each runtime itself.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { createClient } from "redis";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../src/index.js";
import { restart, start, tryToStart, untilIdle } from "./persistence/support.js";
import { BINARY, COMMAND, temporaryDir } from "./support/server.js";
import { encode } from "./support/wire.js";

const PLAIN = { command: ["env", "ONELANE_PLAIN=1", ...COMMAND] };

test("through public APIs alone, pipelines, large values and a half-closed connection are served", async () => {
  const server = await start([], PLAIN);
  const value = "x".repeat(5_000_000);
  expect(await server.send("SET", "large", value)).toBe("+OK");
  const client = await server.connect();
  client.socket.end(encode("INCR", "n").repeat(3) + encode("GET", "large"));
  expect(await client.readToEnd()).toBe(`:1\r\n:2\r\n:3\r\n$5000000\r\n${value}\r\n`);
});

test("where threads cannot share a listener, one I/O thread serves, and the log says so", async () => {
  const server = await start(["--io-threads", 3], PLAIN);
  expect(await server.send("CONFIG GET io-threads")).toBe('["io-threads", "1"]');
  await expect.poll(server.output).toContain("io-threads is lowered to 1");
  expect(await server.stop("SIGTERM")).toBe(0);
});

test("a store so small that it is read into a pooled Buffer loads", async () => {
  const server = await start();
  await server.send("INCR a");
  expect(await (await restart(server, [], "SIGTERM")).send("GET a")).toBe('"1"');
});

test("where code may not be generated, scripts get an error, and all else goes on", async () => {
  const server = await start([], { command: [process.execPath, "--disallow-code-generation-from-strings", BINARY] });
  const library = "#!lua name=a\nredis.register_function('f', function() end)";
  for (const words of [
    ["EVAL", "return 1", 0],
    ["SCRIPT", "LOAD", "return 1"],
    ["FUNCTION", "LOAD", library],
  ]) {
    expect(await server.send(...words)).toMatch(/^-ERR .*--disallow-code-generation-from-strings/);
  }
  expect(await server.send("INCR a")).toBe(":1");
  await server.send("JSON.SET", "doc", "$", '["ab","c"]');
  expect(await server.send("JSON.DEL", "doc", '$[?(@ =~ "^a\\\\w")]')).toBe(":1");
  await server.send("BGREWRITEAOF");
  await untilIdle(server);
  await expect.poll(server.output).toContain("Compaction finished");
});

test.each([
  ["a flag", ["--max-old-space-size=100"], "", 100],
  ["NODE_OPTIONS", [], "--max_old_space_size=120", 120],
  ["a flag, beside a large young generation", ["--max-old-space-size=100", "--max-semi-space-size=33"], "", 100],
])("an engine takes the size of its heap from %s", (_, flags, NODE_OPTIONS, mib) => {
  const program = `
    const info = new (require(${JSON.stringify(join(BINARY, "../engine.js"))}).Engine)().session().call("INFO", "memory");
    console.log(/heap_data_limit:(\\d+)/.exec(info)[1]);`;
  const output = execFileSync(process.execPath, [...flags, "-e", program], { env: { NODE_OPTIONS } });
  expect(Number(output)).toBe(Math.floor(0.7 * mib * 2 ** 20));
});

test("the engine's thread knows of the heap's flags on the command line", async () => {
  const server = await start([], {
    command: [process.execPath, "--max-old-space-size=100", "--max-semi-space-size=64", BINARY],
  });
  expect(await server.send("INFO memory")).toContain(`heap_data_limit:${70 * 2 ** 20}\\`);
});

test("a unixsocket that the system would cut short is refused", () => {
  const dir = temporaryDir();
  const path = join(dir, "s".repeat(120));
  const { status, output } = tryToStart(dir, "--unixsocket", path);
  expect([status, output]).toEqual([1, expect.stringContaining(`unixsocket is ${path.length} bytes long`)]);
  expect(existsSync(path.slice(0, 107))).toBe(false);
});

test("ioredis and node-redis can use the url of a server that listens on a socket alone", async () => {
  const unixsocket = join(temporaryDir(), "redis.sock");
  const server = await startServer({ settings: { bind: "", unixsocket } });
  onTestFinished(server.close);
  expect([server.url, server.port]).toEqual([`unix://${unixsocket}`, 0]);

  await server.restart();
  const [ioredis, nodeRedis] = [new Redis(server.url), await createClient({ url: server.url }).connect()];
  expect([await ioredis.incr("n"), await nodeRedis.incr("n")]).toEqual([1, 2]);
  ioredis.disconnect();
  nodeRedis.destroy();
});
