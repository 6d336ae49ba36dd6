import { inspect } from "node:util";
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import {
  type CommandFilter,
  endRule,
  type FailEntry,
  type Fault,
  type FaultOptions,
  isLive,
  newFault,
  newRecording,
  type RecordedCommand,
  type Recording,
  type Rule,
  STARTING_BYTES_MAX,
  type StartingData,
} from "@onelane/engine/border";
import {
  type ClockShift,
  REAL_CLOCK,
  type Recorded,
  type TestOrder,
  type TestReport,
  type TestStart,
} from "../channel/messages.js";
import { OutageSwitch } from "../channel/outages.js";
import { OperatorError } from "../operator-error.js";

/** Over a hundred thousand years, which leaves times exact. */
const CLOCK_MS_MAX = 2 ** 52;

type LastingOrder = Extract<TestOrder, { readonly rule: unknown }>;

/** The test's side of a server's clock, faults, recordings and failures, which outlast a restart. See `TestOrders`. */
export class TestControls {
  /** Resolves once the latest start has reported what it has loaded. */
  started!: Promise<void>;

  readonly outageSwitch = new OutageSwitch();

  private outages: Rule[] = [];
  private port: MessagePort | undefined;
  private recordings: MessagePort | undefined;
  private orderCount!: Int32Array;
  private clock = REAL_CLOCK;
  private commandNames = new Set<string>();
  private startingData: StartingData | undefined;
  private lasting: LastingOrder[] = [];
  /** Where the commands of each recording go, by its id. */
  private readonly recorded = new Map<number, RecordedCommand[]>();
  private readonly halfway: FailEntry[] = [];
  private readonly waiters = new Map<number, (failure: string | undefined) => void>();
  private lastId = 0;

  constructor(private readonly isRunning: () => boolean) {}

  /** Gives what the engine's thread needs, for each start of the server. */
  connect(): TestStart {
    const isFirstStart = this.port === undefined;
    const [orders, recordings] = [new MessageChannel(), new MessageChannel()];
    this.takeRecorded();
    this.waiters.clear();
    this.port = orders.port1;
    this.recordings = recordings.port1;
    this.orderCount = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    this.started = new Promise((resolve) => {
      orders.port1.on("message", (report: TestReport) => {
        if (report.type === "done") return this.waiters.get(report.ticket)?.(report.failure);
        this.commandNames = new Set(report.commandNames);
        if (isFirstStart) this.startingData = report.data;
        resolve();
      });
    });
    orders.port1.unref();
    // A program that never asks would otherwise leave these on the port for ever.
    recordings.port1.on("message", (received: Recorded) => this.take(received)).unref();
    for (const order of this.lasting) this.send(order);
    return {
      port: orders.port2,
      recordings: recordings.port2,
      orderCount: this.orderCount,
      clock: this.clock,
      isFirstStart,
    };
  }

  setClock(unixMs: number): Promise<void> {
    if (!(typeof unixMs === "number" && unixMs >= 0 && unixMs <= CLOCK_MS_MAX)) {
      throw new RangeError(`The clock cannot be set to ${inspect(unixMs)}. Give Unix time in milliseconds`);
    }
    return this.shiftClock({ isHeld: true, ms: unixMs });
  }

  advanceClock(ms: number): Promise<void> {
    if (!(Number.isFinite(ms) && ms >= 0 && this.clock.ms + ms <= CLOCK_MS_MAX)) {
      throw new RangeError(`The clock cannot advance by ${inspect(ms)} ms`);
    }
    return this.shiftClock({ ...this.clock, ms: this.clock.ms + ms });
  }

  reset(): Promise<void> {
    const data = this.startingData;
    if (data === undefined) {
      const reason = `it started with more than ${STARTING_BYTES_MAX} bytes of stored data, and has kept no copy`;
      throw new OperatorError(`The server cannot be reset, since ${reason}`, "too-large");
    }
    this.clock = REAL_CLOCK;
    const done = this.ask((ticket) => ({ type: "reset", data, ticket }));
    const outages = [...this.outages];
    // Outages end last, or a client that has been waiting could get its commands in before the data is cleared.
    return done.finally(() => {
      this.takeRecorded();
      for (const rule of outages) endRule(rule);
      this.followOutages();
    });
  }

  inject(options: FaultOptions): Fault {
    const [rule, fault] = newFault(options, this.isCommand, () => this.followOutages());
    if (rule.unreachable) this.outages.push(rule);
    else this.sendLasting({ type: "inject", rule });
    this.followOutages();
    return fault;
  }

  record(filter: CommandFilter): Recording {
    const kept: RecordedCommand[] = [];
    const read = () => {
      this.takeRecorded();
      return kept;
    };
    const [rule, recording] = newRecording(filter, this.isCommand, read);
    this.sendLasting({ type: "record", rule, id: ++this.lastId });
    this.recorded.set(this.lastId, kept);
    return recording;
  }

  /** The engine's thread posts a failure before it replies, so this has every one that a client has been told of. */
  halfwayFailures(): FailEntry[] {
    this.takeRecorded();
    return [...this.halfway];
  }

  /** Call it before the engine's thread ends, which closes the port and drops what is still on it. */
  takeRecorded(): void {
    while (this.recordings !== undefined) {
      const received: Recorded | undefined = receiveMessageOnPort(this.recordings)?.message;
      if (received === undefined) return;
      this.take(received);
    }
  }

  private take(received: Recorded): void {
    if (received.type === "command") this.recorded.get(received.id)?.push(received.command);
    else if (received.entry === undefined) this.halfway.length = 0;
    else this.halfway.push(received.entry);
  }

  private readonly isCommand = (name: string) => this.commandNames.has(name);

  private followOutages(): void {
    this.outages = this.outages.filter(isLive);
    const failure = this.outageSwitch.set(this.outages.length > 0, this.isRunning());
    if (failure !== undefined) throw new OperatorError(`The outage cannot be changed: ${failure}`, "cannot-listen");
  }

  private shiftClock(clock: ClockShift): Promise<void> {
    this.clock = clock;
    return this.ask((ticket) => ({ type: "set-clock", clock, ticket }));
  }

  private sendLasting(order: LastingOrder): void {
    const ended = this.lasting.filter(({ rule }) => !isLive(rule));
    this.takeRecorded();
    for (const old of ended) if (old.type === "record") this.recorded.delete(old.id);
    this.lasting = [...this.lasting.filter((old) => !ended.includes(old)), order];
    this.send(order);
  }

  private async ask(order: (ticket: number) => TestOrder): Promise<void> {
    const ticket = ++this.lastId;
    const answer = new Promise<string | undefined>((resolve) => this.waiters.set(ticket, resolve));
    this.send(order(ticket));
    const failure = await answer;
    this.waiters.delete(ticket);
    if (failure !== undefined) throw new OperatorError(failure, "unavailable");
  }

  private send(order: TestOrder): void {
    this.port?.postMessage(order);
    Atomics.add(this.orderCount, 0, 1);
  }
}
