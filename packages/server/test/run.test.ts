import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { newSettings } from "@onelane/engine/border";
import { expect, onTestFinished, test, vi } from "vitest";
import { divideArguments } from "../src/cli/run-arguments.js";
import { fitClientsToDescriptors } from "../src/supervisor/descriptors.js";
import { COMMAND, freePort, launch, runBinary, temporaryDir } from "./support/server.js";

const IOREDIS = JSON.stringify(createRequire(import.meta.url).resolve("ioredis"));
const PATIENCE = { timeout: 20_000 };

/** Starts `onelane run` as the leader of a process group, as a shell would. */
function start(args, cwd = temporaryDir()) {
  const child = spawn(COMMAND[0], [...COMMAND.slice(1), "run", ...args.map(String)], { cwd, detached: true });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  onTestFinished(() => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
  });
  return { child, output, ended: once(child, "close").then(([code]) => ({ code, ...output })) };
}

const run = (args, cwd) => start(args, cwd).ended;
const node = (code, ...args) => ["--", process.execPath, "-e", code, "--", ...args];

/** A command that prints the value of an expression, in which `redis` is a client of REDIS_URL. */
const printing = (expression) =>
  node(`
    const redis = new (require(${IOREDIS}))(process.env.REDIS_URL, { retryStrategy: null });
    (async () => console.log(${expression}))().finally(() => redis.disconnect());
  `);

test("the command gets a server, and has the standard streams to itself", async () => {
  const { code, stdout, stderr } = await run(printing("await redis.ping(), process.env.REDIS_URL"));
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/^PONG redis:\/\/127\.0\.0\.1:\d+\n$/);

  const { child, ended } = start(node("process.stdin.pipe(process.stderr); process.exitCode = 7"));
  child.stdin.end("typed");
  expect(await ended).toEqual({ code: 7, stdout: "", stderr: "typed" });
});

test("--rest gives the command a URL and a token for Upstash's client", async () => {
  const command = node(`
    const { UPSTASH_REDIS_REST_URL: url, UPSTASH_REDIS_REST_TOKEN: token } = process.env;
    if (url) fetch(url + "/ping?_token=" + token).then((response) => response.text()).then(console.log);
  `);
  expect((await run(["--rest", ...command])).stdout).toBe('{"result":"PONG"}\n');
  expect((await run(command)).stdout).toBe("");
});

test("the variables that other apps read are set too", async () => {
  const printed = await run(["--rest", "--requirepass", "é", ...node("console.log(JSON.stringify(process.env))")]);
  const env = JSON.parse(printed.stdout);
  expect(env).toMatchObject({
    REDIS_HOST: "127.0.0.1",
    REDIS_PORT: new URL(env.REDIS_URL).port,
    REDIS_PASSWORD: "é",
    KV_REST_API_URL: env.UPSTASH_REDIS_REST_URL,
    KV_REST_API_TOKEN: env.UPSTASH_REDIS_REST_TOKEN,
    ONELANE_ALLOW: expect.stringContaining(new URL(env.REDIS_URL).host),
  });
});

test("arguments reach the command as they are", async () => {
  const args = ["a b", "$HOME", "*", "", "--", "--port", "'\"", "é;"];
  const { stdout } = await run(node("console.log(JSON.stringify(process.argv.slice(1)))", ...args));
  expect(JSON.parse(stdout)).toEqual(args);
});

test("data is kept only in a dir or a store that is given, and the working directory stays", async () => {
  const cwd = realpathSync(temporaryDir());
  const count = printing("await redis.incr('n'), process.cwd()");
  for (const flags of [
    ["--dir", "."],
    ["--dir", "data"],
    ["--store", "other.db"],
  ]) {
    expect(await run([...flags, ...count], cwd)).toEqual({ code: 0, stdout: `1 ${cwd}\n`, stderr: "" });
    expect((await run([...flags, ...count], cwd)).stdout).toBe(`2 ${cwd}\n`);
  }
  writeFileSync(join(cwd, "dump.rdb"), "not read");
  const files = () =>
    readdirSync(cwd, { withFileTypes: true }).map(
      (entry) => entry.name + (entry.isFile() ? readFileSync(join(cwd, entry.name), "base64") : ""),
    );
  const before = files();
  expect(await run(count, cwd)).toEqual({ code: 0, stdout: `1 ${cwd}\n`, stderr: "" });
  expect(files()).toEqual(before);
});

test("a redis.conf and flags apply, and the URL has the port and the password", async () => {
  const cwd = temporaryDir();
  const port = await freePort();
  writeFileSync(join(cwd, "redis.conf"), "maxmemory 64mb\ndaemonize yes\nuser guest on nopass\n");
  const command = printing(
    "process.env.REDIS_URL, ...(await redis.config('GET', 'maxmemory')), ...(await redis.acl('USERS'))",
  );
  const { stdout } = await run(["redis.conf", "--port", port, "--requirepass", "p@ /:%é#", ...command], cwd);
  expect(stdout).toBe(`redis://default:p%40%20%2F%3A%25%C3%A9%23@127.0.0.1:${port} maxmemory 67108864 default guest\n`);
});

test("the log goes to standard error, from warnings up unless a level or a file is given", async () => {
  const cwd = temporaryDir();
  const logging = printing(`await redis.eval("redis.log(2, 'usual') redis.log(3, 'grave')", 0)`);
  expect(await run(logging)).toEqual({ code: 0, stdout: "null\n", stderr: "onelane: grave\n" });
  expect((await run(["--loglevel", "notice", ...logging])).stderr).toContain("onelane: usual\n");
  expect((await run(["--logfile", "log", ...logging], cwd)).stderr).toBe("");
  expect(readFileSync(join(cwd, "log"), "utf8")).toMatch(/usual.*\n.*grave/);
});

test.each([[[]], [["--rest"]], [["--port", "1", "--"]]])("%j gets the usage", async (args) => {
  expect(await run(args)).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining("Usage: onelane run") });
});

test.each([
  ["", "npm test"],
  ["", "npm test -- --watch"],
  ["", "node --test -- a"],
  ["--rest", "npm test"],
  ["--atomic yes --requirepass --secret", "pytest -x -- a"],
  ["--save 60 1 --rest", "npm test -- a"],
  ["--bind 127.0.0.1", "npm test"],
  ["redis.conf", "npm test"],
  ["redis.conf --port 0", "node --test"],
])("'%s' is told from '%s' with the divider, and where PowerShell has dropped it", (before, after) => {
  const [flags, command] = [before, after].map((text) => text.split(" ").filter(Boolean));
  expect(divideArguments([...flags, "--", ...command])).toEqual({ flags, command });
  expect(divideArguments([...flags, ...command])).toEqual({ flags, command });
});

test("the divider allows a value of several words, and a file of any name", () => {
  const file = join(temporaryDir(), "settings");
  writeFileSync(file, "");
  for (const flags of [["--save", "60", "1"], ["--save"], ["--port 0"], [file], [file, "--port", "0"]]) {
    expect(divideArguments([...flags, "--", "npm"])).toEqual({ flags, command: ["npm"] });
  }
});

test("a command runs without the divider", async () => {
  const { stdout } = await run(["--atomic", "yes", ...printing("await redis.config('GET', 'atomic')").slice(1)]);
  expect(stdout).toBe("[ 'atomic', 'yes' ]\n");
});

test("on Windows no report is made to learn a limit on open files, since it has none", () => {
  const getReport = vi.spyOn(process.report, "getReport");
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => void vi.restoreAllMocks());
  expect(fitClientsToDescriptors(newSettings(), () => {})).toBe(Infinity);
  expect(getReport).not.toHaveBeenCalled();
});

test("the help has it", () => {
  expect(runBinary("--help").output).toContain("onelane run [redis.conf]");
});

test("the command does not run if the server cannot start", async () => {
  const command = node("console.log('ran')");
  const stderr = runBinary("--maxmemory", "much").output;
  expect(await run(["--maxmemory", "much", ...command])).toEqual({ code: 1, stdout: "", stderr });
  const { port } = await launch();
  expect(await run(["--port", port, ...command])).toEqual({
    code: 1,
    stdout: "",
    stderr: `onelane: Cannot listen on 127.0.0.1:${port}: the address is already in use\n`,
  });
});

test("a command that cannot be run gets a shell's code", async () => {
  const cwd = temporaryDir();
  writeFileSync(join(cwd, "plain"), "");
  expect(await run(["--", "./absent"], cwd)).toEqual({
    code: 127,
    stdout: "",
    stderr: "onelane: Command not found: ./absent\n",
  });
  expect(await run(["--", "./plain"], cwd)).toMatchObject({
    code: 126,
    stderr: expect.stringContaining("Cannot run ./plain"),
  });
});

test("a server that stops early is reported, and the command decides the code", async () => {
  const { child, output, ended } = start(
    node(`
      new (require(${IOREDIS}))(process.env.REDIS_URL, { retryStrategy: null }).shutdown().catch(() => {});
      process.stdin.resume().on("end", () => process.exit(3));
    `),
  );
  await expect.poll(() => output.stderr, PATIENCE).toContain("The server has stopped while the command is running");
  child.stdin.end();
  expect((await ended).code).toBe(3);
});

test("a script that never ends does not hold up the exit", async () => {
  const { code } = await run(
    node(`
      const connect = () => new (require(${IOREDIS}))(process.env.REDIS_URL);
      const [busy, other] = [connect(), connect()];
      other.config("SET", "lua-time-limit", 10).then(() => {
        busy.eval("redis.call('SET', 'k', 1) while true do end", 0);
        setInterval(() => other.ping().catch(() => process.exit(4)), 20);
      });
    `),
  );
  expect(code).toBe(4);
});

test.each([
  ["SIGINT", "group"],
  ["SIGINT", "process"],
  ["SIGTERM", "group"],
  ["SIGTERM", "process"],
])("%s to the %s reaches the command once, which still has its server", async (signal, target) => {
  const { child, output, ended } = start(
    node(`
      const redis = new (require(${IOREDIS}))(process.env.REDIS_URL);
      process.on("${signal}", () => console.log("signal"));
      process.on("SIGHUP", () => redis.ping().then(console.log).then(() => process.exit(5)));
      redis.ping().then(() => console.log("ready"));
    `),
  );
  await expect.poll(() => output.stdout, PATIENCE).toBe("ready\n");
  process.kill(target === "group" ? -child.pid : child.pid, signal);
  await expect.poll(() => output.stdout, PATIENCE).toContain("signal");
  // Signals are passed on in order, so a second one would arrive before this.
  child.kill("SIGHUP");
  expect(await ended).toEqual({ code: 5, stdout: "ready\nsignal\nPONG\n", stderr: "" });
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
])("a command that dies of %s gives %i, and nothing is left running", async (signal, code) => {
  const { child, output, ended } = start(node("console.log('ready'); process.stdin.resume()"));
  await expect.poll(() => output.stdout, PATIENCE).toBe("ready\n");
  child.kill(signal);
  expect((await ended).code).toBe(code);
  expect(() => process.kill(-child.pid, 0)).toThrow("ESRCH");
});
