import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { hasProgram, launch } from "./support/server.js";

const SCRIPT = "local value = redis.call('GET', KEYS[1])\nredis.call('DEL', KEYS[1])\nreturn value\n";

async function withKey() {
  const server = await launch();
  const client = await server.connect();
  await client.send("SET k v");
  /** What redis-cli prints for a script, when `input` is typed at its prompt. */
  function debug(flags, input = "", script = SCRIPT) {
    const path = join(server.dir, "script.lua");
    writeFileSync(path, script);
    const args = ["-h", "127.0.0.1", "-p", String(server.port), ...flags, "--eval", path, "k"];
    return stripVTControlCharacters(spawnSync("redis-cli", args, { input, encoding: "utf8", timeout: 30_000 }).stdout);
  }
  return { server, client, debug };
}

describe.skipIf(!hasProgram("redis-cli", "the tests of redis-cli --ldb"))("redis-cli", () => {
  test("--ldb shows each call with its line and reply, and the result, and the deleted key stays", async () => {
    const { server, client, debug } = await withKey();
    expect(debug(["--ldb"])).toContain(
      ["<redis> line 1: GET k", '<reply> "v"', "<redis> line 2: DEL k", "<reply> 1", '<retval> "v"'].join("\n"),
    );
    expect(await client.send("GET k")).toBe('"v"');
    await server.stop("SIGTERM");
    const restarted = await launch([], { dir: server.dir });
    expect(await (await restarted.connect()).send("GET k")).toBe('"v"');
  });

  test("a command at the prompt changes nothing, restart is a dry run too, and continue ends the session", async () => {
    const { client, debug } = await withKey();
    const output = debug(["--ldb"], "del k\nrestart\ncontinue\n");
    expect(output.match(/<reply> 1/g)).toHaveLength(2);
    expect(output).toMatch(/"v"\s+\(Lua debugging session ended -- dataset changes rolled back\)/);
    expect(await client.send("GET k")).toBe('"v"');
  });

  test("--ldb-sync-mode keeps the writes", async () => {
    const { client, debug } = await withKey();
    expect(debug(["--ldb-sync-mode"])).toContain("<redis> line 2: DEL k");
    expect(await client.send("EXISTS k")).toBe(":0");
  });

  test("--ldb reports a script that does not compile", async () => {
    const { debug } = await withKey();
    expect(debug(["--ldb"], "", "ret urn")).toMatch(/can't start:\s+\(error\) ERR Error compiling script/);
  });

  test("--ldb runs nothing for a user who may not debug, though redis-cli ignores that refusal", async () => {
    const { client, debug } = await withKey();
    await client.send("ACL SETUSER default -script|debug");
    expect(debug(["--ldb"])).toContain("The script was not run");
    expect(await client.send("GET k")).toBe('"v"');
  });
});
