import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { EngineCore, RdbVersion, StartSnapshot } from "@onelane/engine/border";
import { PORTABLE_VERSION, RdbEnvelope, REDIS_VERSION } from "@onelane/engine/border";
import { NEED } from "../needs.js";
import { type ReplicationState, randomId } from "../state.js";
import type { StoreView } from "../store-view.js";
import { STREAM_DB_FIELD } from "../wire.js";
import { abilitiesOfVersion } from "./abilities.js";
import type { Replconf, Replica } from "./replica.js";

/** The snapshot waits while a replica has this much of it unread. */
const UNREAD_BYTES_MAX = 2 ** 20;
const POLL_MS = 2;

/** One replica's copy of the RDB. If the replica needs the size first, the whole copy is gathered in memory. */
class Copy {
  /** When the replica last had room for more. */
  readyAtMs = performance.now();
  private readonly mark = randomId();
  private readonly gathered: Uint8Array[] = [];
  private size = 0;

  constructor(
    readonly replica: Replica,
    { id, offset }: ReplicationState,
  ) {
    replica.state = "copying";
    if (replica.usesPsync) replica.sendLine(`+FULLRESYNC ${id} ${offset}`);
    if (replica.replconf.readsEndMark) replica.sendLine(`$EOF:${this.mark}`);
  }

  get isBehind(): boolean {
    const { outputBytes, withheldBytes } = this.replica.connection;
    return outputBytes - withheldBytes > UNREAD_BYTES_MAX;
  }

  add(bytes: Uint8Array): void {
    if (this.replica.replconf.readsEndMark) {
      this.replica.send(bytes);
    } else {
      this.gathered.push(bytes);
      this.size += bytes.length;
      this.replica.charge(bytes.length);
    }
  }

  finish(engine: EngineCore): void {
    const { replica } = this;
    const { readsEndMark, wantsOnlyRdb } = replica.replconf;
    if (readsEndMark) {
      replica.send(Buffer.from(this.mark));
    } else {
      replica.charge(-this.size);
      replica.sendLine(`$${this.size}`);
      for (const bytes of this.gathered) replica.send(bytes);
    }
    if (wantsOnlyRdb) engine.disconnect(replica.client);
    else if (readsEndMark) replica.state = "loading";
    else replica.goOnline();
  }
}

/** Sends one snapshot to some replicas, at the pace of the slowest. */
export class FullSync {
  private copies: Copy[];
  /** Since when a compaction or a save has been waiting for its turn. */
  private awaitedSinceMs = Infinity;

  /** The history must be up to date with the data. */
  constructor(
    private readonly engine: EngineCore,
    private readonly history: ReplicationState,
    replicas: readonly Replica[],
  ) {
    this.copies = replicas.map((replica) => new Copy(replica, history));
  }

  async run(
    content: Replconf["content"],
    leastVersion: RdbVersion,
    start: StartSnapshot,
    store: StoreView,
  ): Promise<void> {
    const snapshot = content === "all" ? start(leastVersion, "peer") : this.withoutKeys(content);
    const hasJson = content === "all" && this.engine.holdsModuleType("ReJSON-RL");
    const proven = abilitiesOfVersion(snapshot.version) | (hasJson ? NEED.json : 0);
    for (const { replica } of this.copies) replica.proven = proven;
    const aux = { "redis-ver": REDIS_VERSION, [STREAM_DB_FIELD]: String(this.history.dbIndex) };
    // Only a backup, as by `redis-cli --rdb`, gets the store's provenance. A replica would wait for it needlessly, and
    // a file without the keys must never pass for a copy of the store.
    const isBackup = content === "all" && this.copies.some(({ replica }) => replica.replconf.wantsOnlyRdb);
    const envelope = new RdbEnvelope(snapshot.version, { ...aux, ...(isBackup && (await store.provenanceFields())) });
    this.add(envelope.header);
    while (await this.hasTakers()) {
      const chunk = snapshot.next();
      if (chunk === undefined) break;
      envelope.add(chunk);
      this.add(chunk);
    }
    this.add(envelope.trailer());
    for (const copy of this.copies) copy.finish(this.engine);
    this.engine.wake();
  }

  private withoutKeys(content: "libraries" | "nothing"): ReturnType<StartSnapshot> {
    const chunks = content === "libraries" ? this.engine.stateRecords() : [];
    return { version: PORTABLE_VERSION, next: () => chunks.shift() };
  }

  private add(bytes: Uint8Array): void {
    for (const copy of this.copies) copy.add(bytes);
    this.engine.wake();
  }

  /** Waits until every replica that is still connected has room. Returns false if none is connected. */
  private async hasTakers(): Promise<boolean> {
    await setImmediate();
    for (;;) {
      this.dropSlow();
      this.copies = this.copies.filter(({ replica }) => !replica.client.isClosing);
      if (!this.copies.some((copy) => copy.isBehind)) return this.copies.length > 0;
      await sleep(POLL_MS);
    }
  }

  private dropSlow(): void {
    const { engine } = this;
    const nowMs = performance.now();
    const patienceMs = 1000 * engine.settings.values["repl-timeout"];
    if (engine.snapshots.isAwaited) this.awaitedSinceMs = Math.min(this.awaitedSinceMs, nowMs);
    for (const copy of this.copies) {
      if (!copy.isBehind) {
        copy.readyAtMs = nowMs;
      } else if (nowMs - Math.min(copy.readyAtMs, this.awaitedSinceMs) > patienceMs) {
        copy.replica.drop("it held up the snapshot for longer than repl-timeout");
        engine.wake();
      }
    }
  }
}
