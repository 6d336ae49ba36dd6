// Finds out what commands have really read and written, so that the race finder can tell which of them conflict.
import { ABSENT } from "../../base/structures/dict.js";
import type { Client } from "../../lane/dispatch/client.js";
import type { Lane } from "../../lane/dispatch/lane.js";
import { type Command, FLAG } from "../../lane/table/command.js";

export interface KeyUse {
  /** The command that used the key last, or "" if the key expired or a blocked command took from it. */
  command: string;
  /** Whether a command that may write has used it. */
  isMeantToWrite: boolean;
  hasChanged: boolean;
}

export class Trace {
  /** Databases are not told apart, which at worst makes two commands seem to conflict. */
  readonly keys = new Map<string, KeyUse>();
  /** Whether the outcome could have been different at another time. */
  readsClock = false;
  /** Whether it has used more than named keys and channels, as KEYS, FLUSHALL and CONFIG do. */
  usesEverything = false;
  readsSubscriptions = false;
  changesSubscriptions = false;
}

/** These have no keys, and affect only their own connection. What a script or transaction runs is traced by itself. */
const PRIVATE_COMMANDS =
  /^(auth|client\|(id|maint_notifications|setinfo|setname)|discard|echo|(eval|evalsha|fcall)(_ro)?|exec|hello|multi|ping|script\|(exists|load)|select|time|unwatch)$/;
const ABSOLUTE_TIME = /^((e|p)xat|absttl)$/i;

export class Tracer {
  private trace = new Trace();

  constructor(private readonly lane: Lane) {}

  /** Returns what has happened since the last call. */
  take(): Trace {
    const { trace, lane } = this;
    this.trace = new Trace();
    // The engine lets this time be too early, and the race finder would wait for an expiry that never comes.
    lane.shared.earliestExpiryMs = Math.min(...lane.keyspace.databases.map(({ table }) => table.nextDueMs));
    trace.readsClock ||= [...trace.keys.keys()].some((key) => this.expires(key));
    trace.readsSubscriptions ||= lane.notifications.isActive;
    trace.usesEverything ||= lane.memory.isLimited;
    return trace;
  }

  beforeCall(client: Client, command: Command, args: readonly string[]): void {
    const { trace } = this;
    const { name, spec } = command;
    if (name === "exec") for (const key of this.lane.watches.keysOf(client)) this.read(key, command);
    trace.readsClock ||= name === "time";
    if (PRIVATE_COMMANDS.test(name)) return;
    if (spec.group === "pubsub") {
      trace[name.endsWith("subscribe") ? "changesSubscriptions" : "readsSubscriptions"] = true;
      return;
    }
    const keys = command.findKeys(args).map(({ position }) => args[position - 1]);
    for (const key of keys) this.read(key, command);
    // SORT can read keys by a pattern.
    trace.usesEverything ||= keys.length === 0 || name.startsWith("sort");
    trace.readsClock ||=
      spec.group === "stream" || name.endsWith("expireat") || args.some((arg) => ABSOLUTE_TIME.test(arg));
    // As in Redis, changes to a stream's groups are not announced as changes to its key.
    if (spec.group === "stream" && command.has(FLAG.write)) for (const key of keys) this.keyChanged(key);
  }

  keyChanged(key: string): void {
    this.useOf(key).hasChanged = true;
  }

  private read(key: string, command: Command): void {
    const use = this.useOf(key);
    use.command = command.wireName;
    use.isMeantToWrite ||= command.has(FLAG.write);
    this.trace.readsClock ||= this.expires(key);
  }

  private useOf(key: string): KeyUse {
    const use = this.trace.keys.get(key) ?? { command: "", isMeantToWrite: false, hasChanged: false };
    this.trace.keys.set(key, use);
    return use;
  }

  private expires(key: string): boolean {
    return this.lane.keyspace.databases.some(({ table }) => {
      const row = table.size === 0 ? ABSENT : table.find(key);
      if (row === ABSENT) return false;
      const value = table.valueAt(row);
      return table.expiryAt(row) !== undefined || (typeof value !== "string" && Number.isFinite(value.nextExpiryMs));
    });
  }
}
