import { err, SUBCOMMAND_MISUSED } from "../../base/protocol/errors.js";
import { mapReply, OK, type Reply, recordReply, severalReplies } from "../../base/protocol/reply.js";
import { INT64_MAX } from "../../base/text/integers.js";
import type { Lane } from "../../lane/dispatch/lane.js";
import type { Command } from "../../lane/table/command.js";
import { rangedArg } from "../arguments.js";
import { type CommandSpec, defineCommands, inquiry } from "../define.js";
import { ADMIN_FLAGS } from "../flags.js";

const LOG_FLAGS = ["admin", "loading", "stale"] as const;

interface Log {
  readonly size: number;
  latest(count: number): Reply[];
  clear(): void;
}

/** The subcommands that SLOWLOG and FAILLOG both have. */
function logCommands(name: string, title: string, contents: string, logOf: (lane: Lane) => Log): CommandSpec[] {
  return [
    {
      name: `${name}|get`,
      summary: `Lists the latest ${contents}: ten, or so many, or with -1 all.`,
      syntax: "[count]",
      arity: -2,
      flags: LOG_FLAGS,
      isReversible: true,
      run({ lane }, [text = "10", extra]) {
        if (extra !== undefined) throw SUBCOMMAND_MISUSED;
        const count = rangedArg(text, -1, INT64_MAX, err("count should be greater than or equal to -1"));
        return logOf(lane).latest(count === -1 ? Infinity : count);
      },
    },
    {
      name: `${name}|len`,
      summary: `Counts the entries in ${title}.`,
      ...inquiry(LOG_FLAGS),
      run: ({ lane }) => logOf(lane).size,
    },
    {
      name: `${name}|reset`,
      summary: `Empties ${title}.`,
      arity: 2,
      flags: LOG_FLAGS,
      run({ lane }) {
        logOf(lane).clear();
        return OK;
      },
    },
  ];
}

/** Naming a container, such as CONFIG, selects its subcommands too. */
function commandsNamed({ commands }: Lane, names: readonly string[]): Command[] {
  if (names.length === 0) return commands.all();
  const named = new Set(names.flatMap((name) => commands.named(name) ?? []));
  return [...new Set([...named].flatMap((command) => [command, ...(command.subcommands?.values() ?? [])]))];
}

function histogramEntry({ name, histogram }: Command): Reply[] {
  if (histogram === undefined) return [];
  return [name, recordReply({ calls: histogram.total, histogram_usec: mapReply([...histogram.cumulative()].flat()) })];
}

export const monitoringCommands = defineCommands("server", [
  {
    name: "monitor",
    summary: "Streams every command that the server runs.",
    arity: 1,
    flags: ADMIN_FLAGS,
    needsConnection: true,
    run(client) {
      if (client.isInExec) throw err("MONITOR isn't allowed for DENY BLOCKING client");
      if (client.isMonitor || client.link !== undefined) return severalReplies([]);
      client.lane.monitors.add(client);
      return OK;
    },
  },
  {
    name: "config|resetstat",
    summary: "Sets INFO's counters back to zero.",
    arity: 2,
    flags: ADMIN_FLAGS,
    run({ lane }) {
      lane.stats.reset();
      return OK;
    },
  },
  ...logCommands("slowlog", "the slow log", "slow commands", ({ stats }) => stats.slowLog.entries),
  ...logCommands("faillog", "the failure log", "failed transactions and scripts", ({ failures }) => failures.log),
  {
    name: "latency|histogram",
    summary: "Shows how the durations of commands are spread.",
    syntax: "[command...]",
    arity: -2,
    flags: ADMIN_FLAGS,
    isReversible: true,
    run: ({ lane }, names) => mapReply(commandsNamed(lane, names).flatMap(histogramEntry)),
  },
  {
    name: "latency|latest",
    summary: "Shows the latest and the longest stall for each cause.",
    ...inquiry(ADMIN_FLAGS),
    run: ({ lane }) =>
      [...lane.stats.latencyEvents.series].map(([event, { samples, maxMs }]) => {
        const { atSeconds, ms } = samples[samples.length - 1];
        return [event, atSeconds, ms, maxMs];
      }),
  },
  {
    name: "latency|history",
    summary: "Lists the recent stalls of one cause.",
    syntax: "event",
    arity: 3,
    flags: ADMIN_FLAGS,
    isReversible: true,
    run: ({ lane }, [event]) =>
      lane.stats.latencyEvents.series.get(event)?.samples.map(({ atSeconds, ms }) => [atSeconds, ms]) ?? [],
  },
  {
    name: "latency|reset",
    summary: "Forgets the stalls of some causes, or of all.",
    syntax: "[event...]",
    arity: -2,
    flags: ADMIN_FLAGS,
    run({ lane }, events) {
      const { series } = lane.stats.latencyEvents;
      return (events.length > 0 ? events : [...series.keys()]).filter((event) => series.delete(event)).length;
    },
  },
]);
