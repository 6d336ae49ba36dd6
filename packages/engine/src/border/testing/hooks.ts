import { ReplyError } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import type { Client } from "../../lane/dispatch/client.js";
import type { Interceptor } from "../../lane/dispatch/interceptor.js";
import type { Lane } from "../../lane/dispatch/lane.js";
import type { Command } from "../../lane/table/command.js";
import { Baseline } from "./baseline.js";
import type { FaultRule } from "./fault.js";
import { Recorder } from "./recording.js";
import { countHit, endRule, isLive, matches, type Rule } from "./rule.js";
import type { RecordedCommand } from "./types.js";
import { runUnrefused } from "./unrefused.js";

/** What a host lets tests do to its engine. The lane consults it only while there is a fault or a recording. */
export class TestHooks implements Interceptor {
  private faults: FaultRule[] = [];
  private recorders: Recorder[] = [];
  /** The arguments of requests that have had their delay, which come this way again when it is over. */
  private readonly delayed = new WeakSet<readonly string[]>();

  constructor(private readonly lane: Lane) {}

  /** Those of every command and subcommand, as a rule names them. */
  get commandNames(): string[] {
    return this.lane.commands.all().map(({ name }) => name);
  }

  /** Whether a client is blocked for a key, so that `release` has more to do. */
  get hasKeyWaits(): boolean {
    return [...this.lane.blocking.all()].some(({ wait }) => wait.keys !== undefined);
  }

  /** Runs commands past whatever a test has set up, as `runUnrefused` does. */
  run(commands: readonly (readonly string[])[]): void {
    runUnrefused(this.lane, commands);
  }

  inject(rule: FaultRule): void {
    this.forgetEnded();
    this.faults.push(rule);
    this.lane.interceptor = this;
  }

  record(rule: Rule, keep: (command: RecordedCommand) => void): void {
    this.forgetEnded();
    this.recorders.push(new Recorder(rule, keep));
    this.lane.interceptor = this;
  }

  /** Notes how the engine is set up now, for `reset`. */
  takeBaseline(): Baseline {
    return new Baseline(this.lane);
  }

  /**
   * The first step of a reset. It ends every fault, recording and pause, and times out every blocked client. What they
   * have held back belongs to the test that is over, so the host runs all that before the data goes. That may block
   * again, so it repeats this until no request is waiting.
   */
  release(): void {
    const { pauses, blocking } = this.lane;
    for (const rule of [...this.faults, ...this.recorders.map(({ rule }) => rule)]) endRule(rule);
    this.forgetEnded();
    pauses.endDelays();
    pauses.end("client");
    this.lane.tick("all");
    for (const { client, wait } of [...blocking.all()]) {
      if (client.replyMode === "lost") client.replyMode = "on";
      // Only waits for keys. One for the disk or a replica has its owner, who will answer it.
      if (wait.keys !== undefined) blocking.resolve(client, wait.onTimeout());
    }
  }

  /** Runs a change of the host's clock. Within a request time stands still, so that one goes on at the time it had. */
  setClock(change: () => void): void {
    const { lane } = this;
    if (lane.current !== undefined) return void lane.afterReply(() => this.setClock(change));
    lane.readClock();
    change();
    lane.followClock();
  }

  takesRequest(client: Client, command: Command, name: string, args: string[]): boolean {
    this.forgetEnded();
    if (!isApplication(client)) return false;
    const mayDelay = !this.delayed.has(args);
    const fault = this.hit(command, args, (rule) =>
      rule.delayMs === undefined ? rule.disconnect !== "after" : mayDelay,
    );
    if (fault === undefined) return false;
    if (fault.error !== undefined) {
      // As with any refusal, EXEC's ends the transaction. The lane would wrap its text, and a test wants its own.
      const isExec = command.name === "exec";
      if (isExec) this.lane.endTransaction(client);
      this.lane.refuse(client, isExec ? undefined : command, new ReplyError(fault.error));
    } else if (fault.delayMs !== undefined) {
      this.delayed.add(args);
      this.lane.pauses.delay({ client, name, args }, Math.ceil(this.lane.preciseNowMs + fault.delayMs));
    } else {
      client.disconnect();
    }
    return true;
  }

  scriptCallRefusal(command: Command, args: readonly string[]): ReplyError | undefined {
    if (!isApplication(this.lane.current)) return undefined;
    const error = this.hit(command, args, (rule) => rule.error !== undefined)?.error;
    return error === undefined ? undefined : new ReplyError(error);
  }

  beforeCall(client: Client, command: Command, args: readonly string[]): void {
    const { sender } = client;
    if (!isApplication(sender)) return;
    if (sender.replyMode !== "lost" && this.hit(command, args, (rule) => rule.disconnect === "after"))
      sender.replyMode = "lost";
    // As under MONITOR, EXEC comes after its commands, and a script before its calls.
    if (command.name === "exec") this.lane.afterReply(() => this.recordCall(client, command, args));
    else this.recordCall(client, command, args);
  }

  private recordCall(client: Client, command: Command, args: readonly string[]): void {
    for (const recorder of this.recorders) {
      if (!isLive(recorder.rule) || !matches(recorder.rule, command, args)) continue;
      const isFromScript = client.role === "script";
      recorder.add({
        name: keyword(command.wireName),
        args,
        db: client.dbIndex,
        clientId: client.sender.id,
        isFromScript,
      });
    }
  }

  /** Finds the oldest fault of a kind that matches, and counts the hit. */
  private hit(
    command: Command,
    args: readonly string[],
    isOfKind: (rule: FaultRule) => boolean,
  ): FaultRule | undefined {
    const fault = this.faults.find((rule) => isOfKind(rule) && isLive(rule) && matches(rule, command, args));
    if (fault !== undefined && countHit(fault) >= fault.times) endRule(fault);
    return fault;
  }

  private forgetEnded(): void {
    this.faults = this.faults.filter(isLive);
    this.recorders = this.recorders.filter(({ rule }) => isLive(rule));
    if (this.faults.length + this.recorders.length === 0) this.lane.interceptor = undefined;
  }
}

/** A fault on a replication link, or in what is replayed, would leave a replica with other data than its primary. */
const isApplication = (client: Client | undefined) => client?.role === "normal" && client.link === undefined;
