import { setTimeout as sleep } from "node:timers/promises";
import type { Address, EngineCore, HostClient, Reply } from "@onelane/engine/border";
import { Wait } from "@onelane/engine/kit";
import type { TlsReloader } from "../io/tls-reloader.js";
import { OperatorError } from "../operator-error.js";
import type { Service, StopOptions } from "../serving/service.js";
import { type ReplicationControls, replicationCommands } from "./commands.js";
import { Failover } from "./failover.js";
import { failoverCommands } from "./failover-command.js";
import { Replicas } from "./primary/replicas.js";
import { ReplicationFeed } from "./primary/replication-feed.js";
import { LinkTally } from "./replica/link-tally.js";
import { PrimaryLink, type ReplicaParts } from "./replica/primary-link.js";
import { replicationFields } from "./report.js";
import { ReplicationState } from "./state.js";
import type { StoreView } from "./store-view.js";

const CATCH_UP_POLL_MS = 10;

interface Waiter {
  readonly wait: Wait;
  readonly wanted: number;
  count(): number;
}

/** Manages this node's role. A primary makes the stream and a replica receives it. Either can have replicas. */
export class Replication implements Service, ReplicationControls, ReplicaParts {
  readonly history: ReplicationState;
  readonly replicas: Replicas;
  readonly failover = new Failover(this);
  readonly tally = new LinkTally();
  link: PrimaryLink | undefined;

  /** A primary has a feed only while replicas may want the stream. */
  private feed: ReplicationFeed | undefined;
  /** The clients in WAIT. */
  private readonly waiters = new Map<HostClient, Waiter>();
  private hasNewAcks = false;
  private syncs = { sync_full: 0, sync_partial_ok: 0, sync_partial_err: 0 };

  constructor(
    readonly engine: EngineCore,
    readonly store: StoreView,
    readonly tls: TlsReloader,
  ) {
    const { settings } = engine;
    if (settings.values["cluster-enabled"] && settings.values.replicaof)
      throw new OperatorError("replicaof is not allowed in cluster mode");
    this.history = new ReplicationState(settings);
    this.replicas = new Replicas(engine, this.history, store);
    engine.commands.add([...replicationCommands(this), ...failoverCommands(engine, this.failover)]);
    engine.info.add("replication", () => replicationFields(this, settings.values));
    engine.info.add("stats", () => this.syncs);
    engine.onStatsReset(() => {
      this.syncs = { sync_full: 0, sync_partial_ok: 0, sync_partial_err: 0 };
    });
    for (const name of ["min-replicas-to-write", "min-replicas-max-lag", "replica-serve-stale-data"] as const) {
      settings.watch(name, () => this.updateRole());
    }
  }

  get isCutOff(): boolean {
    return this.link?.isUp === false;
  }

  get goodReplicaCount(): number | undefined {
    const { "min-replicas-to-write": wanted, "min-replicas-max-lag": lagMax } = this.engine.settings.values;
    if (wanted === 0 || lagMax === 0) return undefined;
    return this.replicas.online.filter(({ lagSeconds }) => lagSeconds <= lagMax).length;
  }

  /** Call it only once the data is being served. */
  start(): void {
    void this.link?.start();
  }

  step(): boolean {
    if (this.feed === undefined) return false;
    this.updateRole();
    if (this.hasNewAcks) this.serveWaiters();
    this.failover.step();
    return false;
  }

  async stop({ isImmediate }: StopOptions): Promise<void> {
    const { replicas, link, feed, engine } = this;
    if (link?.isUp === false) link.primary?.close("this server is stopping");
    for (const replica of replicas.all) if (replica.state !== "online") replica.drop("this server is stopping");
    if (isImmediate || feed === undefined) return;
    const deadlineMs = performance.now() + 1000 * engine.settings.values["shutdown-timeout"];
    const isLagging = () => replicas.online.some((one) => one.usesPsync && one.appliedOffset < feed.writtenOffset);
    if (isLagging()) feed.askForOffsets();
    engine.wake();
    while (isLagging() && performance.now() < deadlineMs) await sleep(CATCH_UP_POLL_MS);
  }

  follow(address: Address | undefined): void {
    const { engine } = this;
    engine.settings.set("replicaof", address);
    // A transaction is one unit of one history, so the role changes only once it has ended.
    if (engine.current === undefined) this.takeRole();
    else engine.afterReply(() => this.takeRole());
  }

  takeRole(): void {
    const { engine } = this;
    const address = engine.settings.values.replicaof;
    if (address === this.link?.address) return;
    this.link?.close();
    this.closeFeed();
    // In a failover the link stays, since the successor must read the end of the stream before it takes our PSYNC.
    if (!this.failover.isHandingOver) this.replicas.dropAll("this node's primary has changed");
    this.link = address && new PrimaryLink(this, address);
    if (engine.life.state === "serving") void this.link?.start();
    if (address === undefined && this.history.backlog !== undefined) {
      this.history.shiftId();
      this.feed = new ReplicationFeed(this.engine, this.history, this.replicas);
    }
    this.linkChanged();
    engine.log("notice", address ? `Now a replica of ${address.host}:${address.port}` : "Now a primary");
  }

  linkChanged(): void {
    this.tally.noteLink(this.link?.isUp);
    this.updateRole();
    this.engine.wake();
  }

  serve(client: HostClient, place?: { readonly id: string; readonly offset: number }): void {
    if (this.link === undefined && this.feed === undefined) {
      this.history.begin();
      this.feed = new ReplicationFeed(this.engine, this.history, this.replicas);
    }
    this.engine.journal.flush();
    const isPartial = this.replicas.add(client, place);
    this.syncs[isPartial ? "sync_partial_ok" : "sync_full"]++;
    if (!isPartial && place !== undefined && place.id !== "?") this.syncs.sync_partial_err++;
  }

  acknowledged(client: HostClient, appliedOffset: number, syncedOffset = -1): void {
    const replica = this.replicas.of(client);
    if (replica?.state === "loading") replica.goOnline();
    if (replica?.state !== "online") return;
    if (!replica.hasAcknowledged) this.replicas.abilities.noteAcknowledged(replica);
    replica.appliedOffset = Math.max(replica.appliedOffset, appliedOffset);
    replica.syncedOffset = Math.max(replica.syncedOffset, syncedOffset);
    replica.heardAtMs = performance.now();
    this.hasNewAcks = true;
  }

  wait(client: HostClient, wanted: number, deadlineMs: number): Reply | Wait {
    const count = this.watchReplicas("appliedOffset");
    if (count() >= wanted || client.isInExec || client.role !== "normal") return count();
    const wait = new Wait({ deadlineMs, onTimeout: count });
    this.waiters.set(client, { wait, wanted, count });
    this.askForOffsets();
    return wait;
  }

  askForOffsets(): void {
    this.feed?.askForOffsets();
  }

  /** Returns a function that counts the replicas that have reached all writes so far, from any client. */
  watchReplicas(progress: "appliedOffset" | "syncedOffset"): () => number {
    this.engine.journal.flush();
    const offset = this.feed?.writtenOffset ?? this.history.offset;
    return () => this.replicas.online.filter((replica) => replica[progress] >= offset).length;
  }

  private serveWaiters(): void {
    this.hasNewAcks = false;
    for (const [client, { wait, wanted, count }] of this.waiters) {
      if (count() >= wanted) this.engine.unblock(client, wait, count());
      if (!this.engine.isBlocked(client, wait)) this.waiters.delete(client);
    }
  }

  private updateRole(): void {
    const { values } = this.engine.settings;
    this.engine.setRole(
      this.link === undefined
        ? { name: "primary", lacksReplicas: (this.goodReplicaCount ?? Infinity) < values["min-replicas-to-write"] }
        : { name: "replica", isStale: this.isCutOff && !values["replica-serve-stale-data"] },
    );
  }

  private closeFeed(): void {
    this.feed?.close();
    this.feed = undefined;
  }

  /** Call it once a second. */
  sweep(): void {
    const { engine } = this;
    if (engine.life.state !== "serving") return;
    this.replicas.sweep();
    this.link?.sweep();
    // A failover waits for a replica to reach the end of the stream, which each ping would move.
    this.feed?.sweep(!this.failover.isUnderWay);
    this.serveWaiters();
    const keptSeconds = (!this.failover.isUnderWay && engine.settings.values["repl-backlog-ttl"]) || Infinity;
    if (this.feed && this.feed.secondsUnfollowed > keptSeconds) {
      this.closeFeed();
      this.history.forget();
    }
    this.updateRole();
    engine.wake();
  }
}
