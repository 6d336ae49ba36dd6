// What a failing, slow, damaged or oversized store does, which must be the same for the server and for `attach`.
// These also run on the packed packages, each of which has its own copy of every class that it bundles.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Engine } from "@onelane/engine";
import { attach } from "@onelane/persist";
import { startServer } from "@onelane/server";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test } from "vitest";
import { BINARY, temporaryDir } from "../support/server.js";
import { moodyStore } from "./support.js";

const WITH_DEBUG = { "enable-debug-command": "yes" };

/** Each opens a store, and gives `call`, which resolves to a reply, or to the code of an error reply. */
const HOSTS = {
  async server(store, { appendfsync = "everysec", backlogBytes, minBytes } = {}) {
    const settings = {
      ...WITH_DEBUG,
      store,
      appendfsync,
      "store-backlog-limit": backlogBytes,
      "auto-aof-rewrite-min-size": minBytes,
    };
    const server = await startServer({ settings });
    onTestFinished(server.crash);
    async function call(...words) {
      const redis = new Redis(server.url, { retryStrategy: null, enableReadyCheck: false }).on("error", () => {});
      return redis
        .call(...words)
        .catch((error) => error.message.split(" ")[0])
        .finally(() => redis.disconnect());
    }
    return { call, close: server.close };
  },

  async attach(store, { appendfsync, backlogBytes, minBytes } = {}) {
    const engine = new Engine({ settings: WITH_DEBUG });
    const options = { appendfsync, backlogBytes, compaction: { minBytes }, onError() {} };
    const { close } = await attach(engine, store, options);
    onTestFinished(() => close().catch(() => {}));
    const call = (...words) =>
      engine
        .session()
        .wait(...words)
        .catch((error) => error.code);
    return { call, close };
  },
};

async function storeWith(...commands) {
  const dir = temporaryDir();
  const { call, close } = await HOSTS.attach(dir);
  for (const words of commands) await call(...words);
  await close();
  return dir;
}

async function damagedStore() {
  const filler = ["SET", "filler", "x".repeat(300_000)];
  const dir = await storeWith(
    ["SET", "early", 1],
    ...Array(8).fill(filler),
    ["SET", "late", "precious"],
    filler,
    filler,
  );
  const file = join(dir, "onelane.db");
  writeFileSync(file, readFileSync(file, "latin1").replaceAll("precious", "Precious"), "latin1");
  return dir;
}

describe.each(Object.entries(HOSTS))("%s", (_, open) => {
  test("while the store fails, writes get MISCONF and change nothing, reads go on, and it ends by itself", async () => {
    const store = moodyStore();
    const { call, close } = await open(store.module);
    await call("SET", "before", 1);
    store.set("fail", "append");
    await call("SET", "doubtful", 1);
    await expect.poll(() => call("DEL", "nothing")).toBe("MISCONF");
    expect([await call("SET", "refused", 1), await call("GET", "before")]).toEqual(["MISCONF", "1"]);
    expect(await call("EVAL", "return redis.call('SET', 'refused', 1)", 0)).toBe("MISCONF");
    store.clear("fail", "append");
    await expect.poll(() => call("SET", "after", 1)).toBe("OK");
    await close();
    expect(await (await open(store.dir)).call("MGET", "before", "refused", "after")).toEqual(["1", null, "1"]);
  });

  test("while the store is far behind, writers wait, and readers do not", async () => {
    const store = moodyStore();
    const { call } = await open(store.module, { appendfsync: "async", backlogBytes: 100_000 });
    store.set("stall", "append");
    await call("SET", "first", "x".repeat(150_000));
    const second = call("SET", "second", 1);
    await expect.poll(() => call("INFO", "clients")).toContain("blocked_clients:1");
    expect(await call("EXISTS", "first", "second")).toBe(1);
    store.clear("stall", "append");
    expect(await second).toBe("OK");
  });

  test("a log that has grown is compacted, and a compaction that fails is tried again", async () => {
    const store = moodyStore();
    const { call } = await open(store.module, { minBytes: 1000 });
    store.set("fail", "commitDraft");
    await call("SET", "k", "x".repeat(2000));
    await expect.poll(() => store.calls("commitDraft")).toBeGreaterThan(0);
    store.clear("fail", "commitDraft");
    await expect.poll(() => call("INCR", "n").then(() => store.calls("commitDraft"))).toBeGreaterThan(1);
  });

  test("a damaged store, and one that is in use, are refused with their codes", async () => {
    await expect(open(await damagedStore())).rejects.toMatchObject({ code: "damaged" });
    const dir = temporaryDir();
    await open(dir);
    await expect(open(dir)).rejects.toMatchObject({ code: "in-use" });
  });

  test("the writes around a DEBUG RELOAD are all kept", async () => {
    const dir = temporaryDir();
    const { call, close } = await open(dir);
    await call("RPUSH", "list", "before");
    expect(await call("DEBUG", "RELOAD")).toBe("OK");
    await call("RPUSH", "list", "after");
    await close();
    expect(await (await open(dir)).call("LRANGE", "list", 0, -1)).toEqual(["before", "after"]);
  });
});

test.each([
  ["startServer", 'require("./server.js").startServer({ dir })'],
  ["attach", 'require("./persist.js").attach(new (require("./engine.js").Engine)(), dir)'],
])("%s refuses a store that is larger than the heap, and the program goes on", async (_, start) => {
  const fill = ["EVAL", "for i = 1, 10000 do redis.call('RPUSH', 'list', string.rep('x', 1000) .. i) end", 0];
  const dir = await storeWith(...Array(6).fill(fill));
  const program = `const dir = process.argv[1]; ${start}.catch((error) => console.log(error.code));`;
  const options = { cwd: join(BINARY, ".."), encoding: "utf8", timeout: 50_000 };
  const { status, stdout } = spawnSync(process.execPath, ["--max-old-space-size=48", "-e", program, dir], options);
  expect([status, stdout]).toEqual([0, "too-large\n"]);
});

test("after a damaged store an engine serves none of it and takes no write, until a sound one is attached", async () => {
  const engine = new Engine();
  const session = engine.session();
  await expect(attach(engine, await damagedStore())).rejects.toThrow("is damaged");
  for (const words of [
    ["GET", "early"],
    ["SET", "k", 1],
  ]) {
    expect(() => session.call(...words)).toThrow(expect.objectContaining({ code: "broken" }));
  }
  await (await attach(engine, await storeWith(["SET", "sound", 1]))).close();
  expect(session.call("KEYS", "*")).toEqual(["sound"]);
});

test("a store that is only out of reach leaves the engine usable", async () => {
  const dir = temporaryDir();
  await HOSTS.attach(dir);
  const engine = new Engine();
  await expect(attach(engine, dir)).rejects.toMatchObject({ code: "in-use" });
  expect(engine.session().call("INCR", "n")).toBe(1);
});
