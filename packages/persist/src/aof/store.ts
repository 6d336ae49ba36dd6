import { randomBytes } from "node:crypto";
import { lost, StoreError } from "../errors.js";
import { toRecords } from "../format/records.js";
import type { HistoryFolder } from "../history/folder.js";
import type { Awaitable, SnapshotInfo, Store, StoreContents, StoredRecord } from "../store.js";
import type { AofDisk } from "./disk.js";
import {
  decodeMark,
  encodeHead,
  encodeMark,
  findTail,
  HEAD_BYTES,
  ID_BYTES,
  idOf,
  isWholeFile,
  MARK_OFFSET,
  type Mark,
} from "./format.js";
import type { AofPlace, WritableFile } from "./writer.js";

/** A store on this machine whose every commit is synced. */
export interface BackingStore extends Store {
  describe(): StoreContents;
  /** Counts the snapshots that it has been given. */
  readonly generation: number;
  /** The AOF that may hold writes which the store lacks. There is none after a clean stop. */
  readonly aofId: string | undefined;
  /** The last one that it has taken all of, whose file a crash may have left. */
  readonly formerAofId: string | undefined;
  /** Whether its file has been removed or replaced, so that nobody would find what is written to it. */
  readonly isLost: boolean;
  readonly history?: HistoryFolder;
  setAofId(id: string | undefined): Awaitable<void>;
  /** Makes up for the loss of any other file of its own. */
  mendFiles(): void;
}

export interface AofOptions {
  readonly disk: AofDisk;
  readonly path: string;
  /** As it was just before the store was opened, so that what has been overwritten in it is in the store. */
  readonly file: Buffer | undefined;
  /** "reader" is for one beside a live owner, who may be in the middle of a frame. */
  readonly role: "owner" | "reader" | "reader of a stopped store";
  /** How far the store must have come, if something other than the AOF says so. */
  readonly mark?: Mark;
  readonly segmentBytes: number;
  /** Closes a store that is lost, and makes an empty one in its place. */
  remake(store: BackingStore): Promise<BackingStore>;
}

/**
 * A store with an AOF in front of it. To read it is to read the store, and then the AOF's frames from the store's end.
 * Nothing is written until the first change, so a store that recovery refuses stays as it was found.
 */
export class AofStore implements Store {
  readonly name: string;
  /** Says so if acknowledged writes are missing, as they may be after a power failure. */
  readonly warning: string | undefined;

  #store: BackingStore;
  readonly #options: AofOptions;
  /** What a crash has left in the AOF, until the store has taken it. */
  #tail: StoredRecord[] = [];
  #end: number;
  /**
   * What is gone that no crash or power failure can take. The log is then said to go on to `end`, so that reading it fails
   * where the loss begins, and all before that can still be restored.
   */
  readonly #loss: { readonly what: string; readonly end: number } | undefined;
  #settling: Promise<void> | undefined;
  #aof: { readonly place: AofPlace; readonly marks: WritableFile } | undefined;
  #closing: Promise<void> | undefined;

  constructor(store: BackingStore, { file, ...options }: AofOptions) {
    const { path, role } = options;
    this.name = store.name;
    this.#store = store;
    this.#options = { ...options, file: undefined };
    this.#end = store.describe().end;

    if (role !== "reader") checkAofBelongs(store, path, file);
    let { mark } = options;
    if (store.aofId !== undefined) {
      const id = Buffer.from(store.aofId, "hex");
      if (file === undefined || !isWholeFile(file, id)) {
        const fault = file === undefined ? "is missing" : "has been cut short or replaced";
        this.#loss = {
          what: `it was not stopped cleanly, and ${path}, which has its last writes, ${fault}`,
          end: this.#end + 1,
        };
        return;
      }
      mark = decodeMark(file);
      // The frames may have grown from a snapshot of other data than the store has left.
      if (store.generation < (mark?.generation ?? 0)) {
        this.#loss = { what: `${store.name}-wal has lost a snapshot that was synced`, end: this.#end + 1 };
        return;
      }
      const { frames, end, isCutShort } = findTail(file, id, this.#end);
      this.#tail = frames.flatMap(({ position, timeMs, data }) => [...toRecords("log", position, timeMs, [data])]);
      this.#end = end;
      if (isCutShort && role !== "reader") {
        this.warning = `${path} breaks off at log position ${end}, so later writes are lost. A power failure can do that. If there was none, the file was damaged`;
      }
    }
    if (mark !== undefined && this.#end < mark.end) {
      this.#loss = {
        what: `${store.name}-wal has lost commits that were synced, up to position ${mark.end}`,
        end: mark.end,
      };
    }
  }

  describe(): StoreContents {
    const { snapshot, end } = this.#store.describe();
    return { snapshot, end: Math.max(end, this.#loss?.end ?? this.#end) };
  }

  async readLog(from: number, to: number): Promise<StoredRecord[]> {
    if (this.#loss && to > this.#end) throw new Error(this.#loss.what);
    const tail = this.#tail.filter(({ position }) => position >= from && position < to);
    return [...(await this.#store.readLog(from, Math.min(to, this.#tail[0]?.position ?? to))), ...tail];
  }

  readSnapshot(from: number, to: number): Awaitable<StoredRecord[]> {
    return this.#store.readSnapshot(from, to);
  }

  /** The AOF that takes writes. There is none before the first change, or from the loss of one until the next change. */
  get aof(): AofPlace | undefined {
    return this.#aof?.place;
  }

  get history(): HistoryFolder | undefined {
    return this.#store.history;
  }

  /**
   * Looks whether the files are still there. True if the store's own is lost, after which nothing can be written until
   * `startOver`. For a lost AOF, the next change or sync makes another.
   */
  checkFiles(): boolean {
    const { isLost } = this.#store;
    if (isLost || this.#aof?.marks.isGone()) this.#forgetAof();
    if (!isLost) this.#store.mendFiles();
    return isLost;
  }

  /** Puts an empty store in the place of a lost one, unless its file has come back. It must get a snapshot next. */
  async startOver(): Promise<void> {
    if (!this.#store.isLost) return;
    this.#store = await this.#options.remake(this.#store);
    this.#tail = [];
    this.#forgetAof();
  }

  roomBytes(): number {
    return this.#store.roomBytes?.() ?? Infinity;
  }

  /** Before it returns, if the store is synchronous, so that a program which never yields is not left behind. */
  append(records: readonly StoredRecord[]): Awaitable<void> {
    if (this.#aof === undefined) return this.#settle().then(() => this.append(records));
    const outcome = this.#store.append(records);
    return outcome ? outcome.then(() => this.#writeMark()) : this.#writeMark();
  }

  /** Each commit is synced, so only what a crash has left can be at risk. */
  sync(): Promise<void> {
    return this.#settle();
  }

  async clearDraft(): Promise<void> {
    await this.#settle();
    await this.#store.clearDraft();
  }

  async writeDraft(record: StoredRecord): Promise<void> {
    await this.#settle();
    await this.#store.writeDraft(record);
  }

  async commitDraft(info: SnapshotInfo): Promise<void> {
    await this.#settle();
    await this.#store.commitDraft(info);
    this.#writeMark();
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    const hasLostWrites = this.#aof !== undefined && this.#store.isLost;
    try {
      if (this.#aof !== undefined) await this.#endAof(this.#aof.marks);
    } catch {
      // The file stays, and the next owner takes it as it would after a crash.
    }
    await this.#store.close();
    if (hasLostWrites) throw lost(this.name);
  }

  /** The file goes, unless it has writes that the store has not taken. */
  async #endAof(marks: WritableFile): Promise<void> {
    const { disk, path } = this.#options;
    marks.close();
    const id = Buffer.from(this.#store.aofId as string, "hex");
    if (findTail(disk.read(path) ?? Buffer.alloc(0), id, this.#store.describe().end).frames.length > 0) return;
    await this.#store.setAofId(undefined);
    disk.remove(path);
  }

  /** Readies the store for changes. */
  #settle(): Promise<void> {
    this.#settling ??= this.#takeTailAndStartAof().catch((error) => {
      this.#settling = undefined;
      throw error;
    });
    return this.#settling;
  }

  /**
   * Moves what a crash has left into the store, and makes a new, empty AOF. The store names that only once the file is
   * sure to be there, so that its absence is damage. Every owner has one, since naming it marks the store as in use.
   */
  async #takeTailAndStartAof(): Promise<void> {
    const { disk, path, role, segmentBytes } = this.#options;
    if (role !== "owner") throw new Error(`The store ${this.name} is not open for writing`);
    if (this.#loss) throw new Error(this.#loss.what);
    if (this.#tail.length > 0) await this.#store.append(this.#tail);
    this.#tail = [];
    await this.#store.setAofId(undefined);

    const id = randomBytes(ID_BYTES);
    const fileBytes = HEAD_BYTES + 2 * segmentBytes;
    disk.create(path, encodeHead(id, fileBytes), fileBytes);
    await this.#store.setAofId(id.toString("hex"));
    this.#aof = { place: { path, id: id.toString("hex"), segmentBytes }, marks: disk.open(path) };
    this.#writeMark();
  }

  #forgetAof(): void {
    if (this.#aof === undefined) return;
    this.#aof.marks.close();
    this.#aof = this.#settling = undefined;
  }

  #writeMark(): void {
    try {
      const mark = encodeMark({ end: this.#store.describe().end, generation: this.#store.generation });
      this.#aof?.marks.write(mark, mark.length, MARK_OFFSET);
    } catch {
      // The commit has succeeded, and the mark before is still true.
    }
  }
}

/** Throws if the file was in use with another state of the store than this. Its WAL may then be that one's too. */
function checkAofBelongs(store: BackingStore, path: string, file: Buffer | undefined): void {
  if (store.aofId !== undefined || file === undefined) return;
  // A file gets its first mark only once the store has named it.
  if (decodeMark(file) === undefined || idOf(file) === store.formerAofId) return;
  throw new StoreError(
    "damaged",
    `The store ${store.name} does not know ${path}, which a crash has left. Both were left as they are. If you have put ` +
      `a backup in place, remove that file and ${store.name}-wal. Otherwise the WAL has been lost: restore a backup`,
  );
}

/** Without `instanceof`, since a store module may return a store that another copy of this package has opened. */
export const asAofStore = (store: Store) => ("startOver" in store ? (store as AofStore) : undefined);

export const warningOf = (store: Store) => asAofStore(store)?.warning;
