import { once } from "node:events";
import type { MessagePort } from "node:worker_threads";
import { openStore, type SnapshotInfo, type Store } from "@onelane/persist";
import {
  isStoreError,
  lastChangeMs,
  Persister,
  readStore,
  type StorePiece,
  type SyncPolicy,
  threadText,
} from "@onelane/persist/internal";
import { Piscina } from "piscina";
import { Doorbell } from "../../channel/doorbell.js";
import { ReplyGate } from "../../channel/reply-gate.js";
import { Gauge, Gauges } from "./gauges.js";
import packThread from "./pack-thread.js?thread";
import {
  type FromStore,
  PACK_TASK,
  type SnapshotChunks,
  type StoreCalls,
  type StoreFacts,
  type StoreThreadStart,
} from "./protocol.js";
import { fromMessage, ownedMemory, toMessage } from "./transfer.js";

const POOL_IDLE_MS = 10_000;

/** Owns the store on the persister's thread, and tells the other threads how far it has come. */
export class StoreKeeper implements StoreCalls {
  private readonly gate: ReplyGate;
  private readonly gauges: Gauges;
  private readonly ioDoorbells: Doorbell[];
  private readonly engineDoorbell: Doorbell;

  // The engine makes its calls in order, so each of these is set before it is used.
  private store!: Store;
  private pieces!: AsyncGenerator<StorePiece>;
  private persister!: Persister;

  private pool: Piscina<DataView, DataView> | undefined;
  private closeStore: (() => Promise<void> | void) | undefined;
  /** What the store's positions are ahead of the feed's. */
  private offset: number | undefined;
  private commands = 0;
  private failure: string | undefined;

  constructor(
    private readonly port: MessagePort,
    { wiring, gauges }: StoreThreadStart,
  ) {
    this.gate = new ReplyGate(wiring.replyGate);
    this.gauges = new Gauges(gauges);
    this.ioDoorbells = wiring.io.map(({ doorbell }) => new Doorbell(doorbell));
    this.engineDoorbell = new Doorbell(wiring.engineDoorbell);
  }

  /** Whether someone may be waiting for the outcome of an append, a sync or a compaction. */
  get needsEventLoop(): boolean {
    return this.persister.isBusy;
  }

  async open(spec: string, readOnly: boolean): Promise<StoreFacts | undefined> {
    try {
      this.store = await openStore(spec, { readOnly });
    } catch (error) {
      if (readOnly && isStoreError(error) && error.code === "not-found") return undefined;
      throw error;
    }
    const { store } = this;
    this.closeStore = () => store.close();
    this.pieces = readStore(store);
    return { name: store.name, ...(await store.describe()), timeMs: await lastChangeMs(store) };
  }

  async read(): Promise<StorePiece | undefined> {
    return (await this.pieces.next()).value;
  }

  async prepareToWrite(appendfsync: SyncPolicy): Promise<void> {
    this.persister = await Persister.start(this.store, {
      appendfsync,
      pack: (chunk) => this.pack(chunk),
      onChange: () => this.report(),
    });
    this.closeStore = () => this.persister.abandon();
  }

  follow(position: number): void {
    this.offset = this.persister.accepted - position;
    this.report();
  }

  setPolicy(policy: SyncPolicy): void {
    this.persister.setPolicy(policy);
    this.report();
  }

  requireSnapshot(): void {
    this.persister.requireSnapshot();
  }

  async compact(): Promise<SnapshotInfo> {
    let chunks: Uint8Array[] = [];
    await this.persister.compact(async () => {
      if (chunks.length === 0) chunks = [...(await this.fetchChunks())];
      return chunks.shift();
    });
    return this.persister.snapshot;
  }

  async flush(): Promise<number> {
    await this.persister.flush();
    return this.persister.lastChangeMs;
  }

  async close(): Promise<void> {
    if (this.offset !== undefined) this.moveGate(this.offset, true);
    this.offset = undefined;
    await this.closeStore?.();
  }

  accept(chunks: Uint8Array[], commands: number): void {
    this.persister.accept({ chunks, commands });
    this.commands += commands;
  }

  requestSync(): void {
    this.persister.requestSync();
  }

  commit(): void {
    const { written } = this.persister;
    this.persister.commit();
    if (this.persister.written === written) this.report();
  }

  private report(): void {
    const { offset, gauges } = this;
    if (offset === undefined) return;
    const { written, synced, atRisk, failure } = this.persister.status();
    // Before the gate, so that INFO never shows less than a client has been told.
    gauges.set(Gauge.Written, written - offset);
    gauges.set(Gauge.Synced, synced - offset);
    gauges.set(Gauge.SyncedCommands, this.commands - atRisk.commands);
    gauges.set(Gauge.AtRiskSinceMs, atRisk.bytes > 0 ? Date.now() - atRisk.ms : 0);
    if (failure !== this.failure) this.tell({ type: "failure", failure });
    this.failure = failure;
    this.moveGate(offset, failure !== undefined);
    if (gauges.get(Gauge.IsWatched) === 1) this.engineDoorbell.ring();
  }

  private moveGate(offset: number, abandonsRest: boolean): void {
    const { gate, persister } = this;
    const released = Math.max(gate.released, persister.acknowledged - offset);
    const abandoned = abandonsRest ? persister.accepted - offset : 0;
    if (released === gate.released && abandoned === gate.abandoned) return;
    gate.released = released;
    gate.abandoned = abandoned;
    for (const doorbell of this.ioDoorbells) doorbell.ring();
  }

  private async fetchChunks(): Promise<SnapshotChunks> {
    this.tell({ type: "chunks-wanted" });
    return (await once(this.port, "message"))[0].map(fromMessage);
  }

  private pack(chunk: Uint8Array): Promise<Uint8Array> {
    this.pool ??= new Piscina({
      ...{ script: threadText(packThread) }, // piscina.patch adds this option.
      filename: PACK_TASK,
      minThreads: 0,
      maxThreads: 1,
      concurrentTasksPerWorker: 3,
      idleTimeout: POOL_IDLE_MS,
      execArgv: [],
    });
    return this.pool.run(toMessage(chunk), { transferList: ownedMemory([chunk]) }).then(fromMessage);
  }

  private tell(message: FromStore): void {
    this.port.postMessage(message);
  }
}
