import { setTimeout as sleep } from "node:timers/promises";
import { type Client, type Reply, ReplyError, Wait } from "@onelane/engine/internal";
import type { Service, ServiceContext, StopOptions } from "../engine/service.js";
import { OperatorError } from "../operator-error.js";
import type { SyncWaiters } from "../persistence/sync-waiters.js";
import { isIn } from "../persistence/waiting.js";
import { type ReplicationControls, replicationCommands } from "./commands.js";
import { History } from "./history.js";
import { Followers } from "./primary/followers.js";
import { Source } from "./primary/source.js";
import { PrimaryLink, type ReplicaParts } from "./replica/primary-link.js";
import { replicationFields, roleReply } from "./report.js";

const SWEEP_INTERVAL_MS = 1000;
const CATCH_UP_POLL_MS = 10;
const DEMOTED = new ReplyError(
  "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)",
);

interface Waiter {
  readonly wait: Wait;
  readonly wanted: number;
  count(): number;
}

/** This node's role. A primary makes the stream, a replica gets it over its link, and either passes it to followers. */
export class Replication implements Service, ReplicationControls, ReplicaParts {
  readonly history: History;
  readonly followers: Followers;
  link: PrimaryLink | undefined;

  /** A primary has one only while replicas may want the stream. */
  private source: Source | undefined;
  /** The clients in WAIT. */
  private readonly waiters = new Map<Client, Waiter>();
  private hasStarted = false;
  private hasNewAcks = false;
  private syncs = { sync_full: 0, sync_partial_ok: 0, sync_partial_err: 0 };

  constructor(
    readonly context: ServiceContext,
    private readonly syncWaiters: SyncWaiters,
  ) {
    const { lane } = context;
    const { settings } = lane;
    if (lane.isCluster && settings.values.replicaof)
      throw new OperatorError("replicaof is not allowed in cluster mode");
    this.history = new History(settings);
    this.followers = new Followers(context, this.history);
    lane.commands.add(replicationCommands(this));
    lane.info.add("replication", () => replicationFields(this, settings.values));
    lane.info.add("stats", () => this.syncs);
    lane.stats.onReset(() => {
      this.syncs = { sync_full: 0, sync_partial_ok: 0, sync_partial_err: 0 };
    });
    syncWaiters.watchReplicas = () => this.watchReplicas("syncedOffset");
    this.takeRole();
    for (const name of ["min-replicas-to-write", "min-replicas-max-lag", "replica-serve-stale-data"] as const) {
      settings.watch(name, () => this.updateConditions());
    }
    setInterval(() => this.sweep(), SWEEP_INTERVAL_MS);
  }

  get isCutOff(): boolean {
    return this.link?.isUp === false;
  }

  get goodReplicaCount(): number | undefined {
    const { "min-replicas-to-write": wanted, "min-replicas-max-lag": lagMax } = this.context.lane.settings.values;
    if (wanted === 0 || lagMax === 0) return undefined;
    return this.followers.online.filter(({ lagSeconds }) => lagSeconds <= lagMax).length;
  }

  readonly isSynced = (position: number) => this.syncWaiters.isSynced(position);

  async start(): Promise<void> {
    this.hasStarted = true;
    this.link?.start();
  }

  step(): boolean {
    if (this.source === undefined) return false;
    this.updateConditions();
    if (this.hasNewAcks) this.serveWaiters();
    return false;
  }

  async stop({ isImmediate }: StopOptions): Promise<void> {
    const { followers, link, source, context } = this;
    if (link?.isUp === false) link.line?.close("this server is stopping");
    for (const follower of followers.all) if (follower.state !== "online") follower.drop("this server is stopping");
    if (isImmediate || source === undefined) return;
    const deadlineMs = performance.now() + 1000 * context.lane.settings.values["shutdown-timeout"];
    const isLagging = () => followers.online.some((one) => one.usesPsync && one.appliedOffset < source.writtenOffset);
    if (isLagging()) source.askForOffsets();
    context.wake();
    while (isLagging() && performance.now() < deadlineMs) await sleep(CATCH_UP_POLL_MS);
  }

  takeRole(): void {
    const { lane } = this.context;
    const address = lane.settings.values.replicaof;
    if (address === this.link?.address) return;
    this.link?.close();
    this.closeSource();
    this.followers.dropAll("this node's primary has changed");
    this.link = address && new PrimaryLink(this, address);
    if (this.hasStarted) this.link?.start();
    if (address !== undefined && !lane.conditions.isReplica) this.releaseBlocked();
    lane.conditions.isReplica = address !== undefined;
    if (address === undefined && this.history.backlog !== undefined) {
      this.history.fork();
      this.source = new Source(this.context, this.history, this.followers);
    }
    this.updateConditions();
    lane.host.log("notice", address ? `Now a replica of ${address.host}:${address.port}` : "Now a primary");
  }

  linkChanged(): void {
    this.updateConditions();
    this.context.wake();
  }

  serve(client: Client, place?: { readonly id: string; readonly offset: number }): void {
    if (this.link === undefined && this.source === undefined) {
      this.history.begin();
      this.source = new Source(this.context, this.history, this.followers);
    }
    this.context.feed.flush();
    const isPartial = this.followers.add(client, place);
    this.syncs[isPartial ? "sync_partial_ok" : "sync_full"]++;
    if (!isPartial && place !== undefined && place.id !== "?") this.syncs.sync_partial_err++;
  }

  acknowledged(client: Client, appliedOffset: number, syncedOffset = -1): void {
    const follower = this.followers.of(client);
    if (follower?.state === "loading") follower.goOnline();
    if (follower?.state !== "online") return;
    follower.appliedOffset = Math.max(follower.appliedOffset, appliedOffset);
    follower.syncedOffset = Math.max(follower.syncedOffset, syncedOffset);
    follower.heardAtMs = performance.now();
    this.hasNewAcks = true;
  }

  wait(client: Client, wanted: number, deadlineMs: number): Reply | Wait {
    const count = this.watchReplicas("appliedOffset");
    if (count() >= wanted || client.isInExec || client.role !== "normal") return count();
    const wait = new Wait({ deadlineMs, onTimeout: count });
    this.waiters.set(client, { wait, wanted, count });
    this.source?.askForOffsets();
    return wait;
  }

  describeRole(): Reply {
    return roleReply(this);
  }

  /** What it returns counts the replicas that have come as far as the writes so far, whichever client made them. */
  private watchReplicas(progress: "appliedOffset" | "syncedOffset"): () => number {
    this.context.feed.flush();
    const offset = this.source?.writtenOffset ?? this.history.offset;
    return () => this.followers.online.filter((follower) => follower[progress] >= offset).length;
  }

  private serveWaiters(): void {
    this.hasNewAcks = false;
    for (const [client, { wait, wanted, count }] of this.waiters) {
      if (isIn(client, wait) && count() >= wanted) client.lane.blocking.resolve(client, count());
      if (!isIn(client, wait)) this.waiters.delete(client);
    }
  }

  /** What they wait for would be a write, or would never come. */
  private releaseBlocked(): void {
    const { lane } = this.context;
    for (const { client, command, wait } of [...lane.blocking.all()]) {
      if (wait.keys === undefined && !command.name.startsWith("wait")) continue;
      lane.blocking.resolve(client, DEMOTED);
      lane.disconnect(client);
    }
  }

  private updateConditions(): void {
    const { conditions, settings } = this.context.lane;
    conditions.isStale = this.isCutOff && !settings.values["replica-serve-stale-data"];
    conditions.lacksReplicas = (this.goodReplicaCount ?? Infinity) < settings.values["min-replicas-to-write"];
  }

  private closeSource(): void {
    this.source?.close();
    this.source = undefined;
  }

  private sweep(): void {
    const { lane, wake } = this.context;
    if (lane.current !== undefined) return; // A script was abandoned, and the server is stopping.
    this.followers.sweep();
    this.link?.sweep();
    this.source?.sweep();
    this.serveWaiters();
    if (this.source && this.source.secondsUnfollowed > (lane.settings.values["repl-backlog-ttl"] || Infinity)) {
      this.closeSource();
      this.history.forget();
    }
    this.updateConditions();
    wake();
  }
}
