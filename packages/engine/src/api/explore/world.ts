import { performance } from "node:perf_hooks";
import { scheduler } from "node:timers/promises";
import type { RedisOptions } from "ioredis";
import { Driver } from "../engine/driver.js";
import { Redis } from "../ioredis/client.js";
import { LocalConnector } from "../ioredis/connector.js";
import type { Accept } from "../socket/local-socket.js";
import { loneServerCommands } from "../stand-ins/lone-server.js";
import type { Plan } from "./options.js";
import type { Line } from "./transcript.js";
import { Wire } from "./wire.js";

const POLL_MS = 1;
/** The clock runs for at most this long during a set-up or check, so that a hung one lets the process exit. */
const ALONE_MS_MAX = 30_000;
const LETTERS = "bcdefghijklmnopqrstuvwxyz";

/** One of the user's functions, as it runs. */
export interface Actor {
  readonly name: string;
  readonly wires: Wire[];
  outcome?: PromiseSettledResult<unknown>;
  /** The function has outlasted `patienceMs`, and is not waited for again until it has sent something. */
  isLeftBehind: boolean;
}

const countTimers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;

const hasPending = ({ wires }: Actor) => wires.some(({ pending }) => pending !== undefined);

/** Whether a function awaits something other than Redis, such as a timer, a file or another of the functions. */
const isAway = (actor: Actor) => !actor.outcome && !hasPending(actor) && !actor.wires.some((wire) => wire.awaitsRedis);

/**
 * An engine and the user's functions, for one order. It holds no timer or handle, so it needs no closing: a function
 * that is still waiting when the order ends simply never wakes.
 */
export class World {
  readonly transcript: Line[] = [];
  readonly actors: Actor[] = [];
  /** A function that was left behind has since sent a command, so orders in which that came earlier are missed. */
  hasLostPatience = false;
  /** The set-up's connection was used while the functions ran. */
  hasStrayCommand = false;
  private isRacing = false;
  private timersAtStart = 0;
  private readonly driver: Driver;
  /** The clock stands still while commands run, so that an order is repeatable. It moves while functions sleep. */
  private nowMs = Date.now();

  constructor(private readonly plan: Plan) {
    this.driver = new Driver({ now: () => this.nowMs, seed: 1 }, "never");
    this.driver.core.commands.add(loneServerCommands(this.driver.core));
  }

  get wires(): Wire[] {
    return this.actors.flatMap(({ wires }) => wires);
  }

  /** Whether a key is due to expire, or a wait to end. */
  get hasTimedEvent(): boolean {
    return this.driver.core.nextTickMs < Infinity;
  }

  get hasTimedWait(): boolean {
    return this.driver.core.hasTimedWaits;
  }

  /** A new timer hints that a function is asleep, even if one of its connections is waiting for Redis. */
  get hasNewTimer(): boolean {
    return countTimers() > this.timersAtStart;
  }

  /** Runs the set-up or the check, whose commands are not held back. */
  async runAlone<Result>(task: (redis: Redis) => Result): Promise<Awaited<Result>> {
    const { driver } = this;
    const gate = {
      admits: () => {
        this.hasStrayCommand ||= this.isRacing;
        return true;
      },
      sees() {},
    };
    class Connector extends LocalConnector {
      protected override accept = (): Accept => (peer) => driver.accept(peer, undefined, gate);
    }
    let isRunning = true;
    const running = (async () => task(this.newClient(Connector)))().finally(() => {
      isRunning = false;
    });
    void this.waitWhile(() => isRunning, ALONE_MS_MAX);
    return await running;
  }

  startActors(): void {
    const { driver, transcript } = this;
    this.isRacing = true;
    this.timersAtStart = countTimers();
    for (const [index, run] of this.plan.clients.entries()) {
      const actor: Actor = { name: String(index + 1), wires: [], isLeftBehind: false };
      // ioredis makes a connector for this client, and another each time that the function calls `duplicate`.
      class Connector extends Wire {
        constructor(options: RedisOptions) {
          const count = actor.wires.length;
          super(options, driver, actor.name + (count === 0 ? "" : (LETTERS[count - 1] ?? `-${count + 1}`)), transcript);
          actor.wires.push(this);
        }
      }
      this.actors.push(actor);
      void Promise.allSettled([(async () => run(this.newClient(Connector), index))()]).then(([outcome]) => {
        actor.outcome = outcome;
      });
    }
  }

  endRace(): void {
    this.isRacing = false;
  }

  /** Waits until each function has sent its next command, awaits Redis, has ended, or has outlasted `patienceMs`. */
  async settle(): Promise<void> {
    const isAwaited = (actor: Actor) => isAway(actor) && !actor.isLeftBehind;
    await this.waitWhile(() => this.actors.some(isAwaited), this.plan.patienceMs);
    this.hasLostPatience ||=
      this.actors.length > 1 && this.actors.some((actor) => actor.isLeftBehind && hasPending(actor));
    for (const actor of this.actors) actor.isLeftBehind = isAway(actor);
  }

  /** Gives the functions a turn, then lets real time pass while `isWanted`. Returns false if the time ran out. */
  async waitWhile(isWanted: () => boolean, limitMs: number): Promise<boolean> {
    await scheduler.yield();
    const [startMs, clockAtStartMs] = [performance.now(), this.nowMs];
    while (isWanted()) {
      if (performance.now() - startMs > limitMs) return false;
      await scheduler.wait(POLL_MS);
      this.setClock(Math.max(clockAtStartMs + performance.now() - startMs, this.nowMs));
      await scheduler.yield();
    }
    return true;
  }

  step(wire: Wire, losesReply: boolean): void {
    wire.step(losesReply);
    this.dropLostConnections();
  }

  /** Moves the clock to the next expiry or time-out. */
  passTime(): void {
    const ms = Math.max(Math.ceil(this.driver.core.nextTickMs - this.nowMs), 0);
    this.transcript.push({ who: "time", request: `${ms} ms pass` });
    this.setClock(this.nowMs + ms);
  }

  private setClock(nowMs: number): void {
    this.nowMs = nowMs;
    this.driver.tick("all");
    this.dropLostConnections();
  }

  private dropLostConnections(): void {
    for (const wire of this.wires) wire.dropIfLost();
  }

  private newClient(Connector: unknown): Redis {
    const quick = { disableClientInfo: true, retryStrategy: () => 0 };
    return new Redis({ ...quick, ...this.plan.redisOptions, Connector } as RedisOptions);
  }
}
