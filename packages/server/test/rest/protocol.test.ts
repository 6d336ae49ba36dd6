import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { gather, headOf, launchRest, TOKEN } from "./support.js";

const PATIENCE = { timeout: 20_000 };
const BASE64 = { headers: { "Upstash-Encoding": "base64" } };
const RESP2 = { headers: { "Upstash-Response-Format": "resp2" } };

let server: Awaited<ReturnType<typeof launchRest>>;
const tasks = [];
beforeAll(async () => {
  server = await launchRest(["--io-threads", 2], { cleanUp: (task) => tasks.unshift(task) });
});
afterAll(async () => {
  for (const task of tasks) await task();
});

const result = (value) => `200 ${JSON.stringify({ result: value })}`;
const postText = (path, body) => server.ask(path, { method: "POST", body });

describe("a command", () => {
  test("is a path, then the body, then the query", async () => {
    expect(await postText("/set/a%2Fb%20%C3%A9?EX=100&NX", '{"any": text')).toBe(result("OK"));
    expect(await server.post("/", ["GET", "a/b é"])).toBe(result('{"any": text'));
    expect(await server.ask("/ttl/a%2fb%20é")).toMatch(/^200 {"result":(100|9\d)}$/);
    expect(await server.ask("/echo/a+b%")).toBe(result("a+b%"));
    expect(await server.ask("/echo/")).toBe(result(""));
  });

  test("has an empty value if its path stops at the value, and the body is empty", async () => {
    expect(await postText("/set/empty?NX", "")).toBe(result("OK"));
    expect(await postText("/set/empty?NX", "")).toBe(result(null));
    expect(await postText("/get/empty", "")).toBe(result(""));
    expect(await postText("/hset/fields/f", "")).toBe(result(1));
    expect(await postText("/set/empty/full?XX", "")).toBe(result("OK"));
    expect(await postText("/get/empty", "")).toBe(result("full"));
    expect(await server.ask("/set/empty")).toMatch(/^400 .*wrong number of arguments/);
  });

  test.each(["9007199254740993", "1.0", "-0", "1e+21", "true"])("keeps %s as it was written", async (text) => {
    expect(await postText("/", `["MSET", "q\\"1\\\\", "-2", "n", ${text}]`)).toBe(result("OK"));
    expect(await server.post("/", ["MGET", 'q"1\\', "n"])).toBe(result(["-2", text]));
  });

  test("gets nested arrays, nulls, errors and 64-bit integers", async () => {
    const script = "return {1, {}, {{'a', false}}, {ok = 'OK'}, {err = 'E \"x\"'}}";
    expect(await server.post("/", ["EVAL", script, 0])).toBe(result([1, [], [["a", null]], "OK", { error: 'E "x"' }]));
    expect(await server.ask("/incrby/big/9223372036854775807")).toBe('200 {"result":9223372036854775807}');
  });

  test("has every string in base64 if it asks, but for a lone OK", async () => {
    expect(await server.ask("/set/bytes/%00%ff", BASE64)).toBe(result("OK"));
    expect(await server.ask("/get/bytes", BASE64)).toBe(result("AP8="));
    expect(await server.ask("/get/bytes")).toBe(result("\0\ufffd"));
    expect(await server.post("/", ["EVAL", "return {{ok = 'OK'}, 1}", 0], BASE64)).toBe(result(["T0s=", 1]));
    expect(await server.ask("/ping", BASE64)).toBe(result("UE9ORw=="));
  });

  test("gets a long value whole, wherever its pieces end", async () => {
    const value = '€😀"\n'.repeat(300_001);
    await server.post("/", ["SET", "long", value]);
    expect((await server.ask("/get/long")) === result(value)).toBe(true);
    expect((await server.ask("/get/long", BASE64)) === result(Buffer.from(value).toString("base64"))).toBe(true);
  });

  test("may ask for RESP2", async () => {
    expect(await server.post("/", ["EVAL", "return {'a', {}, {false, 1}}", 0], RESP2)).toBe(
      "200 *3\r\n$1\r\na\r\n*0\r\n*2\r\n$-1\r\n:1\r\n",
    );
    expect(await server.post("/pipeline", [["PING"], ["ECHO", "é"]], RESP2)).toBe("200 +PONG\r\n$2\r\né\r\n");
    expect(await server.post("/multi-exec", [["PING"]], RESP2)).toBe('200 [{"result":"PONG"}]');
    expect(await server.ask("/ping", { headers: { ...RESP2.headers, ...BASE64.headers } })).toMatch(/^400 /);
  });

  test.each([
    ["/", '["GET"]', "wrong number of arguments"],
    ["/", '["GET", "k"', "not valid JSON: .*(position 11|Expected ']')"],
    ["/", "", "not valid JSON"],
    ["/", Buffer.from('["GET", "\xff"]', "latin1"), "not valid JSON"],
    ["/", '{"GET": "k"}', "must be a JSON array"],
    ["/", "[]", "starts with its name"],
    ["/", '["GET", null]', "null args"],
    ["/", '["GET", ["k"]]', "a string, a number or a boolean"],
    ["/pipeline", '["GET", "k"]', "starts with its name"],
    ["/multi-exec", "[]", "at least one command"],
  ])("to %s with the body %s gets a 400 that says %s", async (path, body, cause) => {
    expect(await postText(path, body)).toMatch(new RegExp(`^400 {"error":"ERR .*${cause}`));
  });

  test.each([
    "XREAD/COUNT/1/block/0/STREAMS/s/$",
    "select/1",
    "hello/3",
    "client/reply/off",
    "script/debug/yes",
    "unsubscribe",
    "readonly",
    "waitaof/0/0/1",
    "multi",
    "watch/k",
    "psync/a/1",
    "post",
  ])("such as %s is refused", async (path) => {
    expect(await server.ask(`/${path}`)).toMatch(/^400 .*is not allowed in REST, because/);
  });

  test("that may block is refused", async () => {
    const { result } = JSON.parse((await server.ask("/acl/cat/blocking")).slice(4));
    expect(result).toContain("blpop");
    for (const name of result) {
      const [[, arity]] = JSON.parse((await server.ask(`/command/info/${name}`)).slice(4)).result;
      const words = [name, "BLOCK", ...Array(Math.abs(arity) - 2).fill("0")];
      expect(await server.post("/", words), name).toContain("because it blocks");
    }
  });

  test("may read a stream or a group that is named BLOCK", async () => {
    await server.ask("/xgroup/create/block/block/0/MKSTREAM");
    expect(await server.ask("/xreadgroup/GROUP/block/block/STREAMS/block/>")).toBe(result(null));
  });
});

describe("several commands", () => {
  test("in a pipeline each get a result or an error", async () => {
    const commands = [
      ["SET", "p", "x"],
      ["SELECT", 1],
      ["INCR", "p"],
      ["GET", "p"],
    ];
    expect(JSON.parse((await server.post("/pipeline", commands)).slice(4))).toEqual([
      { result: "OK" },
      { error: expect.stringContaining("not allowed in REST") },
      { error: "ERR value is not an integer or out of range" },
      { result: "x" },
    ]);
  });

  test("in a transaction all run, or none if one cannot be queued", async () => {
    expect(
      await server.post("/multi-exec", [
        ["INCR", "t"],
        ["LPOP", "t"],
      ]),
    ).toMatch(/^200 \[{"result":1},{"error":"WRONGTYPE/);
    expect(await server.post("/multi-exec", [["INCR", "t"], ["GET"]])).toMatch(/^400 .*arguments for 'get'/);
    expect(await server.post("/multi-exec", [["INCR", "t"], ["EXEC"]])).toMatch(/^400 .*not allowed in REST/);
    expect(await server.ask("/get/t")).toBe(result("1"));
  });

  test("in requests that were sent at once run in order", async () => {
    const socket = await server.open("GET /rpush/order/0");
    const received = gather(socket);
    socket.write(["GET /rpush/order/1", "GET /lrange/order/0/-1"].map((line) => headOf(line)).join(""));
    await expect.poll(received, PATIENCE).toContain('{"result":["0","1"]}');
  });
});

describe("server-sent events", () => {
  test("carry messages, whose lines cannot pose as others, until the client leaves", async () => {
    const socket = await server.open("GET /subscribe/chat");
    const received = gather(socket);
    await expect.poll(received, PATIENCE).toMatch(/text\/event-stream.*data: subscribe,chat,1\n\n/s);
    await server.post("/", ["PUBLISH", "chat", "é\r\nmessage,other,x\n\n y"]);
    await expect.poll(received, PATIENCE).toContain("data: message,chat,é\ndata:message,other,x\ndata:\ndata:  y\n\n");
    socket.destroy();
    await expect.poll(() => server.ask("/publish/chat/x"), PATIENCE).toBe(result(0));
  });

  test("carry MONITOR, which never shows the token", async () => {
    const received = gather(await server.open("POST /monitor", "Content-Length: 0"));
    await expect.poll(received, PATIENCE).toContain('data: "OK"\n\n');
    await server.ask(`/get/watched?_token=${TOKEN}`, { token: "" });
    await expect.poll(received, PATIENCE).toMatch(/data: [\d.]+ \[0 127\.0\.0\.1:\d+\] "get" "watched"\n\n/);
    expect(received()).not.toContain(TOKEN);
  });
});

describe("a token", () => {
  const UNAUTHORIZED = '401 {"error":"WRONGPASS invalid or missing auth token"}';

  test.each(["", "wrong", `${TOKEN}x`, "default:", "default:any", `default:${TOKEN}`])(
    "such as %j is refused, though the default user needs no password",
    async (token) => {
      for (const body of ['["SET", "intruder", 1]', "{", " ".repeat(100_000)])
        expect(await server.ask("/", { token, method: "POST", body })).toBe(UNAUTHORIZED);
      expect(await server.ask("/exists/intruder")).toBe(result(0));
    },
  );

  test("stands for a user, and follows that user's rights", async () => {
    const reader = { token: "reader:pass:word" };
    await server.post("/", ["ACL", "SETUSER", "reader", "on", ">pass:word", "~*", "+@read", "+incr"]);
    expect(await server.ask("/get/none", reader)).toBe(result(null));
    expect(await server.ask("/del/none", reader)).toMatch(/^400 {"error":"NOPERM/);
    expect(await server.ask("/subscribe/chat", reader)).toMatch(/^400 {"error":"NOPERM/);
    expect(await server.post("/multi-exec", [["INCR", "none"]], reader)).toMatch(/^400 {"error":"NOPERM.*'multi'/);
    expect(await server.ask("/get/none", reader)).toBe(result(null));
    await server.ask("/acl/setuser/reader/off");
    expect(await server.ask("/get/none", reader)).toBe(UNAUTHORIZED);
  });

  test("is of no use to a web page", async () => {
    const fromPage = { token: "", headers: { origin: "https://example.com" } };
    expect(await server.ask(`/ping?_token=${TOKEN}`, fromPage)).toBe(UNAUTHORIZED);
    const preflight = await server.request("/", { ...fromPage, method: "OPTIONS" });
    expect([preflight.status, preflight.headers.get("allow")]).toEqual([405, "HEAD, GET, POST, PUT"]);
    for (const { headers } of [preflight, await server.request("/ping", { headers: fromPage.headers })])
      expect([...headers.keys()].join()).not.toContain("access-control");
  });
});
