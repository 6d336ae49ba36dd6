import { type EngineCore, InvalidSetting, Prefetcher, type ReplyError } from "@onelane/engine/border";
import { err, OK } from "@onelane/engine/kit";
import { AdaptiveWait } from "../channel/adaptive-wait.js";
import { LentDescriptors } from "../channel/descriptors.js";
import { Doorbell } from "../channel/doorbell.js";
import { type Peer, socketSettings, ToEngine, ToIo } from "../channel/records.js";
import { ReplyGate } from "../channel/reply-gate.js";
import { type RecordHandler, RingReader, RingWriter } from "../channel/ring.js";
import type { IoWiring, Wiring } from "../channel/wiring.js";
import { ClientMemory } from "./client-memory.js";
import { MessageBoard } from "./message-board.js";
import { Rate } from "./rate.js";
import { type ConnectionOwner, RemoteConnection, type SocketLink } from "./remote-connection.js";
import { ReplyEncoder } from "./reply-encoder.js";

/** How often replies are handed over during a pass. Doing so only at its end cost a third of pipelined throughput. */
const HAND_OVER_MS = 0.15;
/**
 * How long the engine spins before it sleeps: enough for the round trip of a busy client on the same machine. An engine
 * that sleeps loses its core and caches to that client, which makes a script 50% slower.
 */
const SPIN_MS = 1;

const LONG_BYTES = 32 * 1024;

const TOO_MANY_CLIENTS = err("max number of clients reached");

/** The engine's end of the two rings that it shares with one I/O thread. */
class IoLink implements RecordHandler<ToEngine>, SocketLink {
  readonly connections = new Map<number, RemoteConnection>();
  readonly fromIo: RingReader<ToEngine>;
  readonly toIo: RingWriter<ToIo>;
  readonly descriptors: LentDescriptors;
  /** How often the I/O thread has handed over a client's input. */
  reads = 0;
  private readonly doorbell: Doorbell;

  constructor(
    private readonly owner: Connections,
    wiring: IoWiring,
  ) {
    this.doorbell = new Doorbell(wiring.doorbell);
    this.fromIo = new RingReader(wiring.toEngine, this.doorbell);
    this.toIo = new RingWriter(wiring.toIo, this.doorbell);
    this.descriptors = new LentDescriptors(wiring.descriptors);
  }

  /** With nothing to publish, the I/O thread is still woken: it may await a reply that is not coming, as to BLPOP. */
  publish(): void {
    if (!this.toIo.publish()) this.doorbell.unblock();
  }

  handleRecord(kind: ToEngine, id: number, value: number, bytes: Buffer, start: number, end: number): void {
    if (kind === ToEngine.Opened) {
      const peer: Peer = JSON.parse(bytes.toString("utf8", start, end));
      const connection = new RemoteConnection(this.owner, this, id, value, peer);
      this.connections.set(id, connection);
      this.owner.admit(connection, peer);
      return;
    }
    if (kind === ToEngine.Requests || kind === ToEngine.Fragment) this.reads++;
    if (end - start >= LONG_BYTES) this.owner.idling.noteHeavyWork();
    this.connections.get(id)?.receive(kind, value, bytes, start, end);
    if (kind === ToEngine.Closed) this.connections.delete(id);
  }
}

/** Every client of every I/O thread. Those with requests to run take turns. */
export class Connections implements ConnectionOwner {
  readonly requesterEncoder = new ReplyEncoder();
  readonly bystanderEncoder = new ReplyEncoder();
  readonly messages: MessageBoard;
  readonly idling: AdaptiveWait;
  readonly traffic = {
    accepted: 0,
    rejected: 0,
    inputBytes: 0,
    outputBytes: 0,
    inputLimitHits: 0,
    outputLimitHits: 0,
    evictions: 0,
  };
  readonly inputRate = new Rate();
  readonly outputRate = new Rate();
  readonly memory: ClientMemory;

  private readonly links: IoLink[];
  private readonly gate: ReplyGate;
  private readonly prefetcher = new Prefetcher();
  private queue: RemoteConnection[] = [];
  private queueAt = 0;
  private lastServed: RemoteConnection | undefined;
  /** Whether the latest turn went to another client than the one before. */
  private isAlternating = false;

  constructor(
    readonly engine: EngineCore,
    wiring: Wiring,
    /** May give a reason to turn a new client away. */
    private readonly refusalOf: (connection: RemoteConnection, peer: Peer) => ReplyError | undefined,
  ) {
    const { settings } = engine;
    this.idling = new AdaptiveWait(new Doorbell(wiring.engineDoorbell), SPIN_MS);
    this.messages = new MessageBoard(engine, this.bystanderEncoder);
    this.gate = new ReplyGate(wiring);
    this.links = wiring.io.map((io) => new IoLink(this, io));
    this.memory = new ClientMemory(engine, () => this.all, this.traffic);
    for (const name of ["proto-max-bulk-len", "tcp-keepalive"] as const) {
      settings.watch(name, () => {
        const payload = Buffer.from(JSON.stringify(socketSettings(settings.values)));
        for (const { toIo } of this.links) toIo.write(ToIo.Configure, 0, 0, payload);
      });
    }
  }

  get hasWork(): boolean {
    return this.queueAt < this.queue.length;
  }

  /** The load on each I/O thread, for INFO. */
  get threads(): { clients: number; reads: number }[] {
    return this.links.map(({ connections, reads }) => ({ clients: connections.size, reads }));
  }

  resetCounts(): void {
    for (const counter of Object.keys(this.traffic)) Object.assign(this.traffic, { [counter]: 0 });
    for (const link of this.links) link.reads = 0;
  }

  capMaxclients(clientsMax: number): void {
    this.engine.settings.watch("maxclients", (wanted) => {
      if (wanted <= clientsMax) return;
      throw new InvalidSetting(
        `The operating system is not able to handle the specified number of clients, try with ${clientsMax}`,
      );
    });
  }

  admit(connection: RemoteConnection, peer: Peer): void {
    const { clientCount, settings } = this.engine;
    const refusal = clientCount > settings.values.maxclients ? TOO_MANY_CLIENTS : this.refusalOf(connection, peer);
    this.traffic[refusal === undefined ? "accepted" : "rejected"]++;
    if (refusal !== undefined) connection.dismiss(refusal);
    else if (peer.token !== undefined) connection.send(OK);
  }

  schedule(connection: RemoteConnection): void {
    if (connection.isScheduled) return;
    connection.isScheduled = true;
    this.queue.push(connection);
  }

  /**
   * Whether the engine should write to the socket itself. That pays with a few clients, who each wait for the hop to
   * the I/O thread. With many, sharing the work matters more. A lone client would be woken on the engine's core,
   * leaving another idle. A long reply always pays, since copying it into the ring takes about as long as writing it.
   * Without this, GET with five clients ran at 0.66 of its speed, and GET of 64 KB at 0.72.
   */
  writesDirectly(length: number, position: number): boolean {
    const isWorthIt =
      length >= LONG_BYTES || (this.idling.servesFew && this.isAlternating && !this.messages.isFannedOut);
    return isWorthIt && (position === 0 || position <= this.gate.released);
  }

  /** Takes in what the I/O threads have sent. It runs no command. */
  receive(): void {
    for (const link of this.links) link.fromIo.drain(link);
  }

  /**
   * Gives each waiting connection one turn, and calls `handOver` now and then to keep the other threads busy. A script
   * that is over its time limit calls this again while it runs.
   */
  takeTurns(handOver: () => void): void {
    let handOverAtMs = Infinity;
    let prefetched = 0;
    for (let left = this.queue.length - this.queueAt; left > 0 && this.hasWork; left--) {
      if (prefetched-- === 0) prefetched = this.prefetch() - 1;
      const connection = this.queue[this.queueAt++];
      this.isAlternating = connection !== this.lastServed;
      this.lastServed = connection;
      const hasMore = connection.takeTurn();
      connection.isScheduled = false;
      this.idling.served++;
      if (hasMore) this.schedule(connection);
      const isDue = this.engine.lapMs > handOverAtMs;
      if ((isDue || this.idling.servesFew) && left > 1) handOver();
      if (isDue || handOverAtMs === Infinity) handOverAtMs = this.engine.lapMs + HAND_OVER_MS;
    }
    if (this.queueAt > 0) this.queue = this.queue.slice(this.queueAt);
    this.queueAt = 0;
  }

  /** Hands the replies to the I/O threads. */
  publish(): void {
    this.requesterEncoder.flush();
    this.bystanderEncoder.flush();
    if (!this.hasWork || this.messages.isDue) this.idling.served += this.messages.flush();
    for (const link of this.links) link.publish();
  }

  /** Applies the limits that pass with time alone, and samples the traffic. */
  sweep(): void {
    const { engine } = this;
    const idleMsMax = 1000 * engine.settings.values.timeout || Infinity;
    for (const connection of this.all) {
      const { client } = connection;
      const isIdle = engine.nowMs - client.lastActiveAtMs > idleMsMax;
      if (isIdle && client.class === "normal" && !client.isWaiting) engine.disconnect(client);
      else connection.enforceOutputLimit();
    }
    this.memory.enforceLimit();
    this.inputRate.sample(this.traffic.inputBytes, engine.lapMs);
    this.outputRate.sample(this.traffic.outputBytes, engine.lapMs);
  }

  private get all(): RemoteConnection[] {
    return this.links.flatMap(({ connections }) => [...connections.values()]);
  }

  /** Warms the cache for the next few turns, and returns how many. */
  private prefetch(): number {
    const { prefetcher, queue, queueAt } = this;
    let turns = 0;
    do {
      const { client, inbox } = queue[queueAt + turns++];
      for (let request = inbox.ready; request !== undefined && !prefetcher.isFull; request = request.next) {
        if (!prefetcher.add(client, request.name, request.args)) break;
      }
    } while (queueAt + turns < queue.length && !prefetcher.isHalfFull);
    prefetcher.run();
    return turns;
  }
}
