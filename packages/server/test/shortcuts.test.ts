// No client can see whether these shortcuts are taken, so a change could lose one and fail no other test.
import { closeSync, openSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { getPriority } from "node:os";
import { join } from "node:path";
import { EngineCore, newSettings, threadProbe } from "@onelane/engine/border";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Dict } from "../../engine/src/base/structures/dict.js";
import { AdaptiveWait } from "../src/channel/adaptive-wait.js";
import { LentDescriptors } from "../src/channel/descriptors.js";
import { Doorbell } from "../src/channel/doorbell.js";
import { ToEngine } from "../src/channel/records.js";
import { RingWriter } from "../src/channel/ring.js";
import { createCommonWiring, offerIoWiring } from "../src/channel/wiring.js";
import { USES_PUBLIC_APIS_ONLY } from "../src/runtime.js";
import { Connections } from "../src/serving/connections.js";
import { ServerClock } from "../src/serving/server-clock.js";
import { COMMAND, launch, temporaryDir } from "./support/server.js";
import { encode } from "./support/wire.js";

/** The engine's side of a server. The test plays the I/O thread, and each client's socket is a file. */
function newEngineSide() {
  const host = { clock: new ServerClock(), random: Math.random, log() {}, memory: threadProbe({ isShared: true }) };
  const io = offerIoWiring({ postMessage() {} });
  const engine = new EngineCore({ ...host, isServer: true }, newSettings());
  const connections = new Connections(engine, { ...createCommonWiring(), io: [io] }, () => undefined);
  const ring = new RingWriter(io.toEngine, new Doorbell());

  function connect(id) {
    const path = join(temporaryDir(), "socket");
    const fd = openSync(path, "w");
    onTestFinished(() => closeSync(fd));
    new LentDescriptors(io.descriptors).lend(fd, id);
    ring.write(ToEngine.Opened, id, fd, Buffer.from(JSON.stringify({ address: "", localAddress: "", isLocal: true })));
    return {
      send(...commands) {
        ring.write(ToEngine.Requests, id, 0, Buffer.from(commands.map((words) => encode(...words)).join("")));
        ring.publish();
        connections.receive();
        connections.takeTurns(() => {});
        connections.publish();
        connections.idling.wait(0);
      },
      written: () => readFileSync(path, "latin1"),
    };
  }
  return { connect };
}

describe("the engine's thread", () => {
  test("writes to sockets itself while a few clients take turns, but not for a lone client", () => {
    const { connect } = newEngineSide();
    const [lone, first, second] = [1, 2, 3].map(connect);
    for (let i = 0; i < 50; i++) lone.send(["PING"]);
    for (const client of [first, second, first]) client.send(["PING"]);
    expect([lone, first, second].map(({ written }) => written())).toEqual(["", "+PONG\r\n+PONG\r\n", "+PONG\r\n"]);
  });

  test("writes a long reply itself", () => {
    const client = newEngineSide().connect(1);
    client.send(["ECHO", "x".repeat(40_000)]);
    expect(client.written()).toBe(`$40000\r\n${"x".repeat(40_000)}\r\n`);
  });

  test("prefetches the keys of a pipeline once the database is large", () => {
    const prefetch = vi.spyOn(Dict.prototype, "prefetch");
    onTestFinished(() => prefetch.mockRestore());
    const client = newEngineSide().connect(1);
    client.send(["GET", "1"], ["GET", "2"]);
    expect(prefetch).not.toHaveBeenCalled();
    client.send(["EVAL", "for i = 1, 10000 do redis.call('SET', i, i) end", "0"]);
    client.send(["GET", "1"], ["GET", "2"]);
    expect(prefetch.mock.calls.map(([keys, count]) => keys.slice(0, count))).toEqual([["1", "2"]]);
  });
});

test("a thread spins for a few clients, but not for many, nor just after heavy work", () => {
  const doorbell = { spin: vi.fn(() => true), waitSync: () => true };
  const waiting = new AdaptiveWait(doorbell, 1);
  function spinsIn(waits, clients) {
    doorbell.spin.mockClear();
    for (let i = 0; i < waits; i++) Object.assign(waiting, { served: clients }).wait(1);
    return doorbell.spin.mock.calls.length;
  }
  expect(spinsIn(100, 50)).toBe(0);
  expect(spinsIn(100, 1)).toBeGreaterThan(50);
  waiting.noteHeavyWork();
  expect([spinsIn(4, 1), spinsIn(4, 1)]).toEqual([0, 4]);
});

test.skipIf(USES_PUBLIC_APIS_ONLY || process.platform !== "linux")(
  "the binary tunes V8, which knows each flag",
  async () => {
    const spy = join(temporaryDir(), "spy.cjs");
    writeFileSync(
      spy,
      `const v8 = require("v8"), { setFlagsFromString } = v8;
    v8.setFlagsFromString = (flag) => (require("fs").writeSync(2, flag + "\\n"), setFlagsFromString(flag));`,
    );
    const server = await launch([], { command: ["env", `NODE_OPTIONS=--require=${spy}`, ...COMMAND] });
    await expect.poll(server.output).toMatch(/-cumulative=\d+\n.*-absolute=\d+\n.*--heap-growing-percent=\d+/s);
    expect(server.output()).not.toMatch(/unrecognized flag|illegal value/);
    const priorities = readdirSync(`/proc/${server.pid}/task`).map((id) => getPriority(Number(id)));
    expect(priorities).toContain(Math.min(getPriority(server.pid) + 10, 19));
  },
);
