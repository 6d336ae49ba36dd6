// Eight workers count to a total, while other workers are killed and started. With "server", the server is killed too.
import cluster from "node:cluster";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { open } from "onelane";

const [dir, victim] = process.argv.slice(2);
const [WORKERS, ROUNDS] = [8, 4];

async function count() {
  const { url } = await open(dir);
  const redis = new Redis(url, { maxRetriesPerRequest: null, retryStrategy: () => 20 });
  const report = { url, errors: 0, count: 0 };
  let isDone = false;
  redis.on("error", () => report.errors++);
  process.once("message", () => {
    isDone = true;
  });
  process.send("counting");
  for (; !isDone && report.count < 1e6; report.count++) {
    // The member is unique, so a command that is sent again counts once. INCR shows whether any was sent again.
    await redis.multi().sadd("members", `${process.pid} ${report.count}`).incr("total").exec();
    await sleep(1);
  }
  process.send(report, () => process.exit());
}

async function idle() {
  await open(dir);
  process.send("open");
}

async function lead() {
  const fork = async (role) => {
    const worker = cluster.fork({ ROLE: role });
    await once(worker, "message");
    return worker;
  };
  // The first to open the folder is among those that are killed.
  let bystander = await fork("idle");
  const counters = await Promise.all(Array.from({ length: WORKERS }, () => fork("count")));
  const pids = new Set();
  for (let round = 0; round < ROUNDS; round++) {
    const { pid } = JSON.parse(readFileSync(`${dir}/open.json`, "utf8"));
    pids.add(pid);
    bystander.process.kill("SIGKILL");
    if (victim === "server") process.kill(pid, "SIGKILL");
    bystander = await fork("idle");
    await sleep(200);
  }
  const reports = await Promise.all(
    counters.map(async (worker) => (await once(worker.send("done") && worker, "message"))[0]),
  );
  const redis = new Redis((await open(dir)).url);
  const sum = (field) => reports.reduce((total, report) => total + report[field], 0);
  const stored = { members: await redis.scard("members"), total: Number(await redis.get("total")) };
  const urls = new Set(reports.map(({ url }) => url)).size;
  console.log(JSON.stringify({ ...stored, counted: sum("count"), errors: sum("errors"), urls, servers: pids.size }));
  redis.disconnect();
  bystander.kill();
}

await { count, idle, lead }[process.env.ROLE ?? "lead"]();
