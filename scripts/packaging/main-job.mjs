// What must work on every runtime, and after every kind of install.
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launch } from "../../packages/server/test/support/server.ts";
import { describeTranscripts } from "../../packages/server/test/support/transcripts.ts";
import { MANIFEST, run } from "./apps.mjs";

/** What consumer/app.mjs prints. */
export const APP_OUTPUT = "Engine: 42\nattach: 3\nstartServer: 3\n";

export function testMainJob(app, runtime) {
  const command = [...runtime.command, join(app, "node_modules/.bin/onelane")];

  test("the binary gives its version", async () => {
    expect(await run(app, [...command, "--version"])).toContain(`Onelane ${MANIFEST.version}\n`);
  });

  describe("transcripts", () => {
    const cleanUps = [];
    let server;
    beforeAll(async () => {
      server = await launch([], { command, cleanUp: (task) => cleanUps.unshift(task) });
    });
    afterAll(async () => {
      for (const task of cleanUps) await task();
    });
    describeTranscripts(() => server.port);
  });

  test("a script past its time limit makes the server answer BUSY, until SCRIPT KILL", async () => {
    const server = await launch(["--lua-time-limit", 50], { command });
    const [runner, other] = [await server.connect(), await server.connect()];
    const reply = runner.send("EVAL", "while true do end", 0);
    await expect.poll(() => other.send("PING")).toMatch(/^-BUSY /);
    expect(await other.send("SCRIPT KILL")).toBe("+OK");
    expect(await reply).toMatch(/^-ERR Script killed by user/);
    expect(await other.send("PING")).toBe("+PONG");
  });

  test("writes from before and after a compaction outlast kill -9, and then SIGTERM", async () => {
    let server = await launch([], { command });
    const client = await server.connect();
    expect(await client.send("EVAL", "for i = 1, 5000 do redis.call('SET', i, i) end return 1", 0)).toBe(":1");
    expect(await client.send("BGREWRITEAOF")).toMatch(/^\+Background/);
    await expect
      .poll(() => client.send("INFO persistence"))
      .toMatch(/aof_rewrite_in_progress:0.*aof_last_bgrewrite_status:ok.*aof_rewrites:1/s);
    expect(await client.send("INCR 5000")).toBe(":5001");
    expect(await server.stop("SIGKILL")).toBe("SIGKILL");

    for (const count of [":5002", ":5003"]) {
      server = await launch([], { command, dir: server.dir });
      const later = await server.connect();
      expect([await later.send("DBSIZE"), await later.send("INCR 5000")]).toEqual([":5000", count]);
      expect(await server.stop("SIGTERM")).toBe(0);
    }
  });

  test("a program uses Engine, attach and startServer with a dir, and then ends", async () => {
    expect(await run(app, [...runtime.command, "app.mjs"])).toBe(APP_OUTPUT);
  });

  if (runtime.smallHeap) {
    test("an Engine that fills a small heap answers OOM, and its host lives on", async () => {
      expect(await run(app, [...runtime.command, runtime.smallHeap, "fill-heap.mjs"])).toBe("OOM\nOK\n");
    });
  }
}
