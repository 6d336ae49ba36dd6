import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { Engine } from "../../src/index.js";

const exchange = (engine, ...pieces) => {
  const stream = engine.connect();
  for (const piece of pieces) stream.write(piece);
  return text(stream.end());
};

test("a stream takes RESP and inline commands, cut anywhere", async () => {
  const input = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$2\r\nhi\r\nGET k\r\nHELLO 4\r\n";
  const replies = "+OK\r\n$2\r\nhi\r\n-NOPROTO unsupported protocol version\r\n";
  expect(await exchange(new Engine(), input)).toBe(replies);
  expect(await exchange(new Engine(), ...input)).toBe(replies);
});

test("a malformed frame is answered after the requests before it, and ends that stream alone", async () => {
  const engine = new Engine();
  expect(await exchange(engine, "INCR n\r\n*1\r\n$x\r\nINCR n\r\n")).toBe(
    ":1\r\n-ERR Protocol error: invalid bulk length\r\n",
  );
  expect(await exchange(engine, "GET n\r\n")).toBe("$1\r\n1\r\n");
});

test("requests wait behind a blocked one, which a session can serve", async () => {
  const engine = new Engine();
  const stream = engine.connect();
  stream.write("BLPOP q 0\r\nLLEN q\r\nQUIT\r\n");
  engine.session().call("RPUSH", "q", "a", "b");
  expect(await text(stream)).toBe("*2\r\n$1\r\nq\r\n$1\r\na\r\n:1\r\n+OK\r\n");
});

test("a stream that is destroyed while it is blocked takes nothing", () => {
  const engine = new Engine();
  const stream = engine.connect();
  stream.write("BLPOP q 0\r\n");
  stream.destroy();
  engine.session().call("RPUSH", "q", "a");
  expect(engine.session().call("LLEN", "q")).toBe(1);
});

test("closing the engine ends its streams", async () => {
  const engine = new Engine();
  const stream = engine.connect().resume();
  engine.close();
  await once(stream, "close");
  expect(() => engine.connect()).toThrow("closed");
});

test("a subscriber that does not read is dropped at its output limit", () => {
  const engine = new Engine();
  engine.connect().write("SUBSCRIBE c\r\n");
  const publisher = engine.session();
  for (let i = 0; i < 33; i++) publisher.call("PUBLISH", "c", "x".repeat(2 ** 20));
  return expect.poll(() => publisher.call("PUBLISH", "c", "x")).toBe(0);
});

test("a subscriber that has caught up is not dropped for having been over its soft limit before", async () => {
  let nowMs = 0;
  const engine = new Engine({ now: () => nowMs, settings: { "client-output-buffer-limit": "pubsub 1mb 1kb 60" } });
  const stream = engine.connect();
  stream.write("SUBSCRIBE c\r\n");
  for (; nowMs < 300_000; nowMs += 100_000) {
    expect(engine.session().call("PUBLISH", "c", "x".repeat(2000))).toBe(1);
    await once(stream, "data");
  }
});

test("input that piles up behind a blocked request is limited", async () => {
  const engine = new Engine({ settings: { "client-query-buffer-limit": "1mb" } });
  const stream = engine.connect();
  stream.write(`BLPOP q 0\r\n${"PING\r\n".repeat(200_000)}`);
  expect(await text(stream)).toBe("");
});
