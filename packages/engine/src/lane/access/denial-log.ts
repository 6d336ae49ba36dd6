import { detach } from "../../base/text/bytes.js";

/** A denial that repeats one of the latest few entries within this time is counted in that entry, as in Redis. */
const GROUPING_MS = 60_000;
const GROUPING_DEPTH = 10;
/** A denied client must not be able to fill memory with long names. */
const NAME_LENGTH_MAX = 4096;

export type DenialContext = "toplevel" | "multi" | "lua";

interface Incident {
  readonly reason: "auth" | "command" | "key" | "channel";
  readonly context: DenialContext;
  readonly object: string;
  readonly username: string;
}

interface Entry extends Incident {
  readonly id: number;
  readonly createdAtMs: number;
  updatedAtMs: number;
  count: number;
  clientInfo: string;
}

const noCounts = () => ({ auth: 0, command: 0, key: 0, channel: 0 });
const shorten = (name: string) => detach(name.slice(0, NAME_LENGTH_MAX));

/** What ACL LOG shows, and the counts in INFO. */
export class DenialLog {
  /** The entries are ordered from oldest to newest. */
  readonly entries: Entry[] = [];
  private counts = noCounts();
  private nextId = 0;

  record(incident: Incident, clientInfo: string, nowMs: number, lengthMax: number): void {
    this.counts[incident.reason]++;
    const shortened = { ...incident, object: shorten(incident.object), username: shorten(incident.username) };
    const entry = this.takeLike(shortened, nowMs) ?? { ...shortened, id: this.nextId++, createdAtMs: nowMs, count: 0 };
    this.entries.push({ ...entry, count: entry.count + 1, updatedAtMs: nowMs, clientInfo: shorten(clientInfo) });
    // As in Redis, a lower limit takes effect with the next new entry.
    if (entry.count === 0) this.entries.splice(0, this.entries.length - lengthMax);
  }

  infoFields(): Record<string, number> {
    return Object.fromEntries(
      Object.entries(this.counts).map(([reason, count]) => [
        `acl_access_denied_${reason === "command" ? "cmd" : reason}`,
        count,
      ]),
    );
  }

  resetCounts(): void {
    this.counts = noCounts();
  }

  private takeLike({ reason, context, object, username }: Incident, nowMs: number): Entry | undefined {
    const recent = this.entries.slice(-GROUPING_DEPTH);
    const at = recent.findLastIndex(
      (entry) =>
        entry.reason === reason &&
        entry.context === context &&
        entry.object === object &&
        entry.username === username &&
        nowMs - entry.updatedAtMs <= GROUPING_MS,
    );
    return at < 0 ? undefined : this.entries.splice(at - recent.length, 1)[0];
  }
}
