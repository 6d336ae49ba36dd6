import { readFileSync, statSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { launch, runBinary, temporaryDir } from "./support/server.js";
import { speak } from "./support/wire.js";

const MEMORY = ["--appendonly", "no"];

test.each([
  [["--prot", "1"], /prot/],
  [["--port", "many"], /port.*integer/],
  [["--appendfsync", "sometimes"], /appendfsync.*everysec/],
])("a bad flag gets one line and a failing exit: %j", (flags, message) => {
  const { status, output } = runBinary(...flags);
  expect(status).toBe(1);
  expect(output.trim().split("\n")).toEqual([expect.stringMatching(message)]);
});

test("a taken port gets one line and a failing exit", async () => {
  const { port } = await launch(MEMORY);
  const { status, output } = runBinary("--port", port, "--dir", temporaryDir());
  expect(status).toBe(1);
  expect(output.trim().split("\n")).toEqual([
    expect.stringContaining(`127.0.0.1:${port}: the address is already in use`),
  ]);
});

test("--version gives Redis's version and then the package's, and --help the settings", () => {
  const { version } = JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8"));
  expect(runBinary("--version")).toEqual({
    status: 0,
    output: `Redis server v=8.8.0 compatible: Onelane ${version}\n`,
  });
  expect(runBinary("--help").output).toContain("--appendfsync <everysec|always|no|async>");
});

test("a Unix socket serves, has the permissions asked for, and is taken over after a crash", async () => {
  const path = join(temporaryDir(), "onelane.sock");
  const flags = [...MEMORY, "--unixsocket", path, "--unixsocketperm", "600"];
  await (await launch(flags)).stop();
  await launch(flags);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(await speak(net.connect(path)).send("PING")).toBe("+PONG");
});
