import { ReplyError } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import type { Client } from "../../lane/dispatch/client.js";
import type { Interceptor } from "../../lane/dispatch/interceptor.js";
import type { Lane } from "../../lane/dispatch/lane.js";
import { nextDueMs } from "../../lane/dispatch/ticks.js";
import type { HalfwayFailures } from "../../lane/monitoring/halfway.js";
import type { Command } from "../../lane/table/command.js";
import { Baseline } from "./baseline.js";
import { contentsOf, type KeyContent } from "./contents.js";
import type { FaultRule } from "./fault.js";
import { Recorder } from "./recording.js";
import { countHit, countSkip, endRule, isLive, matches, type Rule, skipsOf } from "./rule.js";
import { Tracer } from "./tracer.js";
import type { RecordedCommand } from "./types.js";
import { runUnrefused } from "./unrefused.js";

/** Faults, recordings and resets for tests. The lane consults this only while there is a fault, recording or trace. */
export class TestHooks implements Interceptor {
  private faults: FaultRule[] = [];
  private recorders: Recorder[] = [];
  private tracer: Tracer | undefined;
  /** The arguments of requests that were delayed. Such a request comes by again, and must not be delayed twice. */
  private readonly delayed = new WeakSet<readonly string[]>();

  /** The faults that have skipped a request, by its arguments. A delayed request must not count as two. */
  private readonly skippers = new WeakMap<readonly string[], readonly FaultRule[]>();

  constructor(private readonly lane: Lane) {}

  /** The names of all commands and subcommands, spelt as in a `Rule`. */
  get commandNames(): string[] {
    return this.lane.commands.all().map(({ name }) => name);
  }

  get halfway(): HalfwayFailures {
    return this.lane.failures.log.halfway;
  }

  /** Like `EngineCore.nextTickMs`, without the work that no client could notice, such as indexing. */
  get nextDueMs(): number {
    return nextDueMs(this.lane);
  }

  /** Whether a client is blocked for a key, so that `release` has more to do. */
  get hasKeyWaits(): boolean {
    return [...this.lane.blocking.all()].some(({ wait }) => wait.keys !== undefined);
  }

  /** Whether an outage has been injected. It is the host that closes and refuses connections. */
  get isUnreachable(): boolean {
    return this.faults.some((rule) => rule.unreachable && isLive(rule));
  }

  /** Turns cluster mode on in an engine that is running, which a setting cannot do. */
  enableCluster(): void {
    this.lane.settings.set("cluster-enabled", true);
    this.lane.isCluster = true;
  }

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

  startTracing(): Tracer {
    this.tracer = new Tracer(this.lane);
    this.lane.interceptor = this;
    return this.tracer;
  }

  stopTracing(): void {
    this.tracer = undefined;
  }

  hasScript(sha: string): boolean {
    return this.lane.scripts.has(sha);
  }

  contents(): KeyContent[] {
    return contentsOf(this.lane.keyspace);
  }

  /**
   * Takes all the keys away, in constant time. Returns the function that puts them back, in place of any others. The
   * failures that left their writes among those keys come back too.
   */
  setDataAside(): () => void {
    const { keyspace, modules } = this.lane;
    const [tables, states] = [keyspace.databases.map((db) => db.takeTable()), modules.save()];
    const failures = [...this.halfway.first];
    const { stats } = this.lane;
    const [keptTransactions, keptScripts] = [stats.transactions.partlyKept, stats.partlyKeptScripts];
    return () => {
      this.lane.replaceData(tables, states, "sync");
      this.halfway.first = failures;
      stats.transactions.partlyKept = keptTransactions;
      stats.partlyKeptScripts = keptScripts;
    };
  }

  takeBaseline(): Baseline {
    return new Baseline(this.lane);
  }

  /**
   * The first step of a reset: ends every fault, recording and pause, and times out clients blocked on keys. The
   * requests that were held back belong to the finished test, so the host must run them before it clears the data. They
   * may block again, so the host repeats both steps until no request is waiting.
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
      // A wait for the disk or for replicas is left to the service that began it.
      if (wait.keys !== undefined) blocking.resolve(client, wait.onTimeout());
    }
  }

  /** Changes the host's clock. Time stands still within a request, so the change waits for a running one to end. */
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
      // A refused EXEC ends the transaction. It is refused without its command, or the lane would reword the error.
      const isExec = command.name === "exec";
      const error = new ReplyError(fault.error);
      if (isExec) {
        client.transaction?.abort(client, error);
        this.lane.endTransaction(client);
      }
      this.lane.refuse(client, isExec ? undefined : command, error, { name, args });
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
    this.tracer?.beforeCall(client, command, args);
    if (!isApplication(sender)) return;
    if (sender.replyMode !== "lost" && this.hit(command, args, (rule) => rule.disconnect === "after"))
      sender.replyMode = "lost";
    // As under MONITOR, EXEC comes after its commands, and a script before its calls.
    if (command.name === "exec") this.lane.afterReply(() => this.recordCall(client, command, args));
    else this.recordCall(client, command, args);
  }

  keyChanged(key: string): void {
    this.tracer?.keyChanged(key);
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
    const fault = this.faults.find(
      (rule) =>
        !rule.unreachable && isOfKind(rule) && isLive(rule) && matches(rule, command, args) && !this.skips(rule, args),
    );
    if (fault !== undefined && countHit(fault) >= fault.times) endRule(fault);
    return fault;
  }

  private skips(rule: FaultRule, args: readonly string[]): boolean {
    const skippers = this.skippers.get(args) ?? [];
    if (skippers.includes(rule)) return true;
    if (skipsOf(rule) >= rule.skip) return false;
    countSkip(rule);
    this.skippers.set(args, [...skippers, rule]);
    return true;
  }

  private forgetEnded(): void {
    this.faults = this.faults.filter(isLive);
    this.recorders = this.recorders.filter(({ rule }) => isLive(rule));
    if (this.faults.length + this.recorders.length === 0 && !this.tracer) this.lane.interceptor = undefined;
  }
}

/** Faults spare replication links and replays, where one would make a replica's data differ from its primary's. */
const isApplication = (client: Client | undefined) => client?.role === "normal" && client.link === undefined;
