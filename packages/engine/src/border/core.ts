import { codedError } from "../base/coded-error.js";
import type { Connection } from "../base/protocol/connection.js";
import { type Reply, ReplyError } from "../base/protocol/reply.js";
import type { Settings } from "../base/settings/settings.js";
import type { LogLevel } from "../base/surroundings.js";
import { toByteString } from "../base/text/bytes.js";
import { PORTABLE_VERSION } from "../data/codec/format.js";
import { Output } from "../data/codec/output.js";
import { KeyTable } from "../data/keyspace/key-table.js";
import { writeStates } from "../data/rdb/module-states.js";
import type { AccessControl } from "../lane/access/access-control.js";
import type { Client } from "../lane/dispatch/client.js";
import type { Host } from "../lane/dispatch/host.js";
import type { HostClient } from "../lane/dispatch/host-client.js";
import type { Lane, TickPace } from "../lane/dispatch/lane.js";
import { type Keeper, type Life, LifeCycle, type Role } from "../lane/dispatch/life-cycle.js";
import type { Module } from "../lane/dispatch/module.js";
import type { MemoryPolicy } from "../lane/memory/policy.js";
import type { Info } from "../lane/monitoring/info.js";
import { FLAG } from "../lane/table/command.js";
import type { CommandTable } from "../lane/table/command-table.js";
import type { Wait } from "../lane/table/wait.js";
import { createLane } from "./create-lane.js";
import { JournalFeed } from "./journal-feed.js";
import { type RestoreChoice, restoreCommands } from "./restore-commands.js";
import { SnapshotQueue } from "./snapshot-queue.js";
import { Staging } from "./staging.js";
import { TestHooks } from "./testing/hooks.js";

const DEMOTED = new ReplyError(
  "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)",
);

/** What is held back when the store has fallen too far behind, during a failover, and while the host stops. */
const PAUSE_SCOPES = { backlog: "writes", failover: "writes", shutdown: "all" } as const;

/**
 * The engine as seen by its hosts (the server's engine thread, or a program's `Engine`) and by their durable log. It
 * owns the life cycle of the data, which can be changed only through this class.
 */
export class EngineCore {
  readonly journal: JournalFeed;
  readonly snapshots: SnapshotQueue;
  readonly commands: Pick<CommandTable<Client>, "add" | "find" | "named" | "rename">;
  readonly info: Pick<Info, "add">;
  readonly access: AccessControl;
  readonly memory: Pick<
    MemoryPolicy,
    "admitsData" | "checkAccountToLoad" | "checkRoomToLoad" | "makeRoomToLoad" | "clientBytesMax"
  >;
  readonly testing: TestHooks;

  readonly #life = new LifeCycle();
  readonly #lane: Lane;

  constructor(
    host: Host,
    readonly settings: Settings,
    modules?: readonly Module[],
  ) {
    const lane = createLane(host, settings, modules, this.#life);
    this.#lane = lane;
    this.journal = new JournalFeed(lane);
    this.snapshots = new SnapshotQueue(lane);
    this.commands = lane.commands;
    this.info = lane.info;
    this.access = lane.access;
    this.memory = lane.memory.policy;
    this.testing = new TestHooks(lane);
  }

  // Clients and their requests.

  get clientCount(): number {
    return this.#lane.clients.size;
  }

  /** The client whose request is running. */
  get current(): HostClient | undefined {
    return this.#lane.current;
  }

  connect(connection: Connection): HostClient {
    return this.#lane.connect(connection);
  }

  /** Connects a replica's link to its primary. The primary's commands are never refused, and start in `dbIndex`. */
  connectPrimary(connection: Connection, dbIndex: number): HostClient {
    const client = this.#lane.connect(connection, "replay");
    client.link = "master";
    client.db = this.#lane.keyspace.databases[dbIndex];
    return client;
  }

  /** Logs a REST client in with its token. Returns the error if the token is refused. */
  authenticateToken(client: HostClient, token: string): ReplyError | undefined {
    return this.#lane.access.authenticateToken(client as Client, token);
  }

  disconnect(client: HostClient): void {
    this.#lane.disconnect(client as Client);
  }

  disconnectAll(): void {
    for (const client of this.#lane.clients.values()) this.#lane.disconnect(client);
  }

  /**
   * Runs a request, which is timed from the last `lap` or the end of the previous request. The reply goes to the
   * client's connection, later if the client has to wait. An exception may leave the data half changed, so it breaks
   * the engine. A host that has just read the clocks passes `isClockRead`, to save reading them again.
   */
  execute(client: HostClient, name: string, args: string[], isClockRead = false): void {
    try {
      if (isClockRead) this.#lane.executeUnit(client as Client, name, args);
      else this.#lane.executeNext(client as Client, name, args);
    } catch (error) {
      throw this.break(error);
    }
  }

  /** Runs a primary's transaction, which the host has queued itself. All that `work` executes forms one unit. */
  executeTransaction(client: HostClient, work: () => void): void {
    try {
      this.#lane.executeTransaction(client as Client, work);
    } catch (error) {
      throw this.break(error);
    }
  }

  /** Answers with an error a request that the host could not pass to `execute`. */
  refuse(client: HostClient, error: ReplyError): void {
    this.#lane.refuse(client as Client, undefined, error);
  }

  /** Whether the client is blocked, and if `wait` is given, in that very wait. Inside MULTI no command blocks. */
  isBlocked(client: HostClient, wait?: Wait): boolean {
    const options = this.#lane.blocking.of(client as Client)?.wait;
    return options !== undefined && (wait === undefined || options === wait.options);
  }

  /** Ends a wait with this reply, unless the client has left it. */
  unblock(client: HostClient, wait: Wait, reply: Reply): void {
    if (this.isBlocked(client, wait)) this.#lane.blocking.resolve(client as Client, reply);
    this.wake();
  }

  /** Runs a task once the current request has been answered. */
  afterReply(task: () => void): void {
    this.#lane.afterReply(task);
  }

  // Time.

  /** Unix time in whole milliseconds, as of the latest request or tick. */
  get nowMs(): number {
    return this.#lane.nowMs;
  }

  /** Like `nowMs`, with the fraction of a millisecond. */
  get preciseNowMs(): number {
    return this.#lane.preciseNowMs;
  }

  /** Whether a client is waiting for a time-out, or for the end of a pause or a delay. */
  get hasTimedWaits(): boolean {
    return Math.min(this.#lane.blocking.nextDeadlineMs, this.#lane.pauses.nextChangeMs) < Infinity;
  }

  /** Whether a client may be told when a key expires, by an event or an invalidation. */
  get announcesExpiry(): boolean {
    return this.#lane.notifications.isActive || this.#lane.tracking.isActive;
  }

  /** Reads the clock again, since a test may have set it. If it has gone back, waits keep their remaining time. */
  followClock(): void {
    this.#lane.followClock();
  }

  /** The Unix time at which `tick` next has work. It may have passed, or be infinite. */
  get nextTickMs(): number {
    return this.#lane.nextTickMs;
  }

  /** The latest reading of the monotonic clock. */
  get lapMs(): number {
    return this.#lane.lapMs;
  }

  /** Reads the monotonic clock, so that the time until now is not counted towards the next command. */
  lap(): number {
    return this.#lane.lap();
  }

  /** Expires keys, times out blocked clients and ends pauses. Call it only between requests. */
  tick(pace?: TickPace): void {
    try {
      this.#lane.tick(pace);
    } catch (error) {
      throw this.break(error);
    }
  }

  // The life cycle of the data.

  get life(): Life {
    return this.#life;
  }

  /** Rises with each change, as Redis's `dirty` does. */
  get changeCount(): number {
    return this.#lane.shared.changeCount;
  }

  get keyCount(): number {
    return this.#lane.keyspace.databases.reduce((sum, { table }) => sum + table.size, 0);
  }

  /** The memory that the keys and values take, by the engine's account. */
  get dataBytes(): number {
    return this.#lane.keyspace.bytes;
  }

  /** Whether any key holds a value of this module type, which Redis can load only if it has the module. */
  holdsModuleType(name: string): boolean {
    return this.#lane.keyspace.databases.some(({ table }) => table.holdsModuleType(name));
  }

  /** Clients get LOADING until `serve`. Throws if the engine holds writes, which loading would throw away. */
  beginLoading(): void {
    const { state } = this.#life;
    if (state === "closed") throw codedError("closed", "The engine is closed");
    if (state === "loading" || this.changeCount > 0 || this.#lane.shared.journal.isRecording || this.current) {
      throw codedError("not-new", "A store can be attached only to a new engine, before anything is written to it");
    }
    this.#life.enter("loading");
  }

  stage(): Staging {
    return new Staging(this.#lane);
  }

  /** Serves the staged data. A load is allowed only while loading and a sync only afterwards, so they cannot mix. */
  replaceData({ lane }: Staging, cause: "load" | "sync"): void {
    const { state } = this.#life;
    if (state !== (cause === "load" ? "loading" : "serving"))
      throw new Error(`A ${cause} came while the data was ${state}`);
    const tables = lane?.keyspace.databases.map((db) => db.takeTable()) ?? [];
    this.#lane.replaceData(tables, lane?.modules.save() ?? new Map(), cause);
    this.#lane.blocking.serveReadyKeys();
    this.wake();
  }

  /**
   * Replaces the data when the old and the new do not fit in memory together. The old data is dropped first. If `fill`
   * throws, the engine is broken, but the store is untouched. Call this from a job of `snapshots`.
   */
  replaceDataInPlace(fill: (staging: Staging) => void): void {
    for (const db of this.#lane.keyspace.databases) db.replaceTable(new KeyTable());
    this.#lane.keyspace.deliverMarked();
    this.#lane.memory.policy.collectGarbage();
    const staging = this.stage();
    try {
      fill(staging);
    } catch (error) {
      throw this.break(error);
    }
    this.replaceData(staging, "sync");
  }

  /** Whether there is room to parse a large request. A cache evicts keys for a write, but not during a pause. */
  roomForRequest(name: string, bytes: number): "enough" | "none" | "later" {
    const lane = this.#lane;
    const { memory } = lane;
    if (memory.policy.admitsScratch(bytes)) return "enough";
    if (memory.isCache && lane.commands.find(name, [])?.has(FLAG.denyoom | FLAG.may_replicate)) {
      if (lane.pauses.isActive) return "later";
      if (lane.mayEvict) memory.makeRoomFor(bytes);
    }
    return memory.admitsScratch(bytes) ? "enough" : "none";
  }

  serve(): void {
    this.#life.enter("serving");
    this.wake();
  }

  /** Marks the data as broken, and returns the failure for the caller to throw. Only the first one is kept. */
  break<Failure>(failure: Failure): Failure {
    // Until its stack is read, an error keeps the objects in its frames alive, such as a failed load's data.
    void (failure as Error | undefined)?.stack;
    if (this.#life.state === "loading" || this.#life.state === "serving") this.#life.enter("broken", failure);
    return failure;
  }

  close(): void {
    if (this.#life.state !== "closed") this.#life.enter("closed");
  }

  setRole(role: Role): void {
    const { blocking } = this.#lane;
    const isDemoted = role.name === "replica" && !this.#life.isReplica;
    this.#life.setRole(role);
    // As in Redis, a demotion drops blocked clients, since a replica can neither pop a key nor answer WAIT.
    for (const { client, command, wait } of isDemoted ? [...blocking.all()] : []) {
      if (wait.keys === undefined && !command.has(FLAG.blocking)) continue;
      blocking.resolve(client, DEMOTED);
      this.disconnect(client);
    }
  }

  /**
   * Refuses writes with this message, or accepts them again if it is undefined. The message is plain text because the
   * caller may be in another bundle, whose copy of `ReplyError` the engine would not recognise.
   */
  setWriteError(keeper: Keeper, message: string | undefined): void {
    this.#life.setWriteError(keeper, message === undefined ? undefined : new ReplyError(toByteString(message)));
  }

  /** Whether a client's write would run now: there is no pause, and no write error. */
  get takesWrites(): boolean {
    return !this.#lane.pauses.isActive && this.#life.writeError === undefined;
  }

  /** Begins or ends a pause. Requests run again once no cause for a pause is left. */
  setPaused(cause: keyof typeof PAUSE_SCOPES, isPaused: boolean): void {
    if (isPaused) this.#lane.pauses.begin(cause, PAUSE_SCOPES[cause]);
    else this.#lane.pauses.end(cause);
    this.wake();
  }

  // Scripts.

  get isRunningScript(): boolean {
    return this.#lane.scriptRunner.current !== undefined;
  }

  /** The answer to other clients while a script is over its time limit. */
  get busyError(): ReplyError | undefined {
    return this.#lane.scriptRunner.busyError;
  }

  /** Stops the running script at its next check, unless it is a replay or has writes that cannot be undone. */
  killScript(): void {
    const script = this.#lane.scriptRunner.current;
    if (script?.isReplayed === false && (!script.hasWritten || script.isAtomic)) script.isKilled = true;
  }

  // The rest of what a host shares with the engine.

  /** The modules' states for which Redis has records of its own, for a file that holds no keys. */
  stateRecords(): Uint8Array[] {
    const pieces: Uint8Array[] = [];
    const output = new Output((piece) => pieces.push(piece));
    writeStates(output, new Map([...this.#lane.modules.save()].filter(([tag]) => typeof tag === "number")));
    output.flush();
    return pieces;
  }

  /** The commands that would put the chosen keys into another server. */
  restoreCommands(choice: RestoreChoice): Iterable<string[]> {
    return restoreCommands(this.#lane.keyspace, PORTABLE_VERSION, choice);
  }

  /** Runs the task on CONFIG RESETSTAT, so that the host can clear its own counters. */
  onStatsReset(task: () => void): void {
    this.#lane.stats.onReset(task);
  }

  log(level: LogLevel, text: string): void {
    this.#lane.host.log(level, toByteString(text));
  }

  /** Asks the host to tick and send replies. Call it after sending to a client from outside a request. */
  wake(): void {
    this.#lane.host.wake?.();
  }
}
