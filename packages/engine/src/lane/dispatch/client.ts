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
 * A "script" client runs a script's calls. A "replay" client applies what was accepted earlier or elsewhere, so it is
 * refused nothing and sees no expiry.
 */
export type ClientRole = "normal" | "script" | "replay";

/** Decides a client's output limits. Only "normal" clients time out when idle. */
export type ClientClass = "normal" | "pubsub" | "replica" | "master";

/**
 * CLIENT REPLY's choice. SKIP drops two replies: its own and the next.
 * "lost" is an injected fault: when the next reply is due, the connection is closed instead.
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
  /** CLIENT ATOMIC's choice. Until one is made, the `atomic` setting decides. */
  atomicChoice: boolean | undefined;
  /** Blocked or paused: the host must hold back its further requests. */
  isWaiting = false;
  /** Dropped by the lane, or about to be once the current reply is sent. */
  isClosing = false;
  /** CLIENT NO-TOUCH turns this off. */
  touchesKeys = true;
  isEvictable = true;
  isInExec = false;
  isMonitor = false;
  /** What the peer is to us, if this is a replication link. */
  link: "replica" | "master" | undefined;
  /** It replays the log of an Onelane store, and not what Redis has written or a primary sends. */
  isReplayingStore = false;
  replyMode: ReplyMode = "on";
  subscriptions: Subscriptions | undefined;
  tracker: Tracker | undefined;
  /** Present from SCRIPT DEBUG until the session of the next script has ended. */
  debugSession: DebugSession | undefined;
  /** A host's own reason to refuse some commands of this client, as REST refuses those that need a connection. */
  restriction: ((command: Command, args: readonly string[]) => ReplyError | undefined) | undefined;
  libraryName = "";
  libraryVersion = "";
  lastCommand: Command | undefined;
  /** The commands that it has run, those in its transactions and scripts included. */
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

  /** Whether it must log in before anything else. */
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

  /** What its queued transaction and its subscriptions hold. */
  get stateBytes(): number {
    return (this.transaction?.bytes ?? 0) + (this.subscriptions?.bytes ?? 0);
  }

  /** That, with its input that has not run and its output that has not been taken. */
  get heldBytes(): number {
    return this.connection.inputBytes + this.connection.outputBytes + this.stateBytes;
  }

  get dbIndex(): number {
    return this.db.index;
  }

  get isInTransaction(): boolean {
    return this.transaction !== undefined;
  }

  /** The client that sent the running request. A script's client has no name or address, so for it this is the caller. */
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

  /** Runs no more of its requests. Unlike `disconnect`, this is safe in the middle of a command. */
  closeSoon(): void {
    this.isClosing = true;
  }

  /** Drops the reply to the running request, unless that is part of EXEC's. */
  skipReply(): void {
    if (this.replyMode === "on" && !this.isInExec) this.replyMode = "skip-one";
  }

  /** Ends its transaction and its watches, without a request that could be refused. */
  abandonTransaction(): void {
    if (this.transaction !== undefined) this.lane.stats.transactions.discarded++;
    this.lane.endTransaction(this);
  }

  /** Takes back a request that is blocked or held, which then gets no reply. */
  abandonWait(): void {
    this.lane.blocking.cancel(this);
    this.lane.pauses.forget(this);
    if (this.replyMode === "lost") this.disconnect();
  }

  /**
   * Whether EVALSHA is sure to do what EVAL would. A queued script may yet be flushed, an ACL may allow just EVAL, and
   * only EVAL can be debugged.
   */
  mayUseSha(sha: string): boolean {
    const { transaction, debugSession, user } = this;
    return transaction === undefined && debugSession === undefined && user.isUnrestricted && this.lane.scripts.has(sha);
  }

  /** The stored name of a key of its database, if the text is ASCII and the key exists. */
  storedAsciiKey(text: string): string | undefined {
    return this.db.table.storedAsciiKey(text);
  }

  /** Sends the reply to a request. */
  reply(reply: Reply): void {
    if (this.replyMode === "on") this.connection.send(reply);
    else this.replyMuted(reply);
    this.tracker?.requestAnswered();
  }

  /** Sends what no request asked for. If one of this client's requests is running, its reply goes first. */
  push(message: Reply, bytes = 0): void {
    if (this.lane.current === this && this.lane.hasCallBegun) this.hold(message, HELD_MESSAGE_BYTES + bytes);
    else this.connection.send(message);
  }

  /** Journals this command in place of the one that is running, whose effect would not replay the same. Repeatable. */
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
   * Keeps a message until the running request has been answered. The host's output limits cannot see it meanwhile, so a
   * script that published to its own caller without end would fill the heap if the room were not checked here.
   */
  private hold(message: Reply, bytes: number): void {
    const { lane } = this;
    if (this.isClosing) return;
    if (lane.memory.policy.admitsScratch(bytes)) lane.afterReply(() => this.connection.send(message));
    else lane.disconnect(this);
  }
}
