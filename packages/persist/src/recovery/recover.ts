import { setImmediate as nextTurn } from "node:timers/promises";
import { damaged, messageOf } from "../errors.js";
import { CommandParser } from "../format/commands.js";
import type { Store } from "../store.js";
import { readStore, type StorePiece } from "./read.js";

/** What recovery fills: an engine. */
export interface RecoveryTarget {
  /** Applies one stored command. The arguments are latin1 strings, one character a byte. */
  replay(args: string[]): void;
  loadSnapshotChunk(chunk: Uint8Array): void;
}

export interface RecoveryProgress {
  readonly loadedBytes: number;
  readonly totalBytes: number;
}

/** Applies a store's pieces to a target, which can be on another thread than the one that reads them. */
export class Loader {
  readonly #storeName: string;
  readonly #target: RecoveryTarget;
  readonly #parser: CommandParser;
  #logPosition = 0;

  constructor(storeName: string, target: RecoveryTarget) {
    this.#storeName = storeName;
    this.#target = target;
    this.#parser = new CommandParser((args) => target.replay(args));
  }

  load({ kind, data, position }: StorePiece): void {
    try {
      if (kind === "snapshot") this.#target.loadSnapshotChunk(data);
      else this.#parser.feed(data);
    } catch (error) {
      const why = `cannot be loaded (${messageOf(error)})`;
      if (kind === "snapshot") throw damaged(this.#storeName, `the snapshot after byte ${position} ${why}`);
      throw damaged(this.#storeName, `the log after position ${position} ${why}`, position);
    }
    if (kind === "log") this.#logPosition = position + data.length;
  }

  finish(): void {
    if (!this.#parser.isCutShort) return;
    const problem = `at position ${this.#logPosition}, the log ends inside a command or transaction`;
    throw damaged(this.#storeName, problem, this.#logPosition);
  }
}

/** Loads the snapshot and replays the log, letting the event loop turn between pieces. */
export async function recover(
  store: Store,
  target: RecoveryTarget,
  onProgress?: (progress: RecoveryProgress) => void,
): Promise<void> {
  const loader = new Loader(store.name, target);
  for await (const piece of readStore(store)) {
    loader.load(piece);
    onProgress?.({ loadedBytes: piece.loadedBytes, totalBytes: piece.totalBytes });
    await nextTurn();
  }
  loader.finish();
}
