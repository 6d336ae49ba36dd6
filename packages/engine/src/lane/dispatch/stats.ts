import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import { Histogram } from "../../base/structures/histogram.js";
import { newCounters } from "../../data/keyspace/shared-state.js";
import { Conflicts } from "../monitoring/conflicts.js";
import { ErrorCounts } from "../monitoring/error-counts.js";
import { LatencyEvents } from "../monitoring/latency-events.js";
import { SlowLog } from "../monitoring/slow-log.js";
import { type Command, FLAG } from "../table/command.js";
import type { Client } from "./client.js";
import type { Lane } from "./lane.js";

/**
 * Counts transactions by how they ended. "aborted" means that a queued command, or EXEC itself, was refused. If a command
 * failed and there was no rollback, the transaction is "partlyKept" if any write stayed, and otherwise "failed".
 */
const noTransactions = () => ({
  committed: 0,
  partlyKept: 0,
  failed: 0,
  aborted: 0,
  rolledBack: 0,
  conflicted: 0,
  discarded: 0,
});

/** What the lane has done, for INFO, SLOWLOG and LATENCY. */
export class Stats {
  commands = 0;
  connections = 0;
  errors = new ErrorCounts();
  transactions = noTransactions();
  /** The scripts and functions that failed and kept writes. One in a transaction counts as that transaction. */
  partlyKeptScripts = 0;
  conflicts = new Conflicts();
  readonly slowLog: SlowLog;
  readonly latencyEvents: LatencyEvents;

  /** The lower of the slow log's and the latency monitor's thresholds. One comparison lets a fast call skip both. */
  private slowMicros = 0;
  private keepsHistograms = true;
  private secondEndsAtMs = 0;
  private commandsBeforeSecond = 0;
  private commandsInLastSecond = 0;
  private readonly resetTasks: (() => void)[] = [];

  constructor(private readonly lane: Lane) {
    const { settings } = lane;
    this.slowLog = new SlowLog(settings);
    this.latencyEvents = new LatencyEvents(settings);
    for (const name of ["slowlog-log-slower-than", "latency-monitor-threshold", "latency-tracking"] as const) {
      settings.watch(name, () => this.readSettings());
    }
  }

  /** The commands that ran in the last whole second of the clock. */
  get commandsPerSecond(): number {
    if (this.lane.nowMs >= this.secondEndsAtMs) this.beginSecond();
    return this.commandsInLastSecond;
  }

  /** Records a command that has run, whether at the top level, in a transaction or in a script. */
  recordCall(client: Client, command: Command, args: readonly string[], reply: Reply, micros: number): void {
    if (client.role === "replay" && client.link === undefined) return;
    if (this.lane.nowMs >= this.secondEndsAtMs) this.beginSecond();
    this.commands++;
    client.sender.commandCount++;
    command.calls++;
    command.totalMicros += micros;
    if (this.keepsHistograms) {
      command.histogram ??= new Histogram();
      command.histogram.record(micros);
    }
    if (micros >= this.slowMicros) this.recordSlowCall(client, command, args, micros);
    if (reply instanceof ReplyError) {
      command.failedCalls++;
      this.errors.record(reply);
    }
  }

  recordRefusal(command: Command | undefined, error: ReplyError): void {
    if (command !== undefined) command.rejectedCalls++;
    this.errors.record(error);
  }

  shiftTimes(byMs: number): void {
    this.secondEndsAtMs += byMs;
  }

  /** Registers a task for CONFIG RESETSTAT, so that counters which are kept elsewhere are cleared too. */
  onReset(task: () => void): void {
    this.resetTasks.push(task);
  }

  reset(): void {
    this.commands = 0;
    this.connections = 0;
    this.slowLog.resetCounts();
    this.commandsBeforeSecond = 0;
    this.commandsInLastSecond = 0;
    this.errors = new ErrorCounts();
    this.transactions = noTransactions();
    this.partlyKeptScripts = 0;
    this.conflicts = new Conflicts();
    this.lane.shared.counters = newCounters();
    for (const command of this.lane.commands.all()) command.resetCounts();
    for (const task of this.resetTasks) task();
  }

  private readSettings(): void {
    const { values } = this.lane.settings;
    const logMicros = values["slowlog-log-slower-than"];
    const monitorMicros = 1000 * values["latency-monitor-threshold"];
    this.slowMicros = Math.min(logMicros < 0 ? Infinity : logMicros, monitorMicros || Infinity);
    this.keepsHistograms = values["latency-tracking"];
  }

  private beginSecond(): void {
    const { nowMs } = this.lane;
    this.commandsInLastSecond = nowMs < this.secondEndsAtMs + 1000 ? this.commands - this.commandsBeforeSecond : 0;
    this.commandsBeforeSecond = this.commands;
    this.secondEndsAtMs = nowMs - (nowMs % 1000) + 1000;
  }

  private recordSlowCall(client: Client, command: Command, args: readonly string[], micros: number): void {
    const event = command.has(FLAG.fast) ? "fast-command" : "command";
    this.latencyEvents.record(event, Math.floor(micros / 1000), this.lane.nowMs);
    this.slowLog.record(client.sender, command, args, micros, this.lane.nowMs);
  }
}
