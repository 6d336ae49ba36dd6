import { HEAD_BYTES } from "../../src/aof/format.js";
import { memoryStore } from "../../src/index.js";

/** Far smaller than a real page, so that most frames span two. */
const PAGE_BYTES = 48;

/**
 * A disk that holds an AOF and the store behind it. Any step can fail, and the process can die before any step, or in
 * the middle of a write. What a dead process does has no effect.
 */
export class Machine {
  failurePercent = 0;
  stallMs = 0;
  /** Until the process dies. */
  stepsLeft = Infinity;

  /** The store's commits, each of which was synced. */
  #commits = [];
  /** One whose sync failed. The process sees it rolled back, but it may be there after a crash. */
  #doubtful;
  #file;
  /** Every state that the file has had since it was synced. */
  #unsyncedStates = [];
  /** A file whose removal has not been synced. */
  #removed;
  #life = 0;

  constructor(random) {
    this.random = random;
  }

  get isDead() {
    return this.stepsLeft < 0;
  }

  restart({ power }) {
    if (this.#doubtful && this.random(2)) this.#commits.push(this.#doubtful);
    if (power && this.#file) {
      for (let at = HEAD_BYTES; at < this.#file.length; at += PAGE_BYTES)
        this.#someState().copy(this.#file, at, at, at + PAGE_BYTES);
      this.#someState().copy(this.#file, 0, 0, HEAD_BYTES);
      this.#unsyncedStates = [Buffer.from(this.#file)];
    }
    if (power && this.random(2)) this.#file ??= this.#removed;
    this.#doubtful = undefined;
    this.#life++;
    Object.assign(this, { failurePercent: 0, stallMs: 0, stepsLeft: Infinity });
  }

  /** The disk and the store, as one process sees them. */
  open() {
    const life = this.#life;
    const isAlive = () => life === this.#life && this.stepsLeft-- > 0;
    const mayFail = () => {
      if (this.random(100) < this.failurePercent) throw new Error("injected fault");
    };
    return { disk: this.#disk(isAlive, mayFail), store: this.#store(isAlive, mayFail) };
  }

  #someState() {
    return this.random(3) > 0
      ? this.#unsyncedStates.at(-1)
      : this.#unsyncedStates[this.random(this.#unsyncedStates.length)];
  }

  #disk(isAlive, mayFail) {
    const write = (bytes, length, offset) => {
      bytes.copy(this.#file, offset, 0, length);
      this.#unsyncedStates.push(Buffer.from(this.#file));
    };
    return {
      read: () => this.#file && Buffer.from(this.#file),
      create: (_path, head, fileBytes) => {
        if (!isAlive()) return;
        this.#file = Buffer.alloc(0);
        this.#removed = undefined;
        this.#unsyncedStates = [this.#file];
        mayFail();
        if (!isAlive()) return;
        this.#file = Buffer.concat([head], fileBytes);
        this.#unsyncedStates = [Buffer.from(this.#file)];
      },
      open: () => ({
        write(bytes, length, offset) {
          if (!isAlive()) return;
          write(bytes, length >> 1, offset);
          mayFail();
          if (isAlive()) write(bytes, length, offset);
        },
        isGone: () => false,
        close() {},
      }),
      remove: () => {
        if (!isAlive()) return;
        this.#removed = this.#file ?? this.#removed;
        this.#file = undefined;
      },
    };
  }

  #store(isAlive, mayFail) {
    const tables = memoryStore()({ readOnly: false });
    const store = { ...tables, generation: 0, aofId: undefined, isLost: false, mendFiles() {} };
    const apply = ([method, argument]) => {
      if (method === "setAofId") [store.formerAofId, store.aofId] = [store.aofId ?? store.formerAofId, argument];
      else tables[method](argument);
      if (method === "commitDraft") store.generation++;
    };
    for (const commit of this.#commits) apply(commit);

    const stall = () => this.stallMs && new Promise((resolve) => setTimeout(resolve, this.random(this.stallMs)));
    for (const method of ["append", "setAofId", "clearDraft", "writeDraft", "commitDraft"]) {
      store[method] = async (argument) => {
        await stall();
        if (isAlive()) this.#doubtful = [method, argument];
        mayFail();
        if (isAlive()) {
          this.#commits.push([method, argument]);
          this.#doubtful = undefined;
        }
        apply([method, argument]);
        await stall();
      };
    }
    return store;
  }
}
