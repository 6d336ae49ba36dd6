import type { Connection } from "../../base/protocol/connection.js";
import { err, SUBCOMMAND_MISUSED, wrongArity, wrongSubcommandUse } from "../../base/protocol/errors.js";
import { QUEUED, type Reply, ReplyError } from "../../base/protocol/reply.js";
import type { Settings } from "../../base/settings/settings.js";
import { warnOfUnhonouredSettings } from "../../base/settings/warnings.js";
import type { Replacement } from "../../data/keyspace/journal.js";
import { KeyTable } from "../../data/keyspace/key-table.js";
import { Keyspace } from "../../data/keyspace/keyspace.js";
import { type ExpiryMode, SharedState } from "../../data/keyspace/shared-state.js";
import type { SavedStates } from "../../data/rdb/module-states.js";
import { AccessControl } from "../access/access-control.js";
import { ClusterNode } from "../cluster/node.js";
import { CROSS_SLOT } from "../cluster/rules.js";
import { argumentBytes } from "../memory/costs.js";
import { MemoryLimits, type Requester } from "../memory/memory-limits.js";
import { stampWrittenKeys } from "../memory/write-stamps.js";
import { Notifications } from "../messaging/notifications.js";
import { PubSub } from "../messaging/pubsub.js";
import { Tracking } from "../messaging/tracking.js";
import { Info } from "../monitoring/info.js";
import type { Words } from "../monitoring/listing.js";
import { Monitors } from "../monitoring/monitors.js";
import { answerAtDebugPrompt } from "../scripting/debug-session.js";
import { ProgramReport } from "../scripting/reporting.js";
import { ScriptRunner } from "../scripting/runner.js";
import { ScriptCache } from "../scripting/script-cache.js";
import { type Command, FLAG } from "../table/command.js";
import { CommandTable } from "../table/command-table.js";
import { Wait } from "../table/wait.js";
import { refusal, unknownRequest } from "./admission.js";
import { Blocking } from "./blocking.js";
import { Client, type ClientRole } from "./client.js";
import { Failures } from "./failures.js";
import type { Host } from "./host.js";
import type { Interceptor } from "./interceptor.js";
import type { Life } from "./life-cycle.js";
import type { Module } from "./module.js";
import { Modules } from "./modules.js";
import { Pauses } from "./pauses.js";
import { ScriptDispatcher } from "./script-dispatcher.js";
import { Signals } from "./signals.js";
import { Stats } from "./stats.js";
import { nextTickMs, tickOnce } from "./ticks.js";
import { discardedBecauseOf } from "./transaction.js";
import { Watches } from "./watches.js";

/** The journal is one buffer of limited size. Refusing writes from here on leaves room for the last one admitted. */
const UNIT_BYTES_MAX = 2 ** 31;
const UNIT_TOO_LARGE = err("One transaction or script may write at most 2 GiB");
const MARKED_BYTES_MAX = 64 * 1024;
/** Stands for a request that the host has refused without reading it. */
const UNREAD_REQUEST: Words = { name: "(not read)", args: [] };

/** "slice" does a bounded amount of work, so that requests get a turn. Tests that move the clock use "all". */
export type TickPace = "slice" | "all";

/** The one lane that every request passes through. Nothing in it yields, which is all that atomicity takes. */
export class Lane {
  readonly commands = new CommandTable<Client>();
  readonly clients = new Map<number, Client>();
  readonly info = new Info();
  readonly pauses = new Pauses();
  /** Whether the lane enforces the rules of Redis Cluster. */
  isCluster: boolean;
  readonly clusterNode: ClusterNode;
  readonly monitors: Monitors;
  readonly stats: Stats;
  readonly failures: Failures;
  readonly shared: SharedState;
  readonly keyspace: Keyspace;
  readonly watches: Watches;
  readonly blocking: Blocking;
  readonly pubsub: PubSub;
  readonly notifications: Notifications;
  readonly tracking: Tracking;
  readonly access: AccessControl;
  readonly memory: MemoryLimits;
  readonly scripts: ScriptCache;
  readonly programReport = new ProgramReport();
  readonly scriptRunner: ScriptRunner<Client>;
  readonly modules: Modules;

  /** The client whose request is running. */
  current: Client | undefined;
  /** Whether the running request has passed admission. From then on, pushes to its client wait for the reply. */
  hasCallBegun = false;
  /** Like `nowMs`, but with the fraction of a millisecond. */
  preciseNowMs = 0;
  /** DEBUG SET-ACTIVE-EXPIRE turns this off, which leaves keys to expire when they are next used. */
  expiresActively = true;
  /** The latest reading of the monotonic clock. Each call starts where the one before it ended. */
  lapMs = 0;
  interceptor: Interceptor | undefined;

  /**
   * Whether each call is timed. A server always times them. An embedded engine does so only under `latency-tracking`,
   * since there the two readings of the clock are a fifth of what a call costs.
   */
  private timesCalls = true;
  private lastClientId = 0;
  private isJournalled = false;
  private isLapSkipped = false;
  private readonly afterReplyTasks: (() => void)[] = [];

  constructor(
    readonly host: Host,
    readonly settings: Settings,
    readonly life: Life,
    modules: readonly Module[],
  ) {
    this.modules = new Modules(modules);
    this.isCluster = settings.values["cluster-enabled"];
    if (this.isCluster) settings.set("databases", 1);
    this.clusterNode = new ClusterNode(settings, host.random);
    this.monitors = new Monitors(this, () => life.state === "loading");
    this.shared = new SharedState(new Signals(this), host.random, {
      reserveData: (bytes) => this.memory.reserveData(bytes),
      reserveBuilt: (bytes) => this.memory.reserveBuilt(bytes),
      reserveScratch: (bytes) => this.memory.reserveScratch(bytes),
      mayRefuse: () => this.requester === "client",
    });
    this.keyspace = new Keyspace(this.shared, settings.values.databases);
    this.watches = new Watches(settings.values.databases);
    this.blocking = new Blocking(this);
    this.stats = new Stats(this);
    this.failures = new Failures(this);
    this.pubsub = new PubSub(this.shared);
    this.notifications = new Notifications(this.pubsub, settings);
    this.access = new AccessControl(settings, this.commands, this.clients, this.shared);
    this.memory = new MemoryLimits(this.keyspace, settings, host, () => this.requester);
    this.tracking = new Tracking(this, settings, this.shared, this.memory.policy.heapBytesFor("trackedKeys"));
    this.memory.addOverhead(() => this.pubsub.bytes + this.tracking.keys.bytes);
    this.scripts = new ScriptCache(this.memory);
    this.memory.addOverhead(() => this.scripts.bytes);
    this.programReport.include(this.scripts);
    this.scriptRunner = new ScriptRunner(new ScriptDispatcher(this), {
      settings,
      host,
      keyspace: this.keyspace,
      stopwatch: this,
      heap: this.memory.policy,
    });
    settings.watch("latency-tracking", (isOn) => {
      this.timesCalls = isOn || host.isServer;
    });
    if (host.isServer) warnOfUnhonouredSettings(settings, host);
    this.readClock();
  }

  /** Unix time in whole milliseconds. It stands still within a request. */
  get nowMs(): number {
    return this.shared.nowMs;
  }

  /** The Unix time at which `tick` next has work. It may have passed, or be infinite. */
  get nextTickMs(): number {
    return nextTickMs(this);
  }

  connect(connection: Connection, role: ClientRole = "normal"): Client {
    if (this.current === undefined) this.readClock();
    const client = new Client(this, ++this.lastClientId, connection, role);
    this.clients.set(client.id, client);
    this.stats.connections++;
    return client;
  }

  /** Drops a client and closes its connection. If its own request is running, that is answered first. */
  disconnect(client: Client): void {
    client.isClosing = true;
    if (client === this.current) {
      this.afterReply(() => this.disconnect(client));
    } else if (this.clients.delete(client.id)) {
      this.blocking.cancel(client);
      this.pauses.forget(client);
      client.reset();
      client.connection.close();
    }
  }

  endTransaction(client: Client): void {
    client.transaction = undefined;
    this.watches.clear(client);
  }

  /**
   * Runs one request, and sends the reply to the client's connection: now, or later if it leaves the client waiting.
   * The host may also call this from `serveWhileBusy`, for clients other than the current one.
   */
  execute(client: Client, name: string, args: string[]): void {
    if (this.timesCalls) this.lap();
    this.executeNext(client, name, args);
  }

  /** Like `execute`, but straight after another request, whose last clock reading is reused to save taking one. */
  executeNext(client: Client, name: string, args: string[]): void {
    if (this.current === undefined) {
      this.setTime();
      this.executeUnit(client, name, args);
    } else {
      this.dispatch(client, name, args);
    }
  }

  /** Like `execute`, but does not update the time. Call it only between requests. */
  executeUnit(client: Client, name: string, args: string[]): void {
    if (this.memory.isLimited && client.role !== "replay" && this.expiryMode === "delete") this.memory.evict();
    this.beginUnit(client);
    this.dispatch(client, name, args);
    this.endUnit();
    if (this.blocking.hasReadyKeys) this.blocking.serveReadyKeys();
  }

  /** Runs the requests that `work` executes as one transaction. Unlike after MULTI, each runs at once, unqueued. */
  executeTransaction(client: Client, work: () => void): void {
    this.setTime();
    this.beginUnit(client);
    // MULTI and EXEC still run, around an empty queue, so that MONITOR and the statistics see them.
    this.dispatch(client, "MULTI", []);
    const { transaction } = client;
    client.transaction = undefined;
    client.isInExec = true;
    work();
    client.transaction = transaction;
    this.dispatch(client, "EXEC", []);
    this.endUnit();
    if (this.blocking.hasReadyKeys) this.blocking.serveReadyKeys();
  }

  /** Runs a blocked command again, as a unit of its own, and calls `answer` unless it must still wait. */
  retry(client: Client, command: Command<Client>, args: string[], answer: (reply: Reply) => void): void {
    this.beginUnit(client);
    const error = refusal(client, command, args, command.flags);
    if (error !== undefined) this.stats.recordRefusal(command, error);
    const result = error ?? this.call(client, command, args, true);
    if (!(result instanceof Wait)) answer(result);
    this.endUnit();
  }

  /** Runs a command as part of a transaction or script, where nothing may wait. */
  callQueued(client: Client, command: Command<Client>, args: string[]): Reply {
    return this.callShown(client, command, args, false) as Reply;
  }

  /** Answers a request that will not run. `request` is for the failure log, in case this spoils a transaction. */
  refuse(client: Client, command: Command | undefined, cause: ReplyError, request = UNREAD_REQUEST): void {
    let error = cause;
    if (command?.name === "exec") {
      client.transaction?.abort(client, cause);
      if (this.monitors.isActive) this.monitors.showAfter(client, command, []);
      this.endTransaction(client);
      if (cause !== CROSS_SLOT) error = discardedBecauseOf(cause);
    }
    client.transaction?.markDirty(this, request, cause);
    this.stats.recordRefusal(command, error);
    client.reply(error);
  }

  /** Expires keys, times out blocked clients, ends pauses and feeds followers. The host calls it at `nextTickMs`. */
  tick(pace: TickPace = "slice"): void {
    tickOnce(this);
    const untilMs = this.nowMs;
    while (pace === "all" && this.nextTickMs <= Math.min(untilMs, this.nowMs)) tickOnce(this);
  }

  /** Brings `nowMs` up to date. Call it only between requests. */
  readClock(): void {
    if (this.timesCalls) this.lap();
    this.setTime();
  }

  /** Like `readClock`, for a clock that a test may set. If it has gone back, waits keep the time that they had left. */
  followClock(): void {
    const beforeMs = this.nowMs;
    this.readClock();
    if (this.nowMs >= beforeMs) return;
    for (const part of [this.blocking, this.pauses, this.stats]) part.shiftTimes(this.nowMs - beforeMs);
  }

  /** Reads the monotonic clock, so that the time until now is not counted towards the next command. */
  lap(): number {
    this.lapMs = this.host.clock.monotonicMs();
    return this.lapMs;
  }

  /**
   * Saves the reading of the clock after the running command, if that took no time or has just read it. For a short
   * transaction, the readings after MULTI and EXEC were 6% of the work.
   */
  skipLap(): void {
    this.isLapSkipped = true;
  }

  /** When the running command began, on the monotonic clock. */
  callStartMs(): number {
    return this.timesCalls ? this.lapMs : this.lap();
  }

  /** Keys may not be evicted while loading, in a pause, on a replica, or while a script is over its time limit. */
  get mayEvict(): boolean {
    return this.expiryMode === "delete" && this.scriptRunner.busyError === undefined;
  }

  /** Runs a task once the current request has been answered. */
  afterReply(task: () => void): void {
    this.afterReplyTasks.push(task);
  }

  /** Runs `work` so that its pushes precede the reply. Do not call it inside a transaction or script. */
  beforeReply(work: () => void): void {
    this.hasCallBegun = false;
    work();
    this.hasCallBegun = true;
  }

  journalAs(dbIndex: number, name: string, args: readonly string[]): void {
    this.isJournalled = true;
    this.shared.journal.record(dbIndex, name, args);
  }

  /** Says that the running command is no write itself: its effects have been journalled and counted, or undone. */
  skipJournal(): void {
    this.shared.hasChanged = false;
  }

  /**
   * Replaces all the data in one step. Recovery, an import, a full sync and DEBUG RELOAD all end here, so the readers
   * of the journal are told of each of them.
   */
  replaceData(tables: readonly KeyTable[], states: SavedStates, cause: Replacement): void {
    const { shared } = this;
    this.modules.replace(states);
    for (const db of this.keyspace.databases) {
      const table = tables[db.index] ?? new KeyTable();
      if (table.size + db.table.size > 0) db.replaceTable(table);
      shared.recordChange(table.size);
    }
    shared.observer.flushed();
    shared.journal.onReplaced?.(cause);
  }

  private get requester(): Requester {
    if (this.current?.role !== "replay") return "client";
    return this.current.link === "master" ? "primary" : "store";
  }

  get expiryMode(): ExpiryMode {
    if (this.life.state === "loading") return "ignore";
    return this.pauses.isActive || this.life.isReplica ? "hide" : "delete";
  }

  /** Writers must not outrun the followers of their keys. Under `maxmemory`, what those hold must be known at once. */
  private keepFollowersClose(): void {
    if (this.shared.markedBytes > (this.memory.isLimited ? 0 : MARKED_BYTES_MAX)) this.keyspace.deliverMarked();
  }

  private setTime(): void {
    this.preciseNowMs = this.host.clock.unixMs(this.lapMs);
    this.shared.nowMs = Math.floor(this.preciseNowMs);
  }

  private beginUnit(client: Client): void {
    this.current = client;
    this.hasCallBegun = false;
    this.shared.expiryMode = client.role === "replay" ? "ignore" : this.expiryMode;
    this.shared.touchesKeys = client.touchesKeys && !this.memory.ranksByWrites;
  }

  private endUnit(): void {
    this.shared.journal.endUnit();
    this.memory.packing.afterUnit();
    this.current = undefined;
    if (this.afterReplyTasks.length > 0) this.runAfterReplyTasks();
  }

  private runAfterReplyTasks(): void {
    for (const task of this.afterReplyTasks.splice(0)) task();
  }

  private dispatch(client: Client, name: string, args: string[]): void {
    const command = this.commands.find(name, args, client.role === "replay");
    client.lastCommand = command;
    client.lastActiveAtMs = this.shared.nowMs;
    if (client.debugSession !== undefined && answerAtDebugPrompt(client, command?.name, name)) return;
    if (command === undefined) this.refuse(client, command, unknownRequest(this.commands, name, args), { name, args });
    else if (!command.accepts(args)) this.refuse(client, command, wrongArity(command.name), { name, args });
    else this.admit(client, command, name, args);
  }

  private admit(client: Client, command: Command<Client>, name: string, args: string[]): void {
    const flags = command.flagsFor === undefined ? command.flags : command.flagsFor(client, args, command.flags);
    const error = client.role === "replay" ? undefined : refusal(client, command, args, flags);
    if (error !== undefined) {
      command.spec.onRefused?.(client, command.isSubcommand ? args.slice(1) : args);
      this.refuse(client, command, error, { name, args });
    } else if (
      this.pauses.isActive &&
      client.role !== "replay" &&
      client.link === undefined &&
      this.pauses.holds(flags)
    ) {
      this.pauses.postpone({ client, name, args });
    } else if (!this.interceptor?.takesRequest(client, command, name, args)) {
      this.queueOrCall(client, command, args, flags);
    }
  }

  private queueOrCall(client: Client, command: Command<Client>, args: string[], flags: number): void {
    if (client.transaction !== undefined && !command.isNeverQueued) {
      client.transaction.add(command, args, flags);
      client.reply(QUEUED);
    } else {
      const result = this.callShown(client, command, args, client.role === "normal");
      if (result instanceof Wait) this.blocking.block(client, command, args, result.options);
      else client.reply(result);
    }
  }

  /** Calls a command and shows it to MONITOR. Only the retries of a blocked command bypass this. */
  private callShown(client: Client, command: Command<Client>, args: string[], mayWait: boolean): Reply | Wait {
    this.interceptor?.beforeCall(client, command, args);
    return this.monitors.isActive
      ? this.callMonitored(client, command, args, mayWait)
      : this.call(client, command, args, mayWait);
  }

  private callMonitored(client: Client, command: Command<Client>, args: string[], mayWait: boolean): Reply | Wait {
    this.hasCallBegun = true;
    this.monitors.showBefore(client, command, args);
    const result = this.call(client, command, args, mayWait);
    this.monitors.showAfter(client, command, args);
    return result;
  }

  /** Every command runs here. A write is journalled as it was sent, unless its handler has called `journalAs`. */
  private call(client: Client, command: Command<Client>, args: string[], mayWait: boolean): Reply | Wait {
    const { shared, lapMs: startMs } = this;
    const isWrite = command.has(FLAG.write);
    shared.countsLookups = command.countsLookups;
    shared.hasChanged = false;
    this.isJournalled = false;
    this.hasCallBegun = true;

    let result = isWrite && shared.journal.pendingBytes > UNIT_BYTES_MAX ? UNIT_TOO_LARGE : run(client, command, args);
    if (isWrite && shared.hasChanged) {
      shared.writeCount++;
      if (!this.isJournalled) shared.journal.record(client.db.index, command.wireName, args);
      if (this.memory.ranksByWrites) stampWrittenKeys(client.db, command, args);
    }
    if (shared.hasKeysToFeed) this.keepFollowersClose();
    if (this.tracking.isActive && command.has(FLAG.readonly)) this.tracking.keysRead(command, args);
    if (this.isLapSkipped) this.isLapSkipped = false;
    else if (this.timesCalls || client.role === "script") this.lap();
    if (result instanceof Wait) {
      if (mayWait) return result;
      result = result.immediateReply;
    }
    this.stats.recordCall(client, command, args, result, this.timesCalls ? (this.lapMs - startMs) * 1000 : 0);
    return result;
  }
}

function run(client: Client, command: Command<Client>, args: string[]): Reply | Wait {
  try {
    // This is checked for each call and not once in admission, or one long script or transaction could fill the heap.
    if (command.has(FLAG.denyoom)) client.lane.memory.reserveData(argumentBytes(args));
    return command.run(client, command.isSubcommand ? args.slice(1) : args);
  } catch (error) {
    if (error === SUBCOMMAND_MISUSED) return wrongSubcommandUse(command.wireName, args[0]);
    if (error instanceof ReplyError) return error;
    throw error;
  }
}
