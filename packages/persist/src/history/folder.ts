import { existsSync, mkdirSync, readdirSync, rmdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { removeFile, renameFileSync, syncFolderOf } from "../runtime/files.js";
import type { SnapshotInfo } from "../store.js";
import { Draft } from "./draft.js";
import { type Index, isFileName, nameBefore, readIndex } from "./file.js";

const DRAFT_NAME = "draft";
/** A file takes up whole blocks, which on most disks have this size. */
const DISK_BLOCK_BYTES = 4096;

export const diskBytesOf = (length: number) => Math.ceil(length / DISK_BLOCK_BYTES) * DISK_BLOCK_BYTES;

export interface HistoryFile {
  readonly name: string;
  readonly bytes: number;
  /** When its generation was replaced. */
  readonly timeMs: number;
  /** Undefined if the file is damaged, or is a draft that a crash has left. */
  readonly index: Index | undefined;
}

/** The store must work whatever state its history is in, so whatever cannot be read or removed is passed over. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** The folder beside a store that holds its history. It exists only while it has files. Only `write` ever throws. */
export class HistoryFolder {
  readonly path: string;
  /** Is set when files are removed to make room on the disk, for whoever reports that. */
  hasGivenWay = false;

  #files = new Map<string, HistoryFile>();
  #draft: Draft | undefined;

  constructor(
    storePath: string,
    private readonly measureFreeBytes: () => number,
  ) {
    this.path = `${storePath}-history`;
  }

  /** As of the last `refresh`, oldest first. They may include files that are not of this store's past. */
  get files(): HistoryFile[] {
    const positionOf = ({ index }: HistoryFile) => index?.end ?? 0;
    return [...this.#files.values()].sort((a, b) => a.timeMs - b.timeMs || positionOf(a) - positionOf(b));
  }

  get bytes(): number {
    let bytes = diskBytesOf(this.#draft?.bytes ?? 0);
    for (const file of this.#files.values()) bytes += file.bytes;
    return bytes;
  }

  /** Lists the folder again, and reads the index of each file that is new. */
  refresh(): void {
    const known = this.#files;
    this.#files = new Map();
    for (const name of (existsSync(this.path) && attempt(() => readdirSync(this.path))) || []) {
      const isOurs = isFileName(name) || (name === DRAFT_NAME && this.#draft === undefined);
      const file = isOurs && (known.get(name) ?? attempt(() => this.#describe(name)));
      if (file) this.#files.set(name, file);
    }
  }

  /** The generations that came before the one with this snapshot, oldest first, as far back as none is missing. */
  generationsBefore(snapshot: SnapshotInfo): Index[] {
    const found = new Set<Index>();
    const before = (later: SnapshotInfo) => this.#files.get(nameBefore(later))?.index;
    for (let index = before(snapshot); index && !found.has(index); index = before(index.snapshot)) found.add(index);
    return [...found].reverse();
  }

  /** Has `fill` write a file, which gets its name only once it is whole and synced. */
  async write(name: string, fill: (draft: Draft) => Promise<void>): Promise<void> {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    const draft = new Draft(join(this.path, DRAFT_NAME));
    this.#draft = draft;
    this.#files.delete(DRAFT_NAME);
    try {
      await fill(draft);
    } catch (error) {
      attempt(() => draft.drop());
      throw error;
    } finally {
      this.#draft = undefined;
      draft.close();
    }
    renameFileSync(draft.path, join(this.path, name));
    syncFolderOf(draft.path);
    this.#files.set(name, this.#describe(name));
  }

  remove(name: string): void {
    attempt(() => removeFile(join(this.path, name)));
    this.#files.delete(name);
    this.removeIfEmpty();
  }

  removeIfEmpty(): void {
    if (this.#files.size === 0 && this.#draft === undefined) attempt(() => rmdirSync(this.path));
  }

  /** Removes the oldest files, and the draft last of all, until the rest takes at most this much. */
  shrinkTo(bytesMax: number): void {
    let { bytes } = this;
    if (bytes <= bytesMax) return;
    for (const file of this.files) {
      this.remove(file.name);
      bytes -= file.bytes;
      if (bytes <= bytesMax) return;
    }
    attempt(() => this.#draft?.drop());
  }

  clear(): void {
    this.refresh();
    this.shrinkTo(-1);
    this.removeIfEmpty();
  }

  /** Shrinks until the disk has this much free, or nothing is left. */
  giveWay(freeBytes: number): void {
    if (!existsSync(this.path)) return;
    const missingBytes = freeBytes - (attempt(this.measureFreeBytes) ?? 0);
    if (!(missingBytes > 0)) return;
    this.refresh();
    this.hasGivenWay ||= this.#files.size > 0;
    this.shrinkTo(this.bytes - missingBytes);
  }

  #describe(name: string): HistoryFile {
    const path = join(this.path, name);
    const { size, mtimeMs } = statSync(path);
    const bytes = diskBytesOf(size);
    if (name === DRAFT_NAME) return { name, bytes, timeMs: 0, index: undefined };
    const found = readIndex(path);
    const index = found && nameBefore(found.next) === name ? found : undefined;
    return { name, bytes, timeMs: index?.next.timeMs ?? mtimeMs, index };
  }
}
