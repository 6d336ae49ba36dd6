// The tests with many processes, kills and other runtimes are in scripts/packaging.
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { Engine } from "@onelane/engine";
import { attach } from "@onelane/persist";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { open, startServer } from "../src/index.js";
import { openLog } from "../src/open/log-file.js";
import { launch, runBinary, temporaryDir } from "./support/server.js";

const noticeIn = (dir) => JSON.parse(readFileSync(join(dir, "open.json"), "utf8"));

/** Removing the folder, which happens after each test, ends its server. */
async function opened(dir, options) {
  const handle = await open(dir, options);
  const redis = new Redis(handle.url, { retryStrategy: () => 20, maxRetriesPerRequest: null }).on("error", () => {});
  onTestFinished(() => Promise.all([redis.disconnect(), handle.close()]));
  return { ...handle, redis };
}

test("callers share a private server, which comes back with its data and settings", async () => {
  const dir = temporaryDir();
  const first = await opened(dir, { settings: { maxmemory: "1gb" } });
  const second = await opened(relative(".", dir), { settings: { MAXMEMORY: 2 ** 30 } });
  const third = await opened(pathToFileURL(dir).href);
  expect([second.url, third.url]).toEqual([first.url, first.url]);
  expect(first.url).toMatch(/^redis:\/\/default:[\w-]{32}@127\.0\.0\.1:\d+$/);
  expect(statSync(join(dir, "open.json")).mode & 0o777).toBe(0o600);
  expect(runBinary("url", dir).output).toBe(`${first.url}\n`);
  await expect(open(dir, { settings: { maxmemory: 7 } })).rejects.toMatchObject({
    code: "other-settings",
    message: expect.stringContaining('maxmemory "1073741824" rather than "7"'),
  });
  for (const name of ["requirepass", "appendonly"])
    await expect(first.redis.config("SET", name, "no")).rejects.toThrow("open chooses this setting");

  const owner = { code: "in-use", pid: noticeIn(dir).pid, url: `redis://127.0.0.1:${noticeIn(dir).port}` };
  await expect(startServer({ dir })).rejects.toMatchObject({ ...owner, message: expect.stringContaining("use open") });
  await expect(attach(new Engine(), dir)).rejects.toMatchObject(owner);

  await first.redis.set("k", "v");
  await Promise.all([first.close(), second.close()]);
  expect(await first.stopped).toBe(undefined);
  process.kill(owner.pid, "SIGKILL");
  await expect.poll(() => noticeIn(dir).pid).not.toBe(owner.pid);
  expect([await third.redis.get("k"), await third.redis.config("GET", "maxmemory")]).toEqual([
    "v",
    ["maxmemory", "1073741824"],
  ]);

  await expect.poll(() => readFileSync(join(dir, "open.log"), "utf8")).toContain(`process ${owner.pid}, ended`);

  rmSync(join(dir, "open.json"));
  expect((await opened(dir)).url).toBe(first.url);
});

test("a lingering server makes way for new settings, and a copy of the folder gets its own", async () => {
  const [dir, copy] = [temporaryDir(), temporaryDir()];
  const first = await opened(dir, { settings: { maxmemory: "1gb" } });
  await first.redis.set("k", "v");
  await first.close();
  const second = await opened(dir);
  expect([second.url, await second.redis.config("GET", "maxmemory")]).toEqual([first.url, ["maxmemory", "0"]]);
  cpSync(dir, copy, { recursive: true });
  const other = await opened(copy);
  expect(new URL(other.url).password).not.toBe(new URL(first.url).password);
  expect(await other.redis.get("k")).toBe("v");
});

test("a caller that comes while the server is slow to stop keeps its URL", async () => {
  const dir = temporaryDir();
  const first = await opened(dir);
  const script = "local stop = redis.call('TIME')[1] + 2 repeat until redis.call('TIME')[1] + 0 >= stop";
  const { pid } = noticeIn(dir);
  await first.redis.ping();
  first.redis.eval(script, 0).catch(() => {});
  first.redis.disconnect();
  await first.close();
  const second = await opened(dir, { settings: { maxmemory: "1gb" } });
  expect(noticeIn(dir).pid).not.toBe(pid);
  expect(second.url).toBe(first.url);
});

test("a folder that a plain server owns is refused, with that server's place", async () => {
  const server = await launch([]);
  await expect(open(server.dir)).rejects.toMatchObject({
    code: "in-use",
    pid: expect.any(Number),
    url: `redis://127.0.0.1:${server.port}`,
  });
  expect(runBinary("url", server.dir).output).toContain("No program has");
});

test("onelane url is not misled by a process that exists but no longer serves", async () => {
  const dir = temporaryDir();
  const door = createServer().listen(0, "127.0.0.1");
  await once(door, "listening");
  const { dev, ino } = statSync(dir, { bigint: true });
  const place = { port: 1, doorPort: door.address().port, pid: process.pid, folderId: `${dev}:${ino}` };
  writeFileSync(join(dir, "open.json"), JSON.stringify({ ...place, password: "p".repeat(32) }));
  await once(door.close(), "close");
  expect(runBinary("url", dir).output).toContain("No program has");
});

test("a start that fails gives the server's reason, and a port that has been taken is replaced", async () => {
  const dir = temporaryDir();
  const squatter = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => squatter.close());
  writeFileSync(join(dir, "onelane.db"), "no store ".repeat(999));
  await expect(open(dir)).rejects.toMatchObject({
    code: "damaged",
    message: expect.stringContaining("Restore a backup"),
  });
  rmSync(join(dir, "onelane.db"));
  const { dev, ino } = statSync(dir, { bigint: true });
  const earlier = { port: squatter.address().port, password: "p".repeat(32), folderId: `${dev}:${ino}` };
  writeFileSync(join(dir, "open.json"), JSON.stringify(earlier));
  expect(await (await opened(dir)).redis.ping()).toBe("PONG");
});

test.each([
  ["", {}],
  [undefined, {}],
  ["data", { port: 1 }],
  ["data", { settings: { maxmemry: 1 } }],
  ["data", { settings: { requirepass: "mine" } }],
  ["data", { settings: { appendonly: false } }],
])("open(%j, %j) is refused", async (dir, options) => {
  await expect(open(dir && join(temporaryDir(), dir), options)).rejects.toMatchObject({ code: "invalid-option" });
});

test("the log keeps two files of about 1 MiB at most", () => {
  const dir = temporaryDir();
  const { writeLog } = openLog(dir);
  for (let count = 0; count < 500; count++) writeLog("warning", "x".repeat(10_000));
  for (const name of ["open.log", "open.log.1"]) expect(statSync(join(dir, name)).size).toBeLessThan(2 ** 20 + 11_000);
});
