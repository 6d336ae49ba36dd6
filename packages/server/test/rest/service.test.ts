import { once } from "node:events";
import { expect, test } from "vitest";
import { freePort, runBinary, temporaryDir } from "../support/server.js";
import { gather, headOf, launchRest, TOKEN } from "./support.js";

const PATIENCE = { timeout: 20_000 };
const MIB = 2 ** 20;

test("it does not start without a token", async () => {
  const { status, output } = runBinary("--port", 0, "--rest-port", await freePort(), "--dir", temporaryDir());
  expect([status, output]).toEqual([1, expect.stringContaining("rest-port needs a rest-token")]);
});

test("the token needs no password beside it, reaches no log, and can be changed or withdrawn", async () => {
  const server = await launchRest(["--requirepass", "pw", "--loglevel", "debug", "--slowlog-log-slower-than", 0]);
  const next = { token: `${TOKEN}-2` };
  await server.ask("/ping", next);
  await server.post("/", ["CONFIG", "SET", "rest-token", next.token]);
  expect(await server.ask("/ping")).toMatch(/^401 /);
  const logs = await server.post(
    "/pipeline",
    [
      ["ACL", "LOG"],
      ["SLOWLOG", "GET"],
    ],
    next,
  );
  expect(logs).toMatch(/"REST".*"rest-token"/);
  expect(logs + server.output()).not.toContain(TOKEN);
  await server.post("/", ["CONFIG", "SET", "rest-token", ""], next);
  expect(await server.ask("/ping?_token=", { token: "" })).toMatch(/^401 /);
});

test("every acknowledged write survives kill -9", async () => {
  const server = await launchRest();
  const acknowledged = [];
  async function write(writer) {
    for (let n = 0; n < 10_000; n++) {
      const member = `${writer}-${n}`;
      const [path, body] = n % 2 ? ["/", ["SADD", "s", member]] : ["/multi-exec", [["SADD", "s", member]]];
      const response = await server.post(path, body).catch(() => "lost");
      if (!response.startsWith("200")) return;
      if (acknowledged.push(member) === 300) void server.stop();
    }
  }
  await Promise.all([1, 2, 3, 4, 5].map(write));
  await server.exited;
  const restarted = await launchRest([], { dir: server.dir });
  const { result } = JSON.parse((await restarted.ask("/smembers/s")).slice(4));
  expect(acknowledged.length).toBeGreaterThanOrEqual(300);
  expect(result).toEqual(expect.arrayContaining(acknowledged));
});

test("a script that is over its time makes others BUSY, and can be killed", async () => {
  const server = await launchRest(["--lua-time-limit", 20]);
  const endless = server.post("/", ["EVAL", "while true do end", 0]);
  await expect.poll(() => server.ask("/ping"), PATIENCE).toMatch(/^400 {"error":"BUSY/);
  expect(await server.ask("/script/kill")).toBe('200 {"result":"OK"}');
  expect(await endless).toMatch(/^400 .*killed/);
});

test("a request counts towards maxclients, and an open stream does not hold up a stop", async () => {
  const server = await launchRest(["--maxclients", 2]);
  const wire = await server.connect();
  await expect.poll(() => wire.send("INFO clients"), PATIENCE).toContain("connected_clients:1");
  const socket = await server.open("GET /subscribe/a");
  await expect.poll(gather(socket), PATIENCE).toContain("subscribe,a,1");
  expect(await server.ask("/ping")).toBe('503 {"error":"ERR max number of clients reached"}');
  expect(await server.stop("SIGTERM")).toBe(0);
});

test("a subscriber that does not read is dropped at client-output-buffer-limit", async () => {
  const server = await launchRest(["--client-output-buffer-limit", "pubsub 2mb 0 0"]);
  await server.open("GET /subscribe/a");
  await expect.poll(() => server.ask("/publish/a/x"), PATIENCE).toBe('200 {"result":1}');
  const publish = () => server.ask("/publish/a", { method: "POST", body: "x".repeat(MIB) });
  await expect.poll(publish, { ...PATIENCE, interval: 1 }).toBe('200 {"result":0}');
  expect(server.output()).toContain("client-output-buffer-limit");
});

test("what is too large is refused", async () => {
  const server = await launchRest();
  const declared = gather(await server.open("POST /set/k", `Content-Length: ${10 * MIB + 1}`));
  await expect.poll(declared, PATIENCE).toMatch(/^HTTP\/1.1 413 .*max request size exceeded/s);

  const chunked = await server.open("POST /set/k", "Transfer-Encoding: chunked");
  chunked.write(`${MIB.toString(16)}\r\n${"x".repeat(MIB)}\r\n`.repeat(11));
  await expect.poll(gather(chunked), PATIENCE).toMatch(/^HTTP\/1.1 413 /);

  expect(await server.post("/pipeline", Array(250_001).fill(["PING"]))).toMatch(/^413 .*commands and arguments/);
  expect(await server.ask(`/get/${"k".repeat(20_000)}`)).toMatch(/^431 /);

  const hasty = await server.open("GET /subscribe/a");
  hasty.resume().write(headOf("GET /set/k/v").repeat(40));
  await once(hasty, "close").catch(() => {});
  expect(await server.ask("/exists/k")).toBe('200 {"result":0}');
  expect(await server.ask("/set/k", { method: "POST", body: "x".repeat(10 * MIB) })).toBe('200 {"result":"OK"}');
});

test("large bodies share one allowance, which those who leave give back", async () => {
  const server = await launchRest();
  const values = JSON.stringify(["EXISTS", ...Array(450_000).fill("k")]);
  const askMuch = () => server.ask("/", { method: "POST", body: values });
  const senders = [];
  for (let n = 0; n < 26; n++) {
    senders.push(await server.open("POST /echo", `Content-Length: ${10 * MIB}`));
    senders[n].write(Buffer.alloc(10 * MIB - 1));
  }
  const received = senders.map(gather);
  await expect.poll(() => received.map((text) => text()).join(), PATIENCE).toMatch(/503 .*Too many large requests/s);
  expect(await server.post("/", ["PING"])).toBe('200 {"result":"PONG"}');
  for (const sender of senders) sender.destroy();
  await expect.poll(askMuch, PATIENCE).toBe('200 {"result":0}');
});

test("connections beyond maxclients are closed, even if they ask nothing", async () => {
  const server = await launchRest(["--maxclients", 2]);
  const sockets = [await server.open("OPTIONS /"), await server.open("OPTIONS /")];
  for (const socket of sockets) await expect.poll(gather(socket), PATIENCE).toContain("405");
  await expect(server.ask("/ping")).rejects.toThrow();
  sockets[0].destroy();
  await expect.poll(() => server.ask("/ping"), PATIENCE).toBe('200 {"result":"PONG"}');
});

test("a blocking command is refused under the name that rename-command has given it", async () => {
  const server = await launchRest(["--rename-command", "blpop", "take"]);
  expect(await server.ask("/take/jobs/0")).toMatch(/^400 .*BLPOP.* is not allowed in REST, because it blocks/);
});
