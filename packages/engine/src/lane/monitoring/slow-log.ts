import type { Connection } from "../../base/protocol/connection.js";
import type { Reply } from "../../base/protocol/reply.js";
import type { Settings } from "../../base/settings/settings.js";
import { detach } from "../../base/text/bytes.js";
import { type Command, FLAG } from "../table/command.js";
import { LOGGED_MAX, loggedWords } from "./redaction.js";

const ENTRIES_MAX = 1_000_000;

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

  /** The entries by id, in the form that SLOWLOG GET shows. Ids run without gaps from the oldest up to `nextId`. */
  private readonly entries = new Map<number, Reply>();
  private nextId = 0;

  constructor(private readonly settings: Settings) {
    settings.watch("slowlog-max-len", () => this.trim());
  }

  get size(): number {
    return this.entries.size;
  }

  record({ connection, name }: Sender, command: Command, args: readonly string[], micros: number, nowMs: number): void {
    const { values } = this.settings;
    const thresholdMicros = values["slowlog-log-slower-than"];
    if (thresholdMicros < 0 || micros < thresholdMicros || command.has(FLAG.skip_slowlog)) return;
    this.count(command, micros);
    const id = this.nextId++;
    const words = loggedWords(command, args, {
      wordsMax: Math.min(values["slowlog-entry-max-argc"], LOGGED_MAX.wordsMax),
      wordBytesMax: values["slowlog-entry-max-string-len"],
      totalBytesMax: LOGGED_MAX.totalBytesMax,
    }).map(detach);
    this.entries.set(id, [id, Math.floor(nowMs / 1000), Math.floor(micros), words, connection.address, name]);
    this.trim();
  }

  /** Returns up to `count` entries, starting with the newest. */
  latest(count: number): Reply[] {
    return Array.from(
      { length: Math.min(count, this.size) },
      (_, age) => this.entries.get(this.nextId - 1 - age) ?? null,
    );
  }

  clear(): void {
    this.entries.clear();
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

  private trim(): void {
    const sizeMax = Math.min(this.settings.values["slowlog-max-len"], ENTRIES_MAX);
    while (this.size > sizeMax) this.entries.delete(this.nextId - this.size);
  }
}
