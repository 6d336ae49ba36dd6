import type { Connection } from "../../base/protocol/connection.js";
import { Aggregate, type Protocol, type Reply, type ReplyError } from "../../base/protocol/reply.js";
import type { Database } from "../../data/keyspace/database.js";
import type { User } from "../access/user.js";
import type { Subscriptions } from "../messaging/pubsub.js";
import type { Tracker } from "../messaging/tracker.js";
import type { DebugSession } from "../scripting/debug-session.js";
import type { Command } from "../table/command.js";
import { clientLine } from "./client-line.js";
import type { Lane } from "./lane.js";
import type { Transaction } from "./transaction.js";

/**
 * A "script" client runs a script's calls. A "replay" client applies commands from a store or a primary. Those were
 * accepted once already, so they skip admission, and no key expires while they run.
 */
export type ClientRole = "normal" | "script" | "replay";

/** Decides a client's output limits. Only "normal" clients time out when idle. */
export type ClientClass = "normal" | "pubsub" | "replica" | "master";

/**
 * The mode that CLIENT REPLY has set. SKIP drops two replies: its own and the next. "lost" is a fault that a test has
 * injected: when the next reply is due, the connection is closed instead.
 */
type ReplyMode = "on" | "off" | "skip-two" | "skip-one" | "lost";

const MODE_AFTER_REPLY = { on: "on", off: "off", "skip-two": "skip-one", "skip-one": "on" } as const;

const HELD_MESSAGE_BYTES = 256;

/** The state of one session, and the context that its commands run in. */
export class Client {
  db: Database;
  protocol: Protocol = 2;
  name = "";
  /** The client that makes a script's calls has the user of the script's caller. */
  user: User;
  isAuthenticated: boolean;
  transaction: Transaction | undefined;
  /** What CLIENT ATOMIC has set. While this is undefined, the `atomic` setting decides. */
  atomicChoice: boolean | undefined;
  /** Whether the client is blocked or paused. The host must hold back its further requests meanwhile. */
  isWaiting = false;
  /** Whether the lane has dropped the client, or will drop it once the current reply is sent. */
  isClosing = false;
  /** CLIENT NO-TOUCH turns this off. */
  touchesKeys = true;
  isEvictable = true;
  isInExec = false;
  isMonitor = false;
  /** On a replication link, this is the role of the server at the other end. */
  link: "replica" | "master" | undefined;
  /** Whether the client replays an Onelane store's log, as opposed to a Redis AOF or a primary's stream. */
  isReplayingStore = false;
  replyMode: ReplyMode = "on";
  subscriptions: Subscriptions | undefined;
  tracker: Tracker | undefined;
  /** Present from SCRIPT DEBUG until the session of the next script has ended. */
  debugSession: DebugSession | undefined;
  /** Lets the host refuse some of this client's commands. REST refuses those that need a lasting connection. */
  restriction: ((command: Command, args: readonly string[]) => ReplyError | undefined) | undefined;
  libraryName = "";
  libraryVersion = "";
  lastCommand: Command | undefined;
  /** The number of commands that the client has run, including those in its transactions and scripts. */
  commandCount = 0;
  /** A server counts these. A read is one delivery of input, and a turn is a run of the client's requests. */
  readonly traffic = { inputBytes: 0, outputBytes: 0, reads: 0, turns: 0, requests: 0 };
  readonly connectedAtMs: number;
  lastActiveAtMs: number;

  constructor(
    readonly lane: Lane,
    readonly id: number,
    readonly connection: Connection,
    readonly role: ClientRole,
  ) {
    this.db = lane.keyspace.databases[0];
    this.user = lane.access.defaultUser;
    this.isAuthenticated = lane.access.isOpen;
    this.connectedAtMs = lane.nowMs;
    this.lastActiveAtMs = lane.nowMs;
  }

  get needsAuth(): boolean {
    return !this.isAuthenticated && !this.lane.access.isOpen;
  }

  get class(): ClientClass {
    return this.link ?? (this.subscriptions === undefined ? "normal" : "pubsub");
  }

  /** In RESP2 a message looks like a reply, so a subscriber may send only a few commands. */
  get isListeningOnly(): boolean {
    return this.subscriptions !== undefined && this.protocol === 2;
  }

  get isAtomic(): boolean {
    return this.role === "normal" && (this.atomicChoice ?? this.lane.settings.values.atomic);
  }

  get isReplaying(): boolean {
    return this.role === "replay";
  }

  /** The memory held by the client's queued transaction and its subscriptions. */
  get stateBytes(): number {
    return (this.transaction?.bytes ?? 0) + (this.subscriptions?.bytes ?? 0);
  }

  /** All the memory that the client holds: `stateBytes`, input that has not run, and output that is unsent. */
  get heldBytes(): number {
    return this.connection.inputBytes + this.connection.outputBytes + this.stateBytes;
  }

  get dbIndex(): number {
    return this.db.index;
  }

  get isInTransaction(): boolean {
    return this.transaction !== undefined;
  }

  /** The client that sent the running request. For a script's client, this is the client that called the script. */
  get sender(): Client {
    return this.role === "script" ? (this.lane.current ?? this) : this;
  }

  describeSender(): string {
    return clientLine(this.sender).trimEnd();
  }

  disconnect(): void {
    this.lane.disconnect(this);
  }

  /** Returns the client to the state of a new one. */
  reset(): void {
    const { lane } = this;
    lane.endTransaction(this);
    this.db = lane.keyspace.databases[0];
    this.protocol = 2;
    this.name = "";
    this.user = lane.access.defaultUser;
    this.isAuthenticated = lane.access.isOpen;
    this.atomicChoice = undefined;
    this.debugSession = undefined;
    this.touchesKeys = true;
    this.isEvictable = true;
    if (this.replyMode === "off") this.replyMode = "on";
    lane.pubsub.unsubscribeAll(this);
    lane.tracking.disable(this);
    lane.monitors.delete(this);
  }

  /** From now on the peer gets the replication stream in place of replies. */
  becomeReplica(): void {
    this.link = "replica";
    this.replyMode = "off";
  }

  /** Stops the client's further requests from running. Unlike `disconnect`, this is safe in mid-command. */
  closeSoon(): void {
    this.isClosing = true;
  }

  /** Drops the reply to the running command, except inside EXEC, whose reply needs an entry for each command. */
  skipReply(): void {
    if (this.replyMode === "on" && !this.isInExec) this.replyMode = "skip-one";
  }

  /** Ends the transaction and the watches as DISCARD does, but directly, since a request could be refused. */
  abandonTransaction(): void {
    if (this.transaction !== undefined) this.lane.stats.transactions.discarded++;
    this.lane.endTransaction(this);
  }

  /** Cancels a request that is blocked or paused. The request then gets no reply. */
  abandonWait(): void {
    this.lane.blocking.cancel(this);
    this.lane.pauses.forget(this);
    if (this.replyMode === "lost") this.disconnect();
  }

  /**
   * Whether EVALSHA is sure to do what EVAL would. It is not in a transaction, where the script could be flushed before
   * EXEC, nor for a user whose ACL might allow only EVAL, nor under SCRIPT DEBUG, which needs EVAL.
   */
  mayUseSha(sha: string): boolean {
    const { transaction, debugSession, user } = this;
    return transaction === undefined && debugSession === undefined && user.isUnrestricted && this.lane.scripts.has(sha);
  }

  /** The stored name of a key of its database, if the text is ASCII and the key exists. */
  storedAsciiKey(text: string): string | undefined {
    return this.db.table.storedAsciiKey(text);
  }

  reply(reply: Reply): void {
    if (this.replyMode === "on") this.connection.send(reply);
    else this.replyMuted(reply);
    this.tracker?.requestAnswered();
  }

  /** Sends an unsolicited message. If one of this client's requests is running, that request's reply goes first. */
  push(message: Reply, bytes = 0): void {
    if (this.lane.current === this && this.lane.hasCallBegun) this.hold(message, HELD_MESSAGE_BYTES + bytes);
    else this.connection.send(message);
  }

  /** Journals this in place of the running command, which would not replay the same. Call it once per effect. */
  journalAs(name: string, args: readonly string[]): void {
    this.lane.journalAs(this.db.index, name, args);
  }

  private replyMuted(reply: Reply): void {
    if (this.replyMode === "lost") return void this.disconnect();
    this.replyMode = MODE_AFTER_REPLY[this.replyMode];
    // SUBSCRIBE's confirmations are pushes, which are never muted.
    if (reply instanceof Aggregate && reply.kind === "several") this.connection.send(reply);
  }

  /**
   * Keeps a message until the running request has been answered. The host's output limits cannot see the message
   * meanwhile, so we check for room here. Otherwise a script could fill the heap by publishing to its own caller.
   */
  private hold(message: Reply, bytes: number): void {
    const { lane } = this;
    if (this.isClosing) return;
    if (lane.memory.policy.admitsScratch(bytes)) lane.afterReply(() => this.connection.send(message));
    else lane.disconnect(this);
  }
}
