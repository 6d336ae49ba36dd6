import { type Protocol, pushReply } from "../../base/protocol/reply.js";
import type { Command } from "../table/command.js";
import type { Subscriber } from "./pubsub.js";

/** Which keys a client hears of: those that it reads, always or as CLIENT CACHING says, or all under a prefix. */
export type TrackingMode = "default" | "optin" | "optout" | "bcast";

const INVALIDATION_CHANNEL = "__redis__:invalidate";

/** A client that may cache keys, or be told of changes on behalf of one that does. */
export interface CachingClient extends Subscriber {
  readonly id: number;
  readonly protocol: Protocol;
  readonly isInTransaction: boolean;
  readonly lastCommand: Command | undefined;
  tracker: Tracker | undefined;
}

/** One client's side of client-side caching. */
export class Tracker {
  mode: TrackingMode = "default";
  /** The id of the client that gets this client's invalidations, or 0 if they are not redirected. */
  redirectId = 0;
  isRedirectBroken = false;
  /** CLIENT TRACKING's NOLOOP option: the client is not told of the changes that it has made itself. */
  ignoresOwnWrites = false;
  /** Whether CLIENT CACHING has opted the next command or transaction in or out. */
  isCachingGiven = false;
  readonly prefixes = new Set<string>();

  constructor(
    readonly client: CachingClient,
    private readonly clientsById: ReadonlyMap<number, CachingClient>,
  ) {}

  get remembersReads(): boolean {
    if (this.mode === "optin") return this.isCachingGiven;
    return this.mode === "default" || (this.mode === "optout" && !this.isCachingGiven);
  }

  requestAnswered(): void {
    const { isInTransaction, lastCommand } = this.client;
    if (!isInTransaction && lastCommand?.wireName !== "CLIENT") this.isCachingGiven = false;
  }

  /** Null stands for all keys. RESP2 has no pushes, so there the message reaches only a subscribed redirect target. */
  invalidate(keys: string[] | null): void {
    const { client, redirectId } = this;
    const target = redirectId === 0 ? client : this.clientsById.get(redirectId);
    const bytes = keys?.reduce((total, key) => total + key.length, 0);
    if (target === undefined) {
      this.isRedirectBroken = true;
      if (client.protocol === 3) client.push(pushReply(["tracking-redir-broken", redirectId]));
    } else if (target.protocol === 3) {
      target.push(pushReply(["invalidate", keys]), bytes);
    } else if (redirectId !== 0 && target.subscriptions !== undefined) {
      target.push(pushReply(["message", INVALIDATION_CHANNEL, keys]), bytes);
    }
  }
}
