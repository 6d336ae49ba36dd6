// What users get: Onelane with its default settings, beside Redis with its log on.
import { beside, DEFAULTS, medianPair, withBoth } from "../servers.mjs";
import { firstJobs } from "./cold.mjs";
import { runJobs } from "./jobs.mjs";
import { fanOut, pages, plain, reading, script, transactions } from "./loads.mjs";
import { LIBRARY, RANKING, SLIDING_WINDOW, STOCK } from "./scripts.mjs";

const JOBS = 4000;
const WARMING_ROUNDS = 3;

const withThreadTime = (value, server) => ({ value, threadMicros: server.busiestThreadMicros });

async function measureJobs(server, name) {
  const { port, client } = server;
  await client.config("RESETSTAT");
  const ms = await server.timingThreads(JOBS, () => runJobs({ host: "127.0.0.1", port }, name, JOBS));
  const scriptMicros = Number(/cmdstat_evalsha:.*usec_per_call=([\d.]+)/.exec(await client.info("commandstats"))[1]);
  return { scriptMicros, perSecond: withThreadTime((1000 * JOBS) / ms, server) };
}

const jobs = (onelane) => (rounds) =>
  withBoth(DEFAULTS, onelane, async (...servers) => {
    const pairs = [];
    for (let round = 0; round < WARMING_ROUNDS + rounds; round++) {
      pairs.push([await measureJobs(servers[0], `q${round}`), await measureJobs(servers[1], `q${round}`)]);
    }
    const median = (chosen, field) => medianPair(chosen.map((pair) => pair.map((side) => side[field])));
    const warm = pairs.slice(WARMING_ROUNDS);
    return [median(pairs.slice(0, 1), "scriptMicros"), median(warm, "scriptMicros"), median(warm, "perSecond")];
  });

/** `onelane` is the command that starts the server. */
export function headline(title, onelane) {
  const row = (name, measure) => ({
    name,
    unit: "/s",
    measure: beside(DEFAULTS, async (server) => withThreadTime(await measure(server), server), onelane),
  });
  const inReadme = (workload) => ({ ...workload, isInReadme: true });
  const bullMq = [
    { name: "BullMQ's scripts, the first 4,000 jobs", unit: "µs", isCost: true },
    { name: "BullMQ's scripts, once warm", unit: "µs", isCost: true },
    inReadme({ name: "BullMQ's jobs", unit: "/s" }),
  ];
  return {
    title,
    peer: "Redis",
    isHeadline: true,
    readmePrefix: "Server",
    workloads: [
      firstJobs(onelane),
      { rows: bullMq, measure: jobs(onelane) },
      row("Script that computes, pipelined", script(RANKING, "-n 10000 -P 16")),
      row("Script with helper functions, pipelined", script(LIBRARY, "-n 20000 -P 16")),
      row("Sliding-window rate limiter, pipelined", script(SLIDING_WINDOW, "-n 100000 -P 16")),
      row("Inventory script", script(STOCK, "-n 100000")),
      inReadme(row("MULTI/EXEC, pipelined", transactions)),
      row("GET, one client", reading("-n 20000 -c 1")),
      row("GET, five clients", reading("-n 50000 -c 5")),
      inReadme(row("GET", reading("-n 100000"))),
      row("GET, pipelined", reading("-n 800000 -P 16")),
      row("SET, one client", plain("-n 20000 -c 1 -t set")),
      row("SET, five clients", plain("-n 50000 -c 5 -t set")),
      inReadme(row("SET", plain("-n 100000 -t set"))),
      row("SET, pipelined", plain("-n 600000 -P 16 -t set")),
      row("SET of 1 KB", plain("-n 50000 -d 1024 -t set")),
      row("SET of 64 KB", plain("-n 4000 -r 500 -d 65536 -t set")),
      row("SET of 100 KB pages, one client", pages),
      row("GET of 64 KB", reading("-n 20000 -r 100", "-n 800 -r 100 -d 65536")),
      row("Messages to 500 subscribers, pipelined", fanOut(50, 2000)),
    ],
  };
}
