import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runBinary, temporaryDir } from "../support/server.js";
import { sendAll, start, survey } from "./support.js";

const fixture = (name) => new URL(`fixtures/${name}`, import.meta.url);

// Every release must open these files, so they are never written anew. Each has the same snapshot and log.
test.each([1, 2])("a store of format %i opens with all its data", async (format) => {
  const dir = temporaryDir();
  copyFileSync(fixture(`format-${format}.db`), join(dir, "onelane.db"));
  const expected = readFileSync(fixture("format-1.txt"), "utf8").trimEnd().split("\n");
  expect(await survey(await start([], { dir }))).toEqual(expected);
});

// Its snapshot has the index "books", the alias "shelf" and book:1. Everything else is in its log.
test("a store of format 3 opens with its indexes and aliases", async () => {
  const dir = temporaryDir();
  copyFileSync(fixture("format-3.db"), join(dir, "onelane.db"));
  const replies = await sendAll(await start([], { dir }), [
    "FT._LIST",
    "FT.SEARCH shelf whale SORTBY year NOCONTENT",
    "FT.SEARCH staff @role:{cook} NOCONTENT",
    "DBSIZE",
  ]);
  expect(replies).toEqual(["[+books, +people]", '[:2, "book:1", "book:2"]', '[:1, "person:1"]', ":3"]);
});

test("a mistaken FLUSHALL is found in the log and undone, while the server runs", async () => {
  const server = await start();
  await sendAll(server, ['SET k "precious\\n"', "FLUSHALL", "SET later 1"]);
  const { output } = runBinary("log", server.dir);
  expect(output).toMatch(/^\S+Z 23 \[0\] "SET" "k" "precious\\n"$/m);
  const [, position] = / (\d+) \[0\] "FLUSHALL"/.exec(output);
  const dir = temporaryDir();
  expect(runBinary("restore", server.dir, dir, "--position", position).status).toBe(0);
  expect(await (await start([], { dir })).send("MGET k later")).toBe('["precious\\x0a", nil]');
});

test("a store in use can be backed up, and the backup checked and exported", async () => {
  const server = await start();
  await sendAll(server, ["SELECT 15", "SET k v"]);
  const [backup, dir] = [join(temporaryDir(), "backup.db"), temporaryDir()];
  expect(runBinary("backup", server.dir, backup).status).toBe(0);
  expect(runBinary("check", backup)).toMatchObject({ status: 0, output: expect.stringContaining("is sound") });
  expect(runBinary("export", backup, join(dir, "dump.rdb")).status).toBe(0);
  expect(await sendAll(await start([], { dir }), ["SELECT 15", "GET k"])).toEqual(["+OK", '"v"']);
});

test.each([
  [["check", "nowhere"], "There is no store at"],
  [["check", "dump.rdb"], "names a Redis file, not a store"],
  [["restore", "a", "b"], "Usage: onelane restore"],
  [["restore", "a", "b", "--time", "2030-01-31 14:05"], "--time takes a time with its zone"],
  [["log", "a", "--since", "yesterday"], "--since takes a time with its zone"],
  [["log", "a", "--position", "1"], "Usage: onelane log"],
  [["export", "a"], "Give either --key"],
  [["export", "a", "keys.rdb", "--key", "k"], "Pipe them to redis-cli --pipe"],
  [["export", "nowhere", "--key", "k", "--time", "5m"], "There is no store at"],
])("onelane %j fails with one clear line", (args, message) => {
  const { status, output } = runBinary(...args);
  expect([status, output.trim().split("\n")]).toEqual([1, [expect.stringContaining(message)]]);
});
