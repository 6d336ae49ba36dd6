import type { RunLimits, ScriptHeap } from "@onelane/lua";
import { ReplyError } from "../../base/protocol/reply.js";
import type { Settings } from "../../base/settings/settings.js";
import type { Logger } from "../../base/surroundings.js";
import type { Keyspace } from "../../data/keyspace/keyspace.js";
import type { Stopwatch } from "./dispatcher.js";
import { fatal } from "./errors.js";
import { LUA_BYTES_MAX, UNDO_STEPS_MAX, WRITTEN_BYTES_MAX } from "./limits.js";
import type { ProgramKind } from "./program.js";
import type { ScriptRun } from "./run.js";

/** After this long the host gets a turn at each check, whatever the time limit, so that it can still shut down. */
const UNDISTURBED_MS = 500;

const killCommand = (kind: ProgramKind) => `${kind.toUpperCase()} KILL`;

export const busyError = (kind: ProgramKind) =>
  new ReplyError(`BUSY Redis is busy running a script. You can only call ${killCommand(kind)} or SHUTDOWN NOSAVE.`);

/** What a watchdog needs in order to measure a run, and to report one that passes a limit. */
export interface Supervision {
  readonly settings: Settings;
  readonly keyspace: Keyspace;
  readonly stopwatch: Stopwatch;
  readonly heap: ScriptHeap;
  readonly host: Logger & { readonly isServer: boolean; readonly serveWhileBusy?: () => void };
}

/** Holds one run to its limits. Lua calls it between instructions, and never in the middle of a command. */
export class Watchdog implements RunLimits {
  readonly memoryBytesMax = LUA_BYTES_MAX;
  /** Whether the run is killed at the time limit, in which case it must be ready to roll back. */
  readonly killsAtLimit: boolean;
  private readonly limitMs: number;
  /** The lowest size of the data plus the journal that any check has seen, and the most memory that they have held. */
  private leastWrittenBytes = Infinity;
  private mostHeldBytes = 0;

  constructor(
    private readonly run: ScriptRun,
    private readonly supervision: Supervision,
    private readonly runner: { busyError: ReplyError | undefined },
  ) {
    const { values } = supervision.settings;
    this.limitMs = values["lua-time-limit"];
    this.killsAtLimit =
      this.limitMs > 0 &&
      !run.isReplayed &&
      (values["lua-time-limit-action"] === "kill" || supervision.host.serveWhileBusy === undefined);
  }

  /** Lua does not charge the script for this memory. It is the peak, since deleted data may stay until the run ends. */
  hostBytes(): number {
    return this.mostHeldBytes;
  }

  get heap(): ScriptHeap {
    return this.supervision.heap;
  }

  interrupt(): void {
    const elapsedMs = this.supervision.stopwatch.lap() - this.run.startMs;
    this.checkWrites();
    this.run.calls.lighten({ settings: this.supervision.settings, commands: this.run.invocation.commands });
    if (this.limitMs > 0 && elapsedMs >= this.limitMs) {
      if (this.killsAtLimit) this.stopAtLimit();
      this.declareBusy(elapsedMs);
    } else if (elapsedMs < UNDISTURBED_MS) {
      return;
    }
    this.giveHostTurn();
  }

  private checkWrites(): void {
    const { keyspace } = this.supervision;
    const { shared } = keyspace;
    const writtenBytes = keyspace.bytes + shared.journal.pendingBytes;
    this.leastWrittenBytes = Math.min(this.leastWrittenBytes, writtenBytes);
    // The journal's buffer grows by doubling, so it can take twice what it holds.
    this.mostHeldBytes = Math.max(this.mostHeldBytes, writtenBytes + shared.journal.pendingBytes);
    if (writtenBytes - this.leastWrittenBytes > WRITTEN_BYTES_MAX) {
      throw fatal(`Script killed after writing more than ${WRITTEN_BYTES_MAX} bytes`);
    }
    if (shared.undo.size > UNDO_STEPS_MAX) {
      throw fatal(`Script killed with more than ${UNDO_STEPS_MAX} changes to keep ready for rollback`);
    }
  }

  private stopAtLimit(): never {
    const outcome = `killed after running past lua-time-limit (${this.limitMs} ms), and rolled back`;
    this.supervision.host.log("warning", `Script ${this.run.program.name} was ${outcome}.`);
    throw fatal(`Script ${outcome}.`);
  }

  private declareBusy(elapsedMs: number): void {
    const { host } = this.supervision;
    const { kind, name } = this.run.program;
    if (this.runner.busyError === undefined) {
      this.runner.busyError = busyError(kind);
      host.log(
        "warning",
        `Slow script detected: still in execution after ${Math.floor(elapsedMs)} milliseconds. ` +
          `You can try killing the script using the ${killCommand(kind)} command. Script name is: ${name}.`,
      );
    }
  }

  /** The host may run other clients' requests only while there is a `busyError` to refuse them with. */
  private giveHostTurn(): void {
    const { host } = this.supervision;
    host.serveWhileBusy?.();
    if (!this.run.isKilled) return;
    host.log("notice", `Lua script killed by user with ${killCommand(this.run.program.kind)}.`);
    throw fatal("Script killed by user with SCRIPT KILL...");
  }
}
