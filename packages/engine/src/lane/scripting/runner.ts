import { firstOf, LuaError, LuaTable, type LuaValue, NO_VALUES, run as runLua } from "@onelane/lua";
import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import type { Dispatcher } from "./dispatcher.js";
import { errorReplyFor, uncaughtError } from "./errors.js";
import { raisedFailure, returnedFailure } from "./failure.js";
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
    const { undo } = keyspace.shared;
    const run = new ScriptRun(caller, program, invocation, stopwatch.callStartMs(), undo.isActive);
    const refusal = this.dispatcher.begin(caller, run);
    if (refusal !== undefined) return refusal;

    const watchdog = new Watchdog(run, this.supervision, this);
    const savepoint = run.isAtomic || watchdog.killsAtLimit ? undo.open() : undefined;
    const outcome = this.attempt(run, watchdog);
    const reply = outcome instanceof LuaError ? uncaughtError(outcome, program.name, run.failure) : outcome;
    const hasFailed = reply instanceof ReplyError;

    if (savepoint !== undefined) {
      // Outside atomic mode a script's own errors undo nothing, as in Redis. Only being killed does.
      if (run.isAtomic ? hasFailed : outcome instanceof LuaError && outcome.isFatal) {
        undo.rollBack(savepoint);
        program.rolledBackCalls++;
      } else if (run.isDryRun) {
        undo.rollBack(savepoint);
      } else {
        undo.release();
      }
    }
    program.recordCall(stopwatch.lap() - run.startMs, hasFailed);
    if (hasFailed && this.explainsFailures) {
      this.supervision.host.log("verbose", failureLogEntry(program, reply.message, reply.script));
    }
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

  /** A server shows where a script failed only in a verbose log. An embedded engine puts it in the thrown error too. */
  private get explainsFailures(): boolean {
    const { host, settings } = this.supervision;
    return !host.isServer || settings.values.loglevel === "verbose" || settings.values.loglevel === "debug";
  }

  private readonly explainUncaught = ({ value }: LuaError): void => {
    const run = this.current as ScriptRun;
    if (this.explainsFailures) run.failure = raisedFailure(run, value);
  };

  private attempt(run: ScriptRun, watchdog: Watchdog): Reply | LuaError {
    this.current = run;
    let reply: Reply = null;
    const main = () => {
      const value = this.callBody(run);
      reply = toReply(value, this.dispatcher.protocol);
      if (run.failedCalls !== undefined && reply instanceof ReplyError && this.explainsFailures) {
        reply = errorReplyFor(value, reply.message, returnedFailure(run, value));
      }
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
