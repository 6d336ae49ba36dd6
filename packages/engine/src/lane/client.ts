import type { User } from "../access/user.js";
import type { Database } from "../keyspace/database.js";
import type { Protocol, Reply } from "../protocol/reply.js";
import type { Command } from "../table/command.js";
import type { Connection } from "./host.js";
import type { Lane } from "./lane.js";
import type { Transaction } from "./transaction.js";

/**
 * A "script" client runs a script's calls. A "replay" client applies what was accepted earlier or elsewhere, so it is
 * refused nothing and sees no expiry.
 */
export type ClientRole = "normal" | "script" | "replay";

export type ClientClass = "normal" | "master" | "replica" | "pubsub";

/** The state of one session, and the context that its commands run in. */
export class Client {
  db: Database;
  protocol: Protocol = 2;
  name = "";
  /** A script's client is given its caller's. */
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
  lastCommand: Command | undefined;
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
    return "normal";
  }

  get isAtomic(): boolean {
    return this.role === "normal" && (this.atomicChoice ?? this.lane.settings.values.atomic);
  }

  /** Sends the reply to a request. */
  reply(reply: Reply): void {
    this.connection.send(reply);
  }

  /** Sends what no request asked for. If one of this client's requests is running, its reply goes first. */
  push(message: Reply): void {
    if (this.lane.current === this) this.lane.afterReply(() => this.connection.send(message));
    else this.connection.send(message);
  }

  /** Journals this command in place of the one that is running, whose effect would not replay the same. Repeatable. */
  journalAs(name: string, args: readonly string[]): void {
    this.lane.journalAs(this.db.index, name, args);
  }
}
