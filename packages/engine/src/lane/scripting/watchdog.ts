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

/** From here on the host gets a turn at each check, whatever the time limit, so that it can always be stopped. */
const UNDISTURBED_MS = 500;

const killCommand = (kind: ProgramKind) => `${kind.toUpperCase()} KILL`;

export const busyError = (kind: ProgramKind) =>
  new ReplyError(`BUSY Redis is busy running a script. You can only call ${killCommand(kind)} or SHUTDOWN NOSAVE.`);

/** What runs are measured by, and where their overruns are reported. */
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
  /** The run is stopped at the time limit, and so must be ready to roll back. */
  readonly killsAtLimit: boolean;
  private readonly limitMs: number;
  /** The least size of the data and the journal that the checks have seen, and the most memory that those held. */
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

  /** The highest reading is given, because data that the script deletes may stay in memory until the script ends. */
  hostBytes(): number {
    return this.mostHeldBytes;
  }

  get heap(): ScriptHeap {
    return this.supervision.heap;
  }

  interrupt(): void {
    const elapsedMs = this.supervision.stopwatch.lap() - this.run.startMs;
    this.checkWrites();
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
