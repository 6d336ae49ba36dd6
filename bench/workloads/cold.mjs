// What a test meets: a server that has only just started.
import { DEFAULTS, inTurns, ONELANE, printedBy, REDIS, withServer } from "../servers.mjs";
import { runJobs } from "./jobs.mjs";

const onFresh = (command, measure) => () => withServer(command, DEFAULTS, measure);
const readyMs = (server) => server.readyMs;
const firstJobsMs = ({ port }) => runJobs({ host: "127.0.0.1", port }, "q", 10);

/** These rounds are short and vary more, so there are more of them. */
const row = (name, ours, theirs) => ({
  name,
  unit: "ms",
  isCost: true,
  measure: (rounds) => inTurns(2 * rounds + 1, ours, theirs),
});

export const firstJobs = (onelane) =>
  row("A fresh server's first ten BullMQ jobs", onFresh(onelane, firstJobsMs), onFresh(REDIS, firstJobsMs));

const PROGRAM = `
import { startServer } from "onelane";
const startMs = performance.now();
const server = await startServer();
console.log(performance.now() - startMs);
await server.close();`;

const startServerMs = () => printedBy(PROGRAM);

export const starting = {
  title: "Starting a server",
  peer: "Redis",
  workloads: [
    row("The binary, on an empty folder", onFresh(ONELANE, readyMs), onFresh(REDIS, readyMs)),
    row("The first startServer of a process", startServerMs, onFresh(REDIS, readyMs)),
  ],
};
