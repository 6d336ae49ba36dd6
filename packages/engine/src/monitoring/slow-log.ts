import type { Connection } from "../protocol/connection.js";
import type { Reply } from "../protocol/reply.js";
import type { Settings } from "../settings/settings.js";
import { type Command, FLAG } from "../table/command.js";
import { detach } from "../text/bytes.js";
import { type Abridgement, loggedWords } from "./redaction.js";

const LIMITS: Abridgement = { wordsMax: 32, wordBytesMax: 128, totalBytesMax: Infinity };

interface Sender {
  readonly connection: Connection;
  readonly name: string;
}

/** The latest commands that took at least `slowlog-log-slower-than`. */
export class SlowLog {
  /** By id, as SLOWLOG GET shows them. Ids run without gaps from the oldest entry up to `nextId`. */
  private readonly entries = new Map<number, Reply>();
  private nextId = 0;

  constructor(private readonly settings: Settings) {
    settings.watch("slowlog-max-len", () => this.trim());
  }

  get size(): number {
    return this.entries.size;
  }

  record({ connection, name }: Sender, command: Command, args: readonly string[], micros: number, nowMs: number): void {
    const thresholdMicros = this.settings.values["slowlog-log-slower-than"];
    if (thresholdMicros < 0 || micros < thresholdMicros || command.has(FLAG.skip_slowlog)) return;
    const id = this.nextId++;
    const words = loggedWords(command, args, LIMITS).map(detach);
    this.entries.set(id, [id, Math.floor(nowMs / 1000), Math.floor(micros), words, connection.address, name]);
    this.trim();
  }

  /** Newest first. */
  latest(count: number): Reply[] {
    return Array.from(
      { length: Math.min(count, this.size) },
      (_, age) => this.entries.get(this.nextId - 1 - age) ?? null,
    );
  }

  clear(): void {
    this.entries.clear();
  }

  private trim(): void {
    while (this.size > this.settings.values["slowlog-max-len"]) this.entries.delete(this.nextId - this.size);
  }
}
