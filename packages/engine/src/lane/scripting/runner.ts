import { firstOf, LuaError, LuaTable, type LuaValue, NO_VALUES, run as runLua } from "@onelane/lua";
import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import type { ScriptFailure } from "../../base/protocol/script-failure.js";
import type { Writes } from "../monitoring/fail-log.js";
import type { Dispatcher } from "./dispatcher.js";
import { errorReplyFor, uncaughtError } from "./errors.js";
import { ownErrorFailure, raisedFailure, returnedFailure } from "./failure.js";
import { failureLogEntry } from "./failure-text.js";
import { type Globals, makeGlobals } from "./globals.js";
import type { Program, ProgramKind } from "./program.js";
import { type Invocation, type ScriptCaller, ScriptRun } from "./run.js";
import { toReply } from "./to-reply.js";
import { busyError, type Supervision, Watchdog } from "./watchdog.js";

const NOT_BUSY = new ReplyError("NOTBUSY No scripts in execution right now.");
const SENT_BY_MASTER = new ReplyError(
  "UNKILLABLE The busy script was sent by a master instance in the context of replication and cannot be killed.",
);
const HAS_WRITTEN = new ReplyError(
  "UNKILLABLE Sorry the script already executed write commands against the dataset. You can either wait the script " +
    "termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.",
);

/** The arguments start with the script and the number of keys, and then come the keys. */
const FIRST_KEY = 2;

/** V8 inlines this loop, whereas `slice` is a call that costs more than a few arguments do. */
function tableOf(args: readonly string[], start: number, end: number): LuaTable {
  const values = new Array<LuaValue>(end - start);
  for (let at = start; at < end; at++) values[at - start] = args[at];
  return new LuaTable(values);
}

/** Runs scripts and functions, one at a time, and decides whether their work stays. */
export class ScriptRunner<Caller extends ScriptCaller> {
  current: ScriptRun | undefined;
  /** The answer to other clients while a script is over its time limit. */
  busyError: ReplyError | undefined;

  private madeGlobals: Globals | undefined;

  constructor(
    private readonly dispatcher: Dispatcher<Caller>,
    private readonly supervision: Supervision,
  ) {}

  /** The globals are built when the first script runs, since many engines run none. */
  private get globals(): Globals {
    this.madeGlobals ??= makeGlobals(this.dispatcher, this.supervision, () => this.current as ScriptRun);
    return this.madeGlobals;
  }

  run(caller: Caller, program: Program, invocation: Invocation): Reply {
    const { stopwatch, keyspace } = this.supervision;
    const { shared } = keyspace;
    const { undo } = shared;
    const run = new ScriptRun(caller, program, invocation, stopwatch.callStartMs(), undo.isActive);
    const refusal = this.dispatcher.begin(caller, run);
    if (refusal !== undefined) return refusal;

    const watchdog = new Watchdog(run, this.supervision, this);
    const savepoint = run.isAtomic || watchdog.killsAtLimit ? undo.open() : undefined;
    const writesBefore = shared.writeCount;
    const outcome = this.attempt(run, watchdog);
    const reply = outcome instanceof LuaError ? uncaughtError(outcome, program.name, this.shown(run.failure)) : outcome;
    const hasFailed = reply instanceof ReplyError;

    let undone = 0;
    if (savepoint !== undefined) {
      // Outside atomic mode a script's own errors undo nothing, as in Redis. Only being killed does.
      const mustRollBack = run.isAtomic ? hasFailed : outcome instanceof LuaError && outcome.isFatal;
      if (mustRollBack) program.rolledBackCalls++;
      if (mustRollBack || run.isDryRun) {
        undone = undo.rollBack(savepoint);
        this.dispatcher.rolledBack(caller, run, undone);
      } else {
        undo.release();
      }
    }
    if (hasFailed) this.report(caller, run, reply, { kept: shared.writeCount - writesBefore, undone });
    program.recordCall(stopwatch.lap() - run.startMs, hasFailed);
    return reply;
  }

  /** Asks the running script to stop at its next interrupt check. Throws if it may not be killed. */
  kill(kind: ProgramKind): void {
    const run = this.current;
    if (run === undefined) throw NOT_BUSY;
    if (run.isReplayed) throw SENT_BY_MASTER;
    if (run.hasWritten && !run.isAtomic) throw HAS_WRITTEN;
    if (run.program.kind !== kind) throw busyError(run.program.kind);
    run.isKilled = true;
  }

  /** Apart from the failure log, a server shows where a script failed only in a verbose log. An engine's errors do too. */
  private get explainsFailures(): boolean {
    const { host, settings } = this.supervision;
    return !host.isServer || settings.values.loglevel === "verbose" || settings.values.loglevel === "debug";
  }

  /** A transaction holds all its replies until it ends, so they carry no details that nobody would see. */
  private shown(failure: ScriptFailure | undefined): ScriptFailure | undefined {
    return this.explainsFailures ? failure : undefined;
  }

  /** An error that the script has made itself is an answer to its caller, so only the failure log is told its line. */
  private explainReturned(run: ScriptRun, value: LuaValue, reply: ReplyError): ReplyError {
    const failure = returnedFailure(run, value);
    run.failure = failure ?? ownErrorFailure(run, value);
    return errorReplyFor(value, reply.message, this.shown(failure));
  }

  private report(caller: Caller, run: ScriptRun, error: ReplyError, writes: Writes): void {
    if (this.explainsFailures)
      this.supervision.host.log("verbose", failureLogEntry(run.program, error.message, error.script));
    if (!run.isDryRun) this.dispatcher.failed(caller, run, error, writes);
  }

  private readonly explainUncaught = ({ value }: LuaError): void => {
    const run = this.current as ScriptRun;
    run.failure = raisedFailure(run, value, this.explainsFailures);
  };

  private attempt(run: ScriptRun, watchdog: Watchdog): Reply | LuaError {
    this.current = run;
    let reply: Reply = null;
    const main = () => {
      const value = this.callBody(run);
      reply = toReply(value, this.dispatcher.protocol);
      if (reply instanceof ReplyError) reply = this.explainReturned(run, value, reply);
      return NO_VALUES;
    };
    try {
      runLua(main, NO_VALUES, this.globals.environments[run.program.kind], watchdog, this.explainUncaught);
      return reply;
    } catch (error) {
      if (error instanceof LuaError) return error;
      throw error;
    } finally {
      this.current = undefined;
      this.busyError = undefined;
      this.globals.setKeys(undefined);
      this.globals.setArgv(undefined);
    }
  }

  private callBody({ program: { kind, body }, invocation: { args, keyCount } }: ScriptRun): LuaValue {
    const keys = tableOf(args, FIRST_KEY, FIRST_KEY + keyCount);
    const argv = tableOf(args, FIRST_KEY + keyCount, args.length);
    if (kind === "function") return firstOf(body(keys, argv));
    this.globals.setKeys(keys);
    this.globals.setArgv(argv);
    return firstOf(body());
  }
}
