import { afterEach, expect, test, vi } from "vitest";
import { CORE } from "../src/border/index.js";
import { defineCommand, Engine } from "../src/index.js";

afterEach(() => vi.useRealTimers().unstubAllGlobals());

const command = (run, more = {}) => ({ name: "mine", arity: 1, flags: ["write"], run, ...more });
const sessionWith = (run) => new Engine({ commands: [command(run)] }).session();

test.each([
  [(session) => session.call(), "name must be a string"],
  [(session) => session.call(["GET", "k"]), "name must be a string"],
  [(session) => session.callBytes(Buffer.from("PING")), "name must be a string"],
  [(session) => session.transaction([[]]), "array of commands"],
  [(session) => session.transaction(["SET", "k", "v"]), "array of commands"],
  [(session) => session.eval("return KEYS", "stock"), "array of keys"],
  [(session) => session.eval("return KEYS", 1, "stock"), "array of keys"],
  [(session) => session.eval("return ARGV", [], "text"), "array of arguments"],
])("a call of the wrong shape is refused, and the engine goes on (%#)", (misuse, message) => {
  const session = new Engine().session();
  expect(() => misuse(session)).toThrow(message);
  expect(session.call("INCR", "n")).toBe(1);
});

test.each([
  [{ maxmemory: "1mb" }, "Unknown option 'maxmemory'"],
  [{ onLog: console }, "'onLog' must be of type function"],
  [{ now: () => undefined }, "'now' must return"],
  ["redis://localhost", "must be an object"],
])("a bad option is refused at once (%#)", (options, message) => {
  expect(() => new Engine(options)).toThrow(message);
});

test("a session's options are checked too", () => {
  expect(() => new Engine().session({ atomic: "no" })).toThrow("'atomic' must be of type boolean");
});

test("a setting that is undefined keeps its default", () => {
  expect(new Engine({ settings: { requirepass: undefined } }).session().call("DBSIZE")).toBe(0);
});

test("a closed engine opens no session and takes no store", () => {
  const engine = new Engine();
  engine.close();
  expect(() => engine.session()).toThrow("closed");
  expect(() => engine[CORE].beginLoading()).toThrow("closed");
});

test("a transaction that a pause refuses leaves no later call queued", () => {
  const engine = new Engine();
  const [session, admin] = [engine.session(), engine.session()];
  admin.call("CLIENT", "PAUSE", 60_000, "WRITE");
  expect(() => session.transaction([["SET", "k", 1]])).toThrow("would have to wait");
  admin.call("CLIENT", "UNPAUSE");
  expect(session.call("INCR", "k")).toBe(1);
});

test("a script that has run before still runs when it is queued behind a flush", () => {
  const session = new Engine().session();
  session.eval("return 7");
  session.call("MULTI");
  session.call("SCRIPT", "FLUSH");
  session.eval("return 7");
  expect(session.call("EXEC")).toEqual(["OK", 7]);
});

test("a user who may call EVAL alone can run a script twice", () => {
  const session = new Engine().session();
  session.call("ACL", "SETUSER", "default", "-evalsha");
  expect([session.eval("return 7"), session.eval("return 7")]).toEqual([7, 7]);
});

test("a wait ends even if its reply is muted", async () => {
  const session = new Engine().session();
  session.call("CLIENT", "REPLY", "OFF");
  const waiting = session.wait("BLPOP", "jobs", 0.001);
  await expect.poll(() => Promise.race([waiting, "pending"]), { timeout: 20_000 }).toBeNull();
});

test("one tick expires every key that is due", () => {
  let nowMs = 1000;
  const engine = new Engine({ now: () => nowMs });
  const session = engine.session();
  for (let i = 0; i < 5000; i++) session.call("SET", i, 1, "EX", 1);
  nowMs += 2000;
  engine.tick();
  expect(session.call("DBSIZE")).toBe(0);
});

test("an engine whose command was broken off says why it has stopped", () => {
  const random = vi.spyOn(Math, "random");
  const session = new Engine().session();
  session.call("SET", "k", 1);
  random.mockImplementationOnce(() => {
    throw new Error("no chance");
  });
  expect(() => session.call("RANDOMKEY")).toThrow("no chance");
  random.mockRestore();
  expect(() => session.call("PING")).toThrow(/has stopped.*no chance/);
});

test("a script inside another engine's script is refused, and both engines go on", () => {
  const other = new Engine().session();
  const session = sessionWith(() => other.eval("return 1"));
  expect(() => session.eval("return redis.call('mine')")).toThrow("Lua is already running");
  expect([other.eval("return 1"), session.eval("return 2")]).toEqual([1, 2]);
});

test("messages arrive while queueMicrotask is faked, as by Jest", async () => {
  vi.stubGlobal("queueMicrotask", () => {});
  const session = new Engine().session();
  const listener = vi.fn();
  session.on("message", listener).call("SUBSCRIBE", "news");
  session.call("PUBLISH", "news", "hello");
  await new Promise(setImmediate);
  expect(listener).toHaveBeenCalledOnce();
});

test("a wait times out after fake timers have been thrown away", async () => {
  const session = new Engine().session();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  session.call("SET", "k", 1, "PX", 200);
  vi.useRealTimers();
  expect(await session.wait("BLPOP", "jobs", 0.2)).toBeNull();
});

test("a timer that closing could not clear does nothing", () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const engine = new Engine();
  engine.session().call("SET", "k", 1, "EX", 1);
  engine.close();
  expect(vi.getTimerCount()).toBe(1);
  expect(() => vi.runAllTimers()).not.toThrow();
});

test.each([
  [{ name: undefined }, "name is"],
  [{ flags: ["wirte"] }, "flags are"],
  [{ flags: "write" }, "flags are"],
  [{ keys: { first: 0, last: 0 } }, "keys are"],
  [{ keys: [1] }, "keys are"],
  [{ run: undefined }, "`run` function"],
])("a bad definition is refused at once (%#)", (fault, message) => {
  expect(() => defineCommand(command(() => 1, fault))).toThrow(message);
});

test.each([
  [() => Promise.reject(new Error("late")), "synchronously"],
  [({ call }) => call("MINE"), "at most 64 deep"],
  [({ call }) => call(["GET", "k"]), "name must be a string"],
  [
    () => {
      throw Object.create(null);
    },
    "mine failed",
  ],
])("a command of your own that misbehaves is undone, and harms nothing else (%#)", (misbehave, message) => {
  const session = sessionWith((context) => {
    context.call("INCR", "n");
    return misbehave(context);
  });
  expect(() => session.call("MINE")).toThrow(message);
  expect(session.call("DBSIZE")).toBe(0);
});
