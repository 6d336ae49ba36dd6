import { ABSENT, DICT_ROW_BYTES, Dict } from "../../base/structures/dict.js";
import { stringBytes } from "../../base/text/bytes.js";

/** Most keys have one reader, which then needs no set. */
type Readers = number | Set<number>;

const SET_BYTES = 160;
const SET_ENTRY_BYTES = 24;

const countOf = (readers: Readers) => (typeof readers === "number" ? 1 : readers.size);
const bytesOf = (readers: Readers) => (typeof readers === "number" ? 0 : SET_BYTES + SET_ENTRY_BYTES * readers.size);

/** The ids of the clients that may have cached each key. As in Redis, a key's database is ignored. */
export class TrackedKeys {
  /** The number of (key, reader) pairs. */
  readerCount = 0;
  bytes = 0;
  private readonly dict = new Dict<Readers>();

  get size(): number {
    return this.dict.size;
  }

  keyAt(row: number): string {
    return this.dict.keyAt(row);
  }

  add(key: string, clientId: number): void {
    const row = this.dict.find(key);
    if (row === ABSENT) {
      this.dict.append(key, clientId);
      this.bytes += DICT_ROW_BYTES + stringBytes(key);
      this.readerCount++;
      return;
    }
    const readers = this.dict.valueAt(row);
    if (typeof readers === "number" ? readers === clientId : readers.has(clientId)) return;
    this.bytes -= bytesOf(readers);
    const grown = (typeof readers === "number" ? new Set([readers]) : readers).add(clientId);
    this.dict.setValueAt(row, grown);
    this.bytes += bytesOf(grown);
    this.readerCount++;
  }

  /** Forgets a key, and returns its readers. */
  take(key: string): Iterable<number> {
    const row = this.dict.find(key);
    if (row === ABSENT) return [];
    const readers = this.dict.valueAt(row);
    this.dict.removeAt(row);
    this.bytes -= DICT_ROW_BYTES + stringBytes(key) + bytesOf(readers);
    this.readerCount -= countOf(readers);
    return typeof readers === "number" ? [readers] : readers;
  }
}
