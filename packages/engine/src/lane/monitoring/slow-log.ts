import type { Connection } from "../../base/protocol/connection.js";
import type { Reply } from "../../base/protocol/reply.js";
import type { Settings } from "../../base/settings/settings.js";
import { detach } from "../../base/text/bytes.js";
import { type Command, FLAG } from "../table/command.js";
import { RecentEntries } from "./recent-entries.js";
import { LOGGED_MAX, loggedWords, slowLogLimits } from "./redaction.js";

/** How many calls have entered the slow log, and how long they took. */
export class SlowCalls {
  count = 0;
  totalMicros = 0;
  longestMicros = 0;

  add(micros: number): void {
    this.count++;
    this.totalMicros += micros;
    this.longestMicros = Math.max(this.longestMicros, micros);
  }
}

interface Sender {
  readonly connection: Connection;
  readonly name: string;
}

/** The latest commands that took at least `slowlog-log-slower-than`. */
export class SlowLog {
  /** These two totals are kept when entries are dropped. Only CONFIG RESETSTAT clears them. */
  calls = new SlowCalls();
  readonly callsByCommand = new Map<Command, SlowCalls>();

  /** The entries are in the form that SLOWLOG GET shows. */
  readonly entries: RecentEntries<Reply>;

  constructor(private readonly settings: Settings) {
    this.entries = new RecentEntries(settings, "slowlog-max-len");
  }

  record({ connection, name }: Sender, command: Command, args: readonly string[], micros: number, nowMs: number): void {
    const thresholdMicros = this.settings.values["slowlog-log-slower-than"];
    if (thresholdMicros < 0 || micros < thresholdMicros || command.has(FLAG.skip_slowlog)) return;
    this.count(command, micros);
    const { entries } = this;
    const words = loggedWords(command, args, slowLogLimits(this.settings, LOGGED_MAX)).map(detach);
    entries.add([entries.nextId, Math.floor(nowMs / 1000), Math.floor(micros), words, connection.address, name]);
  }

  resetCounts(): void {
    this.calls = new SlowCalls();
    this.callsByCommand.clear();
  }

  private count(command: Command, micros: number): void {
    const calls = this.callsByCommand.get(command) ?? new SlowCalls();
    this.callsByCommand.set(command, calls);
    calls.add(micros);
    this.calls.add(micros);
  }
}
