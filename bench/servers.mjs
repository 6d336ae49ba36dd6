// Starts the two servers, puts load on them, and takes turns between them.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Redis } from "ioredis";
import { freePort } from "../scripts/testing/free-port.mjs";

export const ONELANE = [process.execPath, fileURLToPath(new URL("../dist/cli.js", import.meta.url))];
export const REDIS = ["redis-server"];
export const IN_MEMORY = ["--appendonly", "no"];
/** Onelane's defaults, which Redis has to be told. */
export const DEFAULTS = ["--appendonly", "yes"];
export const logged = (policy) => ["--appendonly", "yes", "--appendfsync", policy];

const WAIT_MS_MAX = 300_000;

/** Polls until `check` gives something true. */
export async function until(check, what) {
  for (const deadline = Date.now() + WAIT_MS_MAX; Date.now() < deadline; await sleep(5)) {
    if (await check()) return;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

export class Server {
  dir = mkdtempSync(join(tmpdir(), "onelane-bench-"));

  constructor(command, flags) {
    this.command = command;
    this.flags = flags;
  }

  async start() {
    this.port = await freePort();
    const flags = ["--bind", "127.0.0.1", "--port", this.port, "--dir", this.dir, "--save", "", ...this.flags];
    const startMs = performance.now();
    this.child = spawn(this.command[0], [...this.command.slice(1), ...flags.map(String)], { stdio: "ignore" });
    this.exited = once(this.child, "exit");
    this.client = this.connect();
    await until(async () => {
      if (this.child.exitCode !== null) throw new Error(`${this.command.join(" ")} did not start`);
      return this.client.status === "ready" && (await this.client.ping().catch(() => false));
    }, "the server to start");
    this.readyMs = performance.now() - startMs;
  }

  connect() {
    const options = {
      host: "127.0.0.1",
      port: this.port,
      protocol: 2,
      enableReadyCheck: false,
      retryStrategy: () => 5,
    };
    return new Redis(options).on("error", () => {});
  }

  async stop(signal = "SIGKILL") {
    this.client?.disconnect();
    this.child?.kill(signal);
    await this.exited;
  }

  get residentMib() {
    return this.#statusMib("VmRSS");
  }

  get peakMib() {
    return this.#statusMib("VmHWM");
  }

  #statusMib(field) {
    return Number(RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${this.child.pid}/status`, "utf8"))[1]) / 1024;
  }

  /** Runs `work`, which makes `count` requests, and sets `busiestThreadMicros` to what one cost the busiest thread. */
  async timingThreads(count, work) {
    const before = this.#threadNanos();
    const result = await work();
    const spent = Array.from(this.#threadNanos(), ([id, nanos]) => nanos - (before.get(id) ?? 0));
    this.busiestThreadMicros = Math.max(...spent) / 1000 / count;
    return result;
  }

  #threadNanos() {
    const folder = `/proc/${this.child.pid}/task`;
    const nanos = new Map();
    for (const id of readdirSync(folder)) {
      try {
        nanos.set(id, Number.parseInt(readFileSync(`${folder}/${id}/schedstat`, "utf8"), 10));
      } catch {
        // The thread has just ended.
      }
    }
    return nanos;
  }

  /** Runs redis-benchmark, which fails on any error reply. `options` is one string of its flags. */
  async load(options, ...command) {
    const args = ["-h", "127.0.0.1", "-p", this.port, "--csv", ...options.split(" "), ...command].map(String);
    const { stdout } = await this.timingThreads(Number(args[args.indexOf("-n") + 1]), () =>
      promisify(execFile)("redis-benchmark", args, { timeout: WAIT_MS_MAX }),
    );
    const [perSecond, , , , , p99Ms] = stdout.trim().split('","').slice(-7).map(Number.parseFloat);
    return { perSecond, p99Ms };
  }

  /** Runs a Lua statement for each `i` from 1 to `count`, in short scripts. */
  async fill(count, statement) {
    const script = `for i = ARGV[1], ARGV[2] do ${statement} end`;
    for (let first = 1; first <= count; first += 2000)
      await this.client.eval(script, 0, first, Math.min(first + 1999, count));
  }

  /** The longest that a PING waited while `work` ran. */
  async longestStallMs(work) {
    const prober = this.connect();
    await prober.ping();
    let longestMs = 0;
    let isDone = false;
    const done = work().finally(() => {
      isDone = true;
    });
    done.catch(() => {});
    while (!isDone) {
      longestMs = Math.max(longestMs, await elapsedMs(() => prober.ping()));
      await sleep(1);
    }
    prober.disconnect();
    await done;
    return longestMs;
  }
}

export async function elapsedMs(work) {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

/** Calls of `step` a second. A promise that it returns is awaited, as its caller would have to. */
export async function rate(count, step) {
  const ms = await elapsedMs(async () => {
    for (let i = 0; i < count; i++) {
      const result = step(i);
      if (result instanceof Promise) await result;
    }
  });
  return (1000 * count) / ms;
}

/** Runs an ES module in a new process that can import the package, and returns the number that it prints. */
export const printedBy = (program, ...args) =>
  Number(
    execFileSync(process.execPath, ["--input-type=module", "-e", program, ...args], {
      cwd: new URL("..", import.meta.url),
    }),
  );

export async function withServer(command, flags, use) {
  const server = new Server(command, flags);
  try {
    await server.start();
    return await use(server);
  } finally {
    await server.stop();
    rmSync(server.dir, { recursive: true, force: true });
  }
}

/** A figure is a number, or has one as its `value` beside the `threadMicros` of the same round. */
export const numberOf = (figure) => figure.value ?? figure;
const ratioOf = ([ours, theirs]) => numberOf(ours) / numberOf(theirs);

export const medianPair = (pairs) => pairs.toSorted((a, b) => ratioOf(a) - ratioOf(b))[pairs.length >> 1];

/** Measures two things in turn, after some uncounted rounds. Returns the round with the median ratio. */
export async function inTurns(rounds, ours, theirs, warmingRounds = 1) {
  const pairs = [];
  for (let round = 0; round < warmingRounds + rounds; round++) pairs.push([await ours(), await theirs()]);
  return medianPair(pairs.slice(warmingRounds));
}

export const withBoth = (flags, onelane, use) =>
  withServer(onelane, flags, (ours) => withServer(REDIS, flags, (theirs) => use(ours, theirs)));

/** A workload on a warm Onelane beside a warm Redis. */
export const beside =
  (flags, measure, onelane = ONELANE) =>
  (rounds) =>
    withBoth(flags, onelane, (ours, theirs) =>
      inTurns(
        rounds,
        () => measure(ours),
        () => measure(theirs),
      ),
    );

/** A workload that needs a fresh server and the whole machine, and gives several figures. */
export const oneAfterTheOther = (flags, measure) => async () => {
  const [ours, theirs] = [await withServer(ONELANE, flags, measure), await withServer(REDIS, flags, measure)];
  return ours.map((figure, i) => [figure, theirs[i]]);
};
