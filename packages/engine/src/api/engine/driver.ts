import { performance } from "node:perf_hooks";
import { afterCall } from "../../base/after-call.js";
import { codedError, invalidOption } from "../../base/coded-error.js";
import { checkOptions } from "../../base/option-types.js";
import { seededRandom } from "../../base/structures/random.js";
import { fromByteString } from "../../base/text/bytes.js";
import { EngineCore, type Host, type HostClient, type TickPace, threadProbe } from "../../border/index.js";
import { type FaultRule, newFault } from "../../border/testing/fault.js";
import { newRecording } from "../../border/testing/recording.js";
import type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "../../border/testing/types.js";
import { connectionRefused, type Peer } from "../socket/local-socket.js";
import { checkName, toSpec } from "./custom-commands.js";
import { ENGINE_OPTION_TYPES, type EngineOptions, settingsFor } from "./options.js";
import { RespConnection } from "./resp-connection.js";

const TIMER_MS_MAX = 60_000;

/**
 * When an engine sets a timer for its next tick. Without a timer, the next call does the work that has come due.
 * - "always": expired keys are freed even while the program is idle.
 * - "when-noticed": only if a client would notice the tick, so that tests which count or run timers are not upset.
 */
export type TimerUse = "always" | "when-noticed";

/** Supplies time and chance in place of an engine's own. Whoever moves this clock also ticks the engine. */
export interface Controller {
  readonly nowMs: number;
  random(): number;
}

/** Hosts an engine inside a program. Like the server's loop, it ticks the engine and flushes its journal. */
export class Driver {
  readonly core: EngineCore;
  /** The open connections that speak RESP. */
  readonly connections = new Set<RespConnection>();
  controller: Controller | undefined;
  private cancelTimer: (() => void) | undefined;
  private timerAtMs = Infinity;

  constructor(
    options: EngineOptions,
    private readonly timerUse: TimerUse,
  ) {
    checkOptions(options, ENGINE_OPTION_TYPES);
    const { now = () => Date.now(), seed, onLog, commands = [] } = options;
    const random = seed === undefined ? Math.random : seededRandom(seed);
    const host: Host = {
      clock: { monotonicMs: () => performance.now(), unixMs: () => this.controller?.nowMs ?? now() },
      random: () => this.controller?.random() ?? random(),
      log: (level, message) => onLog && afterCall(() => onLog(level, fromByteString(message))),
      memory: threadProbe({ isShared: true }),
      isServer: false,
      wake: () => this.setTimerIfSooner(),
    };
    this.core = new EngineCore(host, settingsFor(options));
    if (!Number.isFinite(this.core.nowMs))
      throw invalidOption("The option 'now' must return Unix time in milliseconds");
    this.core.commands.add(commands.map(toSpec));
  }

  /** Opens a connection that speaks RESP. `address` is where the client thinks that the engine is. */
  accept(peer: Peer, address = "127.0.0.1:6379"): RespConnection {
    this.checkOpen();
    if (this.core.testing.isUnreachable) throw connectionRefused(address);
    return new RespConnection(this, peer, address);
  }

  execute(client: HostClient, name: string, args: string[]): void {
    const { core } = this;
    this.checkUsable();
    checkName(name);
    core.followClock();
    if (this.timerAtMs <= core.preciseNowMs) this.tick(this.timerUse === "always" ? "slice" : "all");
    core.execute(client, name, args, true);
    if (core.journal.hasBatch) this.storeWrites();
    this.setTimerIfSooner();
  }

  /** Does the work that has come due. `execute` calls this in a busy program, and a timer in an idle one. */
  tick(pace?: TickPace): void {
    this.checkUsable();
    this.timerAtMs = Infinity;
    this.core.followClock();
    this.core.tick(pace);
    this.core.journal.flush();
    this.setTimerIfSooner();
  }

  /** Always sets a new timer, because the previous one may have been a fake that a test has thrown away. */
  renewTimer(): void {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    if (this.core.life.state === "closed") return;
    const { nextTickMs, preciseNowMs } = this.core;
    this.timerAtMs = nextTickMs;
    if (nextTickMs === Infinity || !this.needsTimer) return;
    const delayMs = Math.min(Math.max(nextTickMs - preciseNowMs, 0), TIMER_MS_MAX);
    const timer = setTimeout(() => this.isUsable && this.tick(), delayMs);
    // A connection that awaits a time-out keeps the program alive, as a socket would. jsdom's timers lack `unref`.
    if (this.connections.size === 0 || !this.core.hasTimedWaits) timer.unref?.();
    // A test may swap its timers meanwhile, and a fake `clearTimeout` would leave a real timer running.
    this.cancelTimer = clearTimeout.bind(globalThis, timer);
  }

  inject(options: FaultOptions): Fault {
    this.checkOpen();
    const [rule, fault] = newFault(options, this.isCommand);
    this.addFault(rule);
    return fault;
  }

  addFault(rule: FaultRule): void {
    this.core.testing.inject(rule);
    if (rule.unreachable) for (const connection of [...this.connections]) connection.drop();
  }

  record(filter: CommandFilter): Recording {
    this.checkOpen();
    const kept: RecordedCommand[] = [];
    const [rule, recording] = newRecording(filter, this.isCommand, () => kept);
    this.core.testing.record(rule, (command) => kept.push(command));
    return recording;
  }

  readonly isCommand = (name: string) => this.core.commands.named(name) !== undefined;

  checkOpen(): void {
    if (this.core.life.state === "closed") throw codedError("closed", "The engine is closed");
  }

  close(): void {
    this.core.close();
    this.cancelTimer?.();
    this.core.disconnectAll();
  }

  /** Throws if the store refuses this call's writes, so that the caller does not take them to be safe. */
  private storeWrites(): void {
    const { life } = this.core;
    const errorBefore = life.writeError;
    this.core.journal.flush();
    if (life.writeError === undefined || errorBefore !== undefined) return;
    const reason = fromByteString(life.writeError.message);
    throw codedError(
      "in-doubt",
      `The command has run, but its writes will be stored only once the store is well: ${reason}`,
    );
  }

  private setTimerIfSooner(): void {
    if (this.core.nextTickMs < this.timerAtMs) this.renewTimer();
  }

  private get needsTimer(): boolean {
    if (this.controller !== undefined) return false;
    return this.timerUse === "always" || this.core.hasTimedWaits || this.core.announcesExpiry;
  }

  private get isUsable(): boolean {
    const { life, current } = this.core;
    return current === undefined && (life.state === "serving" || life.state === "loading");
  }

  private checkUsable(): void {
    if (!this.isUsable) this.refuse();
  }

  private refuse(): never {
    const { state, failure } = this.core.life;
    this.checkOpen();
    if (state !== "broken") throw new Error("A command is running: call others through its context");
    const what = this.core.current === undefined ? "its store could not be loaded:" : "a command was broken off by";
    throw codedError("broken", `The engine has stopped, since ${what} ${failure}`, Error, failure);
  }
}
