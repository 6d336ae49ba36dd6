import type { Reply } from "../../base/protocol/reply.js";
import { DeadlineHeap } from "../../base/structures/deadline-heap.js";
import { ABSENT } from "../../base/structures/dict.js";
import { Registry } from "../../base/structures/registry.js";
import type { Database } from "../../data/keyspace/database.js";
import { typeOf } from "../../data/keyspace/value.js";
import type { Command } from "../table/command.js";
import type { WaitOptions } from "../table/wait.js";
import type { Client } from "./client.js";
import type { Lane } from "./lane.js";

interface BlockedCommand {
  readonly client: Client;
  readonly command: Command<Client>;
  readonly args: string[];
  readonly wait: WaitOptions;
  deadlineMs: number;
  /** When to run the command again even if no key has changed. Its latest run chose this time. */
  retryAtMs: number;
  deadlineSlot: number;
}

/** If a command's retry falls due while writes are paused, it is put off by this long and tried again. */
const PAUSED_RETRY_MS = 100;

/** The clients in a blocking command. They are served in order of arrival, after the request that wakes them ends. */
export class Blocking {
  private readonly byClientId = new Map<number, BlockedCommand>();
  private readonly waiters: Registry<BlockedCommand>[];
  private readonly deadlines = new DeadlineHeap((id, slot) => {
    (this.byClientId.get(id) as BlockedCommand).deadlineSlot = slot;
  });
  private readonly readyKeys = new Map<Database, Set<string>>();
  private readonly feedWaiters = new Set<BlockedCommand>();
  private lossWaiterCount = 0;
  private timedRetryCount = 0;

  constructor(private readonly lane: Lane) {
    this.waiters = lane.keyspace.databases.map(() => new Registry());
  }

  get size(): number {
    return this.byClientId.size;
  }

  get hasReadyKeys(): boolean {
    return this.readyKeys.size > 0;
  }

  /** Whether any waiting command has a `retryAtMs`. */
  get hasTimedRetries(): boolean {
    return this.timedRetryCount > 0;
  }

  get nextDeadlineMs(): number {
    return this.deadlines.earliestMs;
  }

  all(): Iterable<BlockedCommand> {
    return this.byClientId.values();
  }

  of(client: Client): BlockedCommand | undefined {
    return this.byClientId.get(client.id);
  }

  keysIn(dbIndex: number): Iterable<string> {
    return this.waiters[dbIndex].names();
  }

  /** Counts the keys whose deletion would wake a client. */
  lossKeyCountIn(dbIndex: number): number {
    const waiters = this.waiters[dbIndex];
    return [...waiters.names()].filter((key) => [...(waiters.get(key) ?? [])].some(({ wait }) => wait.wakesOnLoss))
      .length;
  }

  block(client: Client, command: Command<Client>, args: string[], wait: WaitOptions): void {
    const refusal = wait.keys && this.lane.memory.interestRefusal(wait.keys, this.waiters[client.db.index].size);
    if (refusal !== undefined) {
      this.lane.refuse(client, command, refusal);
      return;
    }
    const blocked = {
      client,
      command,
      args: wait.retryArgs ?? args,
      wait,
      deadlineMs: wait.deadlineMs,
      retryAtMs: Infinity,
      deadlineSlot: ABSENT,
    };
    this.byClientId.set(client.id, blocked);
    for (const key of wait.keys ?? []) this.waiters[client.db.index].add(key, blocked);
    this.schedule(blocked, wait.retryAtMs ?? Infinity);
    if (wait.awaitsFeeds) this.feedWaiters.add(blocked);
    if (wait.wakesOnLoss) this.lossWaiterCount++;
    if (wait.retryAtMs !== undefined) this.timedRetryCount++;
    client.isWaiting = true;
  }

  /** Ends a client's wait with this reply. Returns false if the client was not blocked. */
  resolve(client: Client, reply: Reply): boolean {
    const blocked = this.of(client);
    if (blocked === undefined) return false;
    this.lane.stats.recordCall(client, blocked.command, blocked.args, reply, 0);
    this.wake(client, reply);
    return true;
  }

  /** Sets the next retry of a command that has run again and must go on waiting. Other clients are ignored. */
  setRetryTime(client: Client, retryAtMs: number): void {
    const blocked = this.of(client);
    if (blocked !== undefined) this.schedule(blocked, retryAtMs);
  }

  /** Forgets a client's wait without a reply. */
  cancel(client: Client): void {
    const blocked = this.of(client);
    if (blocked === undefined) return;
    for (const key of blocked.wait.keys ?? []) this.waiters[client.db.index].delete(key, blocked);
    if (blocked.deadlineSlot !== ABSENT) this.deadlines.removeAt(blocked.deadlineSlot);
    if (blocked.wait.wakesOnLoss) this.lossWaiterCount--;
    if (blocked.wait.retryAtMs !== undefined) this.timedRetryCount--;
    this.feedWaiters.delete(blocked);
    this.byClientId.delete(client.id);
    client.isWaiting = false;
  }

  keyChanged(dbIndex: number, key: string): void {
    if (this.waiters[dbIndex].get(key) === undefined) return;
    const db = this.lane.keyspace.databases[dbIndex];
    this.readyKeys.set(db, (this.readyKeys.get(db) ?? new Set<string>()).add(key));
  }

  /** Serving one client can make further keys ready, as BLMOVE does. The loops pick up those keys too. */
  serveReadyKeys(): void {
    for (const [db, keys] of this.readyKeys) {
      this.readyKeys.delete(db);
      for (const key of keys) this.serve(db, key);
    }
  }

  serveFeedWaiters(): void {
    const { lane } = this;
    for (const { client, command, args } of this.feedWaiters) {
      if (lane.pauses.holds(command.flags)) {
        this.cancel(client);
        lane.pauses.postpone({ client, name: command.spelling, args });
      } else {
        lane.retry(client, command, args, (reply) => this.wake(client, reply));
      }
    }
  }

  /** Runs the commands whose `retryAtMs` has come, and ends the waits whose deadline has. */
  timeOut(nowMs: number): void {
    while (this.deadlines.earliestMs <= nowMs) {
      const blocked = this.byClientId.get(this.deadlines.idAt(0)) as BlockedCommand;
      const { client, command, wait } = blocked;
      if (blocked.retryAtMs > blocked.deadlineMs) {
        this.resolve(client, wait.onTimeout());
        continue;
      }
      this.schedule(blocked, nowMs + PAUSED_RETRY_MS);
      if (this.lane.pauses.holds(command.flags)) continue;
      // The command is retried by marking its keys as ready, so that clients who blocked earlier are served first.
      for (const key of wait.keys ?? []) this.keyChanged(client.db.index, key);
      this.serveReadyKeys();
    }
  }

  shiftTimes(byMs: number): void {
    for (const blocked of this.all()) {
      blocked.deadlineMs += byMs;
      this.schedule(blocked, blocked.retryAtMs + byMs);
    }
  }

  private schedule(blocked: BlockedCommand, retryAtMs: number): void {
    if (blocked.deadlineSlot !== ABSENT) this.deadlines.removeAt(blocked.deadlineSlot);
    blocked.deadlineSlot = ABSENT;
    blocked.retryAtMs = retryAtMs;
    const atMs = Math.min(blocked.deadlineMs, retryAtMs);
    if (atMs !== Infinity) this.deadlines.add(atMs, blocked.client.id);
  }

  private serve(db: Database, key: string): void {
    for (const { client, command, args, wait } of this.waiters[db.index].get(key) ?? []) {
      const row = db.locate(key);
      if (row === ABSENT && this.lossWaiterCount === 0) return;
      if (!wait.wakesOnLoss && (row === ABSENT || typeOf(db.table.valueAt(row)) !== wait.type)) continue;
      this.lane.retry(client, command, args, (reply) => this.wake(client, reply));
    }
  }

  private wake(client: Client, reply: Reply): void {
    this.cancel(client);
    client.lastActiveAtMs = this.lane.nowMs;
    client.reply(reply);
    client.connection.resume();
  }
}
