import { afterCall } from "../../../base/after-call.js";
import { Aggregate, isPush, type Reply } from "../../../base/protocol/reply.js";
import { encodeRequests, type Request } from "../../../base/protocol/requests.js";
import type { Relay, Tap } from "../../stand-ins/relay.js";
import type { Line } from "../report/transcript.js";
import type { Actor } from "./actor.js";
import type { Ledger } from "./ledger.js";
import { lateConnections, Parked } from "./parked.js";
import { isSetUp, loadsScript, requestReader } from "./requests.js";

/** The reply to a dead actor's request. Nobody sees it, but the client needs a reply to each of its requests. */
const NOT_RUN = Buffer.from("-ERR the race finder has not run this command\r\n");

/** Something on its way to the engine: a request, or without one the closing of the connection. */
export interface Sent {
  readonly request: Request | undefined;
  readonly actor: Actor;
  readonly cause: number;
  /** Whether it was sent before the previous one had been answered, so that it cannot be a retry. */
  readonly isPipelined: boolean;
  site?: NodeJS.CallSite | undefined;
}

/** Something on its way to the client: what one step has made the engine send, or without bytes the hang-up. */
export interface Arrival {
  readonly bytes: Buffer | undefined;
  readonly actor: Actor;
  readonly cause: number;
  /** It arrives as soon as it is first in line, without a step of its own. */
  readonly isFree: boolean;
  /** The transcript's line for the request that it answers. */
  readonly line?: Line | undefined;
  readonly messages?: readonly Reply[];
}

/** What a wire needs of the order that it is part of. */
export interface WireOwner {
  readonly ledger: Ledger;
  /** The actor whose code is running. It is undefined for the code in a `step`, whose requests run at once. */
  sender(): Actor | undefined;
  /** Stands for the app as a whole, where we cannot tell which function something is for. */
  readonly app: Actor;
  nameFor(actor: Actor): string;
  /** Runs work in the engine, and passes to each wire what the engine has sent on it. */
  inEngine(wire: Wire, actor: Actor, work: () => void, line?: Line): void;
  onSent(wire: Wire, sent: Sent): void;
}

/** One connection during one order. It holds back what either end sends, until a step passes it on. */
export class Wire implements Tap {
  readonly outgoing: Sent[] = [];
  readonly incoming: Arrival[] = [];
  /** The keys of the command that is blocked. */
  blockedKeys: readonly string[] = [];
  arrivalCount = 0;
  isOpen = true;
  /** Whether the client has sent nothing but its handshake. */
  isSettingUp = true;

  private ownName: string | undefined;
  private readonly users = new Set<Actor>();
  private readonly read = requestReader((request) => this.send(request));
  /** The request that has run and has yet to be answered. */
  private awaited: { readonly actor: Actor; readonly line: Line | undefined; readonly isFree: boolean } | undefined;
  private listener: Actor | undefined;
  private output: { bytes: Buffer[]; messages: Reply[]; hasHungUp: boolean } | undefined;

  constructor(
    readonly relay: Relay,
    private readonly owner: WireOwner,
    opener?: Actor,
  ) {
    this.ownName = opener && owner.nameFor(opener);
    relay.connection.deliver();
    relay.tap = this;
    relay.connection.onReply = (reply) => this.see(reply);
  }

  /** As in "1", or "1-2" for the second connection that client 1 has used. */
  get name(): string {
    this.ownName ??= this.owner.nameFor([...this.users][0] ?? this.owner.app);
    return this.ownName;
  }

  get isNamed(): boolean {
    return this.ownName !== undefined;
  }

  get isBlocked(): boolean {
    return this.isOpen && this.relay.connection.client.isWaiting;
  }

  /** What a step could run now. */
  get due(): Sent | undefined {
    const [first] = this.outgoing;
    return this.isBlocked && first?.request !== undefined ? undefined : first;
  }

  /** Whether the actor is waiting for a reply or for messages on this wire. */
  isAwaitedBy(actor: Actor): boolean {
    const isListening = this.isOpen && this.listener === actor;
    return isListening || [this.awaited, ...this.outgoing, ...this.incoming].some((item) => item?.actor === actor);
  }

  isBlocking(actor: Actor): boolean {
    return this.isBlocked && this.awaited?.actor === actor;
  }

  // What the client does.

  write(bytes: Buffer): void {
    this.read(bytes);
  }

  end(): void {
    if (this.isOpen && this.outgoing.every(({ request }) => request !== undefined)) this.send(undefined);
  }

  /** What has been sent may still run, as it may on a network. */
  drop(): void {
    this.end();
    afterCall(() => this.relay.peer.hangUp(undefined));
  }

  // What the engine does.

  receive(bytes: Buffer): void {
    this.pendingOutput().bytes.push(bytes);
  }

  hangUp(): void {
    this.pendingOutput().hasHungUp = true;
  }

  /** Queues what the engine has sent since the last call. Returns whether that has ended a blocked command. */
  collect(): boolean {
    this.relay.connection.deliver();
    const { output, awaited, owner } = this;
    const isAnswered = awaited !== undefined && !this.isBlocked;
    if (isAnswered) this.awaited = undefined;
    if (output === undefined) return false;
    this.output = undefined;
    const actor = (isAnswered ? awaited.actor : this.listener) ?? [...this.users].at(-1) ?? owner.app;
    const common = { actor, cause: owner.ledger.position, isFree: isAnswered && awaited.isFree };
    owner.ledger.use(`output ${this.name}`, true);
    const line = isAnswered ? awaited.line : undefined;
    if (output.bytes.length > 0)
      this.arrive({ ...common, bytes: Buffer.concat(output.bytes), line, messages: output.messages });
    if (output.hasHungUp) {
      this.close();
      this.arrive({ ...common, bytes: undefined });
    }
    return isAnswered;
  }

  // What a step does.

  /** Runs what is due. A transaction that was sent at once runs whole, since other clients cannot see it being queued. */
  runNext(): void {
    const { connection } = this.relay;
    const first = this.outgoing[0];
    const firstArrival = this.incoming.length;
    do this.run(this.outgoing.shift() as Sent, false);
    while (connection.client.isInTransaction && this.due?.cause === first.cause && this.due.actor === first.actor);
    const replies = this.incoming.splice(firstArrival);
    const bytes = replies.flatMap(({ bytes }) => bytes ?? []);
    const last = replies.findLast(({ bytes }) => bytes !== undefined);
    if (last)
      this.incoming.push({
        ...last,
        bytes: Buffer.concat(bytes),
        messages: replies.flatMap(({ messages }) => messages ?? []),
      });
    this.incoming.push(...replies.filter(({ bytes }) => bytes === undefined));
    this.refuseDead();
  }

  deliverNext(): void {
    const { bytes, actor } = this.incoming.shift() as Arrival;
    const { peer } = this.relay;
    this.arrivalCount++;
    this.owner.ledger.use(`client ${this.name}`, true);
    actor.run(() => (bytes === undefined ? peer.hangUp(undefined) : peer.receive(bytes)));
    if (this.incoming[0]?.isFree) afterCall(() => this.deliverFree());
  }

  /** Drops the connection, with all that is on its way. The client hears of it at once. */
  sever(): void {
    const { actor } = this.incoming[0];
    this.disconnect(actor);
    this.incoming.splice(0, Infinity, { bytes: undefined, actor, cause: -1, isFree: true });
    this.deliverNext();
  }

  /** Closes the connection if it belongs to a dead actor alone. Otherwise only the requests of the dead are given up. */
  bury(dead: Actor): void {
    const setUp = lateConnections.get(this.relay);
    const { connection, standIn } = this.relay;
    if (this.isOpen && setUp && this.users.size > 0 && [...this.users].every(({ isDead }) => isDead)) {
      const unanswered = [...(this.isBlocked ? [this.awaited] : []), ...this.outgoing.filter(({ request }) => request)];
      const replies = this.incoming.flatMap(({ bytes, line, isFree }) => (bytes && (line || isFree) ? [bytes] : []));
      this.disconnect(dead);
      this.incoming.length = 0;
      this.relay.tap = new Parked(this.relay, setUp, [...replies, ...unanswered.map(() => NOT_RUN)]);
    } else if (this.users.has(dead)) {
      this.owner.ledger.use(`link ${this.name}`, true);
      const unblock = () => standIn.core.testing.run([["CLIENT", "UNBLOCK", String(connection.client.id)]]);
      if (this.isBlocking(dead)) this.owner.inEngine(this, dead, unblock);
      this.refuseDead();
    }
  }

  /** Hands the connection back to its two ends, once every actor is dead and buried. */
  release(): void {
    while (this.incoming.length > 0) this.deliverNext();
    if (this.relay.tap !== this) return;
    this.relay.tap = undefined;
    this.relay.connection.onReply = undefined;
  }

  private send(request: Request | undefined): void {
    const { owner, relay, outgoing } = this;
    const sender = owner.sender();
    const actor = sender ?? owner.app;
    const isIdle = outgoing.length === 0 && !this.isBlocked && this.incoming.every(({ isFree }) => isFree);
    const sent = { request, actor, cause: owner.ledger.position, isPipelined: !isIdle };
    if (!this.isOpen) return;
    if (sender !== undefined) owner.ledger.noteActivity(actor.name);
    this.users.add(actor);
    owner.ledger.use(`client ${this.name}`, true);
    const { core } = relay.standIn;
    const setsUp = request !== undefined && isSetUp(core, request);
    if (setsUp) lateConnections.get(relay)?.push(encodeRequests(request));
    this.isSettingUp &&= setsUp;
    // Nobody can notice the end of a connection that neither waits nor listens.
    const isUnseen =
      request === undefined ? this.listener === undefined : this.isSettingUp || loadsScript(core, request);
    if (isIdle && !actor.isDead && (sender === undefined || (isUnseen && !relay.connection.client.isInTransaction))) {
      this.run(sent, true);
    } else {
      outgoing.push(sent);
      owner.onSent(this, sent);
      this.refuseDead();
    }
  }

  private run({ request, actor, site }: Sent, isFree: boolean): void {
    const { connection } = this.relay;
    const { ledger } = this.owner;
    ledger.use(`link ${this.name}`, false);
    if (request === undefined) {
      this.awaited ??= { actor, line: undefined, isFree };
      return void this.owner.inEngine(this, actor, () => connection.drop());
    }
    const line = isFree ? undefined : ledger.write({ actor, wire: this.name, request, site });
    this.awaited = { actor, line, isFree };
    if (/^[ps]?subscribe$/i.test(request.name)) this.listener = actor;
    this.owner.inEngine(this, actor, () => connection.write(encodeRequests(request)), line);
    if (line !== undefined && this.isBlocked) {
      line.note = "waits";
      this.awaited = { actor, line: { actor, wire: this.name, request: "is served" }, isFree };
    }
  }

  private see(reply: Reply): void {
    const line = this.awaited?.line;
    if (isPush(reply)) {
      this.pendingOutput().messages.push(reply);
    } else if (line !== undefined) {
      if (typeof line.request === "string") this.owner.ledger.write(line);
      line.reply =
        reply instanceof Aggregate && reply.kind === "several" && reply.items.length === 1 ? reply.items[0] : reply;
    }
  }

  private refuseDead(): void {
    for (let first = this.due; first?.actor.isDead && first.request; first = this.due) {
      this.outgoing.shift();
      this.arrive({ bytes: NOT_RUN, actor: first.actor, cause: -1, isFree: true });
    }
  }

  private arrive(arrival: Arrival): void {
    this.incoming.push(arrival);
    if (arrival.isFree) afterCall(() => this.deliverFree());
  }

  private deliverFree(): void {
    if (this.incoming[0]?.isFree) this.deliverNext();
  }

  private disconnect(actor: Actor): void {
    for (const resource of ["link", "client"]) this.owner.ledger.use(`${resource} ${this.name}`, true);
    this.owner.inEngine(this, actor, () => this.relay.connection.drop());
  }

  private close(): void {
    this.isOpen = false;
    this.outgoing.length = 0;
  }

  private pendingOutput() {
    this.output ??= { bytes: [], messages: [], hasHungUp: false };
    return this.output;
  }
}
