import { receiveMessageOnPort } from "node:worker_threads";
import type { Baseline, EngineCore, StartingData } from "@onelane/engine/border";
import { REAL_CLOCK, type Recorded, type TestOrder, type TestReport, type TestStart } from "../channel/messages.js";
import type { ServerClock } from "../serving/server-clock.js";

/** A reset lets the requests that have arrived run first. Clients that never pause must not put it off for ever. */
const DRAIN_PASSES_MAX = 100;

/** The parts of a server that a test's orders reach. */
export interface Tested {
  readonly engine: EngineCore;
  readonly clock: ServerClock;
  /** Does all that has come due, unless a script is running. */
  tick(): void;
  /** Whether any client has requests that could run now. */
  hasWork(): boolean;
  /** Takes the role, and the choices of chance, that the server started with. */
  rewind(): void;
  /** Resolves once changed settings are in effect, and the data is stored as they promise. */
  settle(): Promise<void>;
}

/** Carries out a test's orders on the engine's thread. `TestControls` sends them. */
export class TestOrders {
  private baseline: Baseline | undefined;
  private takenCount = 0;
  private drainPasses = 0;
  /** Orders are carried out in turn, so those that follow a reset wait with it for the end of a script. */
  private readonly waiting: TestOrder[] = [];

  constructor(
    private readonly start: TestStart,
    private readonly server: Tested,
  ) {
    server.engine.testing.halfway.onChange = (entry) => this.post({ type: "halfway", entry });
  }

  /** Call it once the data is loaded. */
  begin(): void {
    const { testing } = this.server.engine;
    this.baseline = testing.takeBaseline();
    const data = this.start.isFirstStart ? this.baseline.copyData() : undefined;
    this.report({ type: "started", commandNames: testing.commandNames, data });
    this.start.port.on("message", (order: TestOrder) => {
      this.takenCount++;
      this.waiting.push(order);
      this.poll();
    });
  }

  /** Takes orders without the event loop, which requests or a script may be holding up. */
  poll(): void {
    const { orderCount, port } = this.start;
    while (this.takenCount < Atomics.load(orderCount, 0)) {
      const received = receiveMessageOnPort(port);
      if (received === undefined) break;
      this.takenCount++;
      this.waiting.push(received.message);
    }
    while (this.waiting.length > 0 && this.mayObey(this.waiting[0])) this.obey(this.waiting.shift() as TestOrder);
  }

  private mayObey({ type }: TestOrder): boolean {
    const { engine, hasWork } = this.server;
    if (type !== "reset") return true;
    engine.killScript();
    if (engine.current !== undefined || engine.life.state !== "serving") return false;
    engine.testing.release();
    engine.wake();
    return !hasWork() || ++this.drainPasses > DRAIN_PASSES_MAX;
  }

  private obey(order: TestOrder): void {
    const { engine, clock, tick } = this.server;
    if (order.type === "inject") {
      engine.testing.inject(order.rule);
    } else if (order.type === "record") {
      const { rule, id } = order;
      engine.testing.record(rule, (command) => this.post({ type: "command", id, command }));
    } else if (order.type === "set-clock") {
      engine.testing.setClock(() => {
        clock.shift = order.clock;
      });
      tick();
      this.report({ type: "done", ticket: order.ticket });
    } else {
      this.reset(order.data).then(
        () => this.report({ type: "done", ticket: order.ticket }),
        (error: Error) => this.report({ type: "done", ticket: order.ticket, failure: error.message }),
      );
    }
  }

  private async reset(data: StartingData): Promise<void> {
    const { engine, clock, tick, rewind, settle } = this.server;
    this.drainPasses = 0;
    engine.testing.setClock(() => {
      clock.shift = REAL_CLOCK;
    });
    rewind();
    this.baseline?.restore(data);
    tick();
    await settle();
  }

  private post(recorded: Recorded): void {
    this.start.recordings.postMessage(recorded);
  }

  private report(report: TestReport): void {
    this.start.port.postMessage(report);
  }
}
