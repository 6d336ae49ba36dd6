import type { Trace } from "../../../border/index.js";
import type { Controller } from "../../engine/driver.js";
import type { Link } from "../../socket/local-socket.js";
import type { Race } from "../../socket/race-hook.js";
import type { Relay } from "../../stand-ins/relay.js";
import type { Line } from "../report/transcript.js";
import { type Actor, acting, asNobody, stepping } from "./actor.js";
import { batched, makerOfBatched, siteAbove } from "./commands.js";
import { CLOCK, type Ledger } from "./ledger.js";
import { lateConnections } from "./parked.js";
import type { Servers } from "./servers.js";
import { type Sent, Wire, type WireOwner } from "./wire.js";

const isRelay = (link: object): link is Relay => "standIn" in link;

/** The actors, connections and engines of one order. */
export class World implements WireOwner, Race, Controller {
  readonly actors: Actor[];
  wires: Wire[] = [];
  /** The requests that have been sent in this step. */
  private unplaced: Sent[] = [];
  private engineUser: Actor;

  constructor(
    readonly ledger: Ledger,
    readonly servers: Servers,
    readonly app: Actor,
  ) {
    this.actors = [app];
    batched.length = 0;
    this.engineUser = app;
    for (const standIn of new Set([servers.main, ...servers.all.keys()])) this.enlist(standIn);
  }

  get nowMs(): number {
    return this.ledger.nowMs;
  }

  get hasRunningCall(): boolean {
    return this.actors.some(({ calls }) => [...calls].some(({ state }) => state === "running"));
  }

  random(): number {
    return this.engineUser.random("engine");
  }

  claim(link: Link, isNew = false): void {
    const actor = acting.getStore();
    if (!isRelay(link)) return void (actor && this.ledger.noteGap("engine"));
    if (!this.servers.all.has(link.standIn)) {
      if (actor === undefined) return;
      asNobody(() => this.enlist(link.standIn));
    }
    if (isNew && actor !== undefined) lateConnections.set(link, []);
    if (link.tap === undefined) this.wires.push(new Wire(link, this, isNew ? actor : undefined));
  }

  step<Result>(task: () => Result): Promise<Awaited<Result>> | undefined {
    const actor = acting.getStore();
    if (actor === undefined) return undefined;
    const site = siteAbove(World.prototype.step);
    return new Promise((resolve, reject) => {
      if (actor.isDead) return;
      this.ledger.noteActivity(actor.name);
      actor.calls.add({
        name: `${actor.name}s${++actor.callCount}`,
        task,
        site,
        cause: this.ledger.position,
        state: "waiting",
        finish: (outcome) =>
          outcome.status === "fulfilled" ? resolve(outcome.value as Awaited<Result>) : reject(outcome.reason),
      });
    });
  }

  sender(): Actor | undefined {
    const actor = makerOfBatched() ?? acting.getStore();
    if (actor !== undefined || stepping.getStore() !== undefined) return actor;
    // This is the work of a listener or a timer from before the search.
    if (this.ledger.footprint === undefined) this.ledger.noteGap("stray");
    return this.app;
  }

  nameFor({ name }: Actor): string {
    const taken = this.wires.flatMap((wire) => (wire.isNamed ? [wire.name] : []));
    for (let count = 0; ; count++) {
      const candidate = name + (count === 0 ? "" : `-${count + 1}`);
      if (!taken.includes(candidate)) return candidate;
    }
  }

  onSent({ relay }: Wire, sent: Sent): void {
    if (sent.request === undefined) return;
    this.unplaced.push(sent);
    const { servers } = this;
    if (relay.standIn !== servers.main || servers.address !== undefined)
      servers.usedAddresses.add(relay.standIn.address);
  }

  inEngine(wire: Wire, actor: Actor, work: () => void, line?: Line): void {
    const { ledger } = this;
    const { standIn, connection } = wire.relay;
    const [wasListening, wasBlocked] = [connection.client.class === "pubsub", wire.isBlocked];
    this.engineUser = actor;
    asNobody(work);
    const trace = this.servers.all.get(standIn)?.tracer.take() as Trace;
    if (connection.client.isClosing) trace.changesSubscriptions ||= wasListening;
    if (line !== undefined) line.keys = trace.keys;
    // A handshake is in no race, and its INFO would conflict with everything.
    if (!wire.isSettingUp) this.noteTrace(standIn.address, trace);
    if (wire.isBlocked && !wasBlocked) {
      wire.blockedKeys = [...trace.keys.keys()];
      ledger.use(CLOCK, false);
    }
    if (wire.isBlocked !== wasBlocked || connection.client.isClosing) this.useBlockedKeys(wire);
    this.collect();
  }

  /** Moves the clock on, and lets the engines do what has come due. Returns the keys that have changed. */
  passTime(untilMs: number): Trace["keys"] {
    const keys: Trace["keys"] = new Map();
    this.ledger.nowMs = Math.max(this.nowMs, untilMs);
    this.ledger.lookCount = 0;
    this.ledger.use(CLOCK, true);
    for (const { standIn, tracer } of this.servers.all.values()) {
      if (standIn.core.nextTickMs > this.nowMs) continue;
      standIn.tick("all");
      const trace = tracer.take();
      this.noteTrace(standIn.address, trace);
      for (const [key, use] of trace.keys) keys.set(key, use);
    }
    this.collect();
    return keys;
  }

  kill(actor: Actor): void {
    actor.die();
    for (const wire of this.wires) wire.bury(actor);
  }

  /** Call it when a step has settled. */
  endStep(): void {
    // Each command has made one promise, in the order of sending. Those of a handshake came first, so we count back.
    const placed = this.unplaced.toReversed().map((sent) => Object.assign(sent, { site: sent.actor.sites.pop() }));
    for (const sent of placed.reverse()) sent.actor.lastSite = sent.site ??= sent.actor.lastSite;
    for (const actor of this.actors) actor.sites = [];
    this.unplaced = [];
    if (this.wires.some(({ isOpen }) => !isOpen))
      this.wires = this.wires.filter(({ isOpen, incoming }) => isOpen || incoming.length > 0);
  }

  end(): void {
    for (const actor of this.actors) actor.die();
    for (const actor of this.actors) this.kill(actor);
    for (const wire of this.wires) wire.release();
  }

  private enlist(standIn: Servers["main"]): void {
    this.servers.enlist(standIn, this);
    for (const { peer } of standIn.connections)
      if (isRelay(peer) && peer.tap === undefined) this.wires.push(new Wire(peer, this));
  }

  private collect(): void {
    for (const wire of this.wires) if (asNobody(() => wire.collect())) this.useBlockedKeys(wire);
  }

  /** The clients that are blocked on a key form a queue, so joining or leaving it is like changing the key. */
  private useBlockedKeys(wire: Wire): void {
    for (const key of wire.blockedKeys) this.ledger.use(`key ${wire.relay.standIn.address} ${key}`, true);
    if (!wire.isBlocked) wire.blockedKeys = [];
  }

  private noteTrace(address: string, trace: Trace): void {
    const { ledger } = this;
    for (const [key, { hasChanged }] of trace.keys) {
      ledger.use(`key ${address} ${key}`, hasChanged);
      if (hasChanged) ledger.changeCount++;
    }
    ledger.use(`server ${address}`, trace.usesEverything);
    if (trace.readsClock || trace.usesEverything) ledger.use(CLOCK, false);
    if (trace.readsSubscriptions || trace.changesSubscriptions)
      ledger.use(`channels ${address}`, trace.changesSubscriptions);
  }
}
