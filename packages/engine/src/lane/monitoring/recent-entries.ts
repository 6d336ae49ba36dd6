import type { Settings } from "../../base/settings/settings.js";

const ENTRIES_MAX = 1_000_000;

/** The latest entries of a log. The oldest are dropped to keep within a setting's length, and within `bytesMax`. */
export class RecentEntries<Entry> {
  /** The entries by id. Ids run without gaps from the oldest up to `nextId`. */
  private readonly entries = new Map<number, { readonly entry: Entry; readonly bytes: number }>();
  private addedCount = 0;
  private bytes = 0;

  constructor(
    private readonly settings: Settings,
    private readonly lengthSetting: "slowlog-max-len" | "faillog-max-len",
    private readonly bytesMax = Infinity,
  ) {
    settings.watch(lengthSetting, () => this.trim());
  }

  get size(): number {
    return this.entries.size;
  }

  /** The id that the next entry will have. Clearing the log does not set it back. */
  get nextId(): number {
    return this.addedCount;
  }

  add(entry: Entry, bytes = 0): void {
    this.entries.set(this.addedCount++, { entry, bytes });
    this.bytes += bytes;
    this.trim();
  }

  /** Returns up to `count` entries, starting with the newest. */
  latest(count: number): Entry[] {
    return Array.from({ length: Math.min(count, this.size) }, (_, age) => this.at(this.nextId - 1 - age).entry);
  }

  clear(): void {
    this.entries.clear();
    this.bytes = 0;
  }

  private at(id: number) {
    const found = this.entries.get(id);
    if (found === undefined) throw new Error(`A log has lost its entry ${id}`);
    return found;
  }

  private trim(): void {
    const sizeMax = Math.min(this.settings.values[this.lengthSetting], ENTRIES_MAX);
    while (this.size > sizeMax || this.bytes > this.bytesMax) {
      const oldestId = this.nextId - this.size;
      this.bytes -= this.at(oldestId).bytes;
      this.entries.delete(oldestId);
    }
  }
}
