import type { EngineCore, HostClient } from "@onelane/engine/border";
import type { Needs } from "../needs.js";
import type { ReplicationState } from "../state.js";
import type { StoreView } from "../store-view.js";
import { KEEP_ALIVE } from "../wire.js";
import { AbilityRecords } from "./abilities.js";
import { FullSync } from "./full-sync.js";
import { Replconf, Replica } from "./replica.js";

/** The replicas of this node, be it a primary or itself a replica. */
export class Replicas {
  /** The journal position that must be stored before replicas may see the data and the stream so far. */
  heldPosition = 0;
  readonly abilities = new AbilityRecords();

  private readonly byClient = new Map<HostClient, Replica>();
  private readonly replconfs = new WeakMap<HostClient, Replconf>();
  private isSyncing = false;

  constructor(
    private readonly engine: EngineCore,
    private readonly history: ReplicationState,
    private readonly store: StoreView,
  ) {}

  get all(): Replica[] {
    return [...this.byClient.values()].filter(({ client }) => !client.isClosing);
  }

  get online(): Replica[] {
    return this.all.filter(({ state }) => state === "online");
  }

  of(client: HostClient): Replica | undefined {
    return this.byClient.get(client);
  }

  replconfOf(client: HostClient): Replconf {
    const replconf = this.replconfs.get(client) ?? new Replconf();
    this.replconfs.set(client, replconf);
    return replconf;
  }

  /** Adds whole units to the stream. */
  append(bytes: Uint8Array, needs: Needs = 0): void {
    this.history.append(bytes, needs);
    for (const replica of this.byClient.values()) replica.stream(bytes, needs);
  }

  /** Adds a replica, which with PSYNC names its place in the stream. Returns false if it needs a full sync. */
  add(client: HostClient, place?: { readonly id: string; readonly offset: number }): boolean {
    const { values } = this.engine.settings;
    const gatePosition = () => (values.appendonly ? this.heldPosition : 0);
    const replica = new Replica(client, this.replconfOf(client), place !== undefined, gatePosition);
    this.byClient.set(client, replica);

    // Catching up must not itself break the output limit, or it would be tried for ever.
    const catchUpBytesMax = values["client-output-buffer-limit"].slave.hardBytes || Infinity;
    const isNear = place !== undefined && this.history.offset - place.offset < catchUpBytesMax / 2;
    replica.proven = this.abilities.provenBy(replica);
    const mayGoOn = isNear && replica.lacking(this.history.needsSince(place.offset)) === 0;
    const missing = mayGoOn ? this.history.since(place.id, place.offset) : undefined;
    const name = `${replica.host}:${replica.replconf.port}`;
    this.engine.log("notice", `The replica ${name} ${missing ? "goes on where it was" : "gets a full sync"}`);
    if (missing === undefined) {
      void this.syncWaiting();
      return false;
    }
    replica.sendLine(replica.replconf.followsNewId ? `+CONTINUE ${this.history.id}` : "+CONTINUE");
    for (const bytes of missing) replica.send(bytes);
    replica.goOnline();
    return true;
  }

  /** The replicas reconnect, and so learn of a new ID or new data. */
  dropAll(reason: string): void {
    for (const replica of this.byClient.values()) replica.drop(reason);
  }

  /** Call it once a second. */
  sweep(): void {
    const timeoutSeconds = this.engine.settings.values["repl-timeout"];
    for (const replica of this.byClient.values()) {
      const { client, state, replconf } = replica;
      if (client.isClosing) this.byClient.delete(client);
      else if (state === "waiting" || (state === "copying" && !replconf.readsEndMark)) replica.send(KEEP_ALIVE);
      else if (replica.hasAcknowledged && replica.lagSeconds > timeoutSeconds) replica.drop("it has fallen silent");
    }
    void this.syncWaiting();
  }

  /** Runs full syncs. Replicas that are waiting for the same content and version share one snapshot. */
  private async syncWaiting(): Promise<void> {
    const { engine, history, abilities } = this;
    const isDue = (replica: Replica) => replica.lagSeconds >= abilities.secondsToWait(replica);
    const waiting = () => this.all.filter((replica) => replica.state === "waiting" && isDue(replica));
    if (this.isSyncing) return;
    this.isSyncing = true;
    while (waiting().length > 0) {
      await engine.snapshots.run(async (start) => {
        engine.journal.forgetDatabase();
        const [first] = waiting();
        if (first === undefined) return;
        const versionFor = (replica: Replica) => abilities.versionFor(replica, history.needsSince(0));
        const [content, version] = [first.replconf.content, versionFor(first)];
        const replicas = waiting().filter((one) => one.replconf.content === content && versionFor(one) === version);
        for (const replica of replicas) abilities.noteSyncBegun(replica, version);
        await new FullSync(engine, history, replicas).run(content, version, start, this.store);
      });
    }
    this.isSyncing = false;
  }
}
