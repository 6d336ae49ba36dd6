// ioredis on an engine in its own process that keeps its data in SQLite, beside the same client on Redis with its log on.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import { Engine } from "../../dist/engine.js";
import { Redis as OwnRedis } from "../../dist/ioredis.js";
import { attach } from "../../dist/persist.js";
import { DEFAULTS, inTurns, REDIS, withServer } from "../servers.mjs";
import { runJobs } from "./jobs.mjs";
import { oneByOne } from "./loads.mjs";

/** BullMQ insists on this. */
const OPTIONS = { maxRetriesPerRequest: null };
const JOBS = 3000;
const WARMING_ROUNDS = 3;

async function besideRedis(measure, rounds, { port }) {
  const [engine, dir] = [new Engine(), mkdtempSync(join(tmpdir(), "onelane-bench-"))];
  const persistence = await attach(engine, dir);
  const clients = [new OwnRedis({ ...OPTIONS, engine }), new Redis(port, "127.0.0.1", OPTIONS)];
  try {
    return await inTurns(rounds, ...clients.map((redis) => () => measure(redis)), WARMING_ROUNDS);
  } finally {
    for (const redis of clients) redis.disconnect();
    await persistence.close();
    rmSync(dir, { recursive: true });
  }
}

const row = (name, measure, isInReadme = false) => ({
  name,
  unit: "/s",
  isInReadme,
  measure: (rounds) => withServer(REDIS, DEFAULTS, (server) => besideRedis(measure, rounds, server)),
});

const get = oneByOne(20_000, (redis) => redis.get("key"));
let queues = 0;

export const ownEngine = {
  title: "ioredis on an engine in your process, with default settings",
  peer: "Redis",
  readmePrefix: "In your process",
  workloads: [
    row("GET", (redis) => redis.set("key", "value").then(() => get(redis)), true),
    row(
      "SET",
      oneByOne(20_000, (redis, i) => redis.set(`key:${i}`, "value")),
      true,
    ),
    row(
      "MULTI/EXEC",
      oneByOne(10_000, (redis, i) =>
        redis
          .multi()
          .incr("count")
          .hset("hash", i % 100, i)
          .exec(),
      ),
    ),
    row("BullMQ's jobs", async (redis) => (1000 * JOBS) / (await runJobs(redis, `q${queues++}`, JOBS)), true),
  ],
};
