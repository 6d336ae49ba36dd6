import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Engine } from "@onelane/engine";
import { attach } from "@onelane/persist";
import { expect, onTestFinished, test } from "vitest";
import { temporaryDir } from "../support/server.js";

const PROGRAM = fileURLToPath(new URL("../fixtures/queue-program.mjs", import.meta.url));

test("BullMQ on an attached engine loses no acknowledged job to kill -9", async () => {
  const dir = temporaryDir();
  const acknowledged = [];
  for (const [round, count] of [30, 300].entries()) {
    const child = spawn(process.execPath, [PROGRAM, dir, round], { stdio: ["ignore", "pipe", "inherit"] });
    const exited = once(child, "exit");
    const goal = acknowledged.length + count;
    for await (const id of createInterface(child.stdout)) if (acknowledged.push(id) === goal) child.kill("SIGKILL");
    expect(await exited).toEqual([null, "SIGKILL"]);
  }

  const engine = new Engine();
  onTestFinished((await attach(engine, dir)).close);
  const session = engine.session();
  const found = new Set([
    ...["wait", "active"].flatMap((list) => session.call("LRANGE", `bull:work:${list}`, 0, -1)),
    ...session.call("ZRANGE", "bull:work:completed", 0, -1),
  ]);
  expect(acknowledged.filter((id) => !found.has(id) || !session.call("EXISTS", `bull:work:${id}`))).toEqual([]);
});
