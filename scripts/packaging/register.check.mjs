import { spawn } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freePort } from "../testing/free-port.mjs";
import { emptyFolder, newApp, npmInstall, pinned, run, tarball } from "./apps.mjs";
import { NEWEST_NODE, RUNTIMES, THIS_NODE } from "./tools/runtimes.mjs";

const CASE_COUNT = 18;
const CLIENTS = [
  "bull@4.16.5",
  "bullmq@5.81.6",
  "iovalkey@0.4.0",
  "ioredis-5.0@npm:ioredis@5.0.0",
  "redis-4@npm:redis@4.7.0",
  "redis-5@npm:redis@5.12.5",
  ...["ioredis", "redis"].map(pinned),
];

const app = newApp();
const port = await freePort();
const env = { REAL_PORT: String(port) };
let realServer;

/** The count includes the connection that asks. */
const connectionCount = async () =>
  Number(/total_connections_received:(\d+)/.exec(await run(app, ["redis-cli", "-p", port, "INFO", "stats"]))[1]);

beforeAll(async () => {
  const flags = ["--port", port, "--bind", "127.0.0.1", "--save", "", "--dir", emptyFolder()];
  realServer = spawn("redis-server", flags, { stdio: "ignore" });
  await npmInstall(app, ["--ignore-scripts", tarball("onelane"), ...CLIENTS, "jest@30.5.2", pinned("vitest")]);
});
afterAll(() => realServer.kill("SIGKILL"));

describe.each([THIS_NODE, NEWEST_NODE])(
  "an app with the one line, on $name, never connects to its Redis",
  (runtime) => {
    /** It fails if the runner does not end by itself. */
    async function outputOf(...args) {
      const before = await connectionCount();
      const output = await run(app, [...runtime.command, ...args], { env });
      expect(await connectionCount()).toBe(before + 1);
      return output;
    }

    test("under Jest", async () => {
      const config = {
        setupFiles: ["onelane/register"],
        testMatch: ["**/register/jest.test.cjs"],
        testTimeout: 60_000,
      };
      const report = await outputOf("node_modules/.bin/jest", "--json", "--config", JSON.stringify(config));
      expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: CASE_COUNT });
    });

    test("under Vitest", async () => {
      const config = ["--root", ".", "--config", "register/vitest.config.mjs"];
      const report = await outputOf("node_modules/.bin/vitest", "run", "--reporter=json", ...config);
      expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: CASE_COUNT });
    });

    test("under node:test", async () => {
      const report = await outputOf(
        "--import=onelane/register",
        "--test",
        "--test-reporter=tap",
        "register/node.test.cjs",
      );
      expect(report).toContain(`# pass ${CASE_COUNT}\n`);
    });
  },
);

test.each(["--runInBand", "--maxWorkers=2"])(
  "Jest's projects with and without the line can mix, with %s",
  async (how) => {
    const projects = [true, false, true, false].map((hasRegister, at) => ({
      displayName: String(at),
      rootDir: app,
      setupFiles: hasRegister ? ["onelane/register"] : [],
      globals: { hasRegister },
      injectGlobals: false,
      testEnvironmentOptions: { globalsCleanup: "on" },
      testMatch: ["**/register/isolation.cjs"],
    }));
    const [globalSetup, globalTeardown] = ["setup", "teardown"].map((name) => join(app, `register/global-${name}.cjs`));
    const config = JSON.stringify({ projects, globalSetup, globalTeardown, testTimeout: 60_000 });
    const jest = [...NEWEST_NODE.command, "node_modules/.bin/jest", "--json", "--no-cache", how, "--config", config];
    expect(JSON.parse(await run(app, jest, { env }))).toMatchObject({ success: true, numPassedTests: 4 });
  },
);

test.each(RUNTIMES)(
  "a program with the line works on $name, and can spy on timers until it loads a client",
  async (runtime) => {
    const before = await connectionCount();
    expect(await run(app, [...runtime.command, "register/program.cjs"], { env })).toBe("function\n1 2 3\n");
    expect(await connectionCount()).toBe(before + 1);
  },
);
