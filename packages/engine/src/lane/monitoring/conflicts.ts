const KEYS_MAX = 128;
const KEY_BYTES_MAX = 1024;

interface ConflictedKey {
  readonly dbIndex: number;
  readonly key: string;
  /** The conflicts since the key entered the table, so the true total may be higher. */
  count: number;
  /** The rank of the entry that this one displaced. */
  readonly headStart: number;
}

const rankOf = ({ count, headStart }: ConflictedKey) => count + headStart;

/**
 * The watched keys that have most often stopped an EXEC. This is the Space-Saving algorithm: a new key takes the
 * place and rank of the lowest, so a key with more than 1/128 of all conflicts is always present.
 */
export class Conflicts {
  private readonly entries = new Map<string, ConflictedKey>();

  record(dbIndex: number, key: string): void {
    if (key.length > KEY_BYTES_MAX) return;
    const id = `${dbIndex} ${key}`;
    const entry = this.entries.get(id) ?? { dbIndex, key, count: 0, headStart: this.makeRoom() };
    entry.count++;
    this.entries.set(id, entry);
  }

  /** Returns the keys, starting with the one that has had the most conflicts. */
  ranked(): readonly ConflictedKey[] {
    return [...this.entries.values()].sort((a, b) => b.count - a.count);
  }

  private makeRoom(): number {
    if (this.entries.size < KEYS_MAX) return 0;
    const [id, lowest] = [...this.entries].reduce((a, b) => (rankOf(b[1]) < rankOf(a[1]) ? b : a));
    this.entries.delete(id);
    return rankOf(lowest);
  }
}
