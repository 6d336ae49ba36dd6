import { setImmediate as nextTurn } from "node:timers/promises";
import { damaged, isStoreError, messageOf, StoreError } from "../errors.js";
import { CommandParser } from "../format/commands.js";
import type { Store } from "../store.js";
import { readStore, type StorePiece } from "./read.js";

/** What recovery fills: an engine. */
export interface RecoveryTarget {
  /**
   * Applies one stored command. The arguments are latin1 strings, one character a byte. It need not wait for a
   * transaction's EXEC, since recovery fails if the log ends before that.
   */
  replay(args: string[]): void;
  loadSnapshotChunk(chunk: Uint8Array): void;
  /** Is told before this many bytes are allocated for a long argument, so that it can collect garbage first. */
  makeRoom?(bytes: number): void;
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
    const replay = (args: string[]) => {
      try {
        target.replay(args);
      } catch (error) {
        throw this.#refusal(`the log after position ${this.#logPosition}`, error);
      }
    };
    this.#parser = new CommandParser(replay, { makeRoom: (bytes) => target.makeRoom?.(bytes) });
  }

  load({ kind, data, position }: StorePiece): void {
    if (kind === "log") this.#logPosition = position;
    try {
      if (kind === "snapshot") this.#target.loadSnapshotChunk(data);
      else this.#parser.feed(data);
    } catch (error) {
      if (isStoreError(error)) throw error;
      if (kind === "snapshot") throw this.#refusal(`the snapshot after byte ${position}`, error);
      const problem = `the log after position ${position} cannot be loaded (${messageOf(error)})`;
      throw damaged(this.#storeName, problem, position);
    }
    if (kind === "log") this.#logPosition = position + data.length;
  }

  finish(): void {
    if (!this.#parser.isCutShort) return;
    const problem = `at position ${this.#logPosition}, the log ends inside a command or transaction`;
    throw damaged(this.#storeName, problem, this.#logPosition);
  }

  /** What passed its checksum is as it was written, so the fault is the target's, and a backup would not mend it. */
  #refusal(place: string, error: unknown): StoreError {
    if (isStoreError(error)) return error;
    if ((error as { code?: unknown }).code === "too-large") return new StoreError("too-large", messageOf(error));
    return new StoreError(
      "refused",
      `The store ${this.#storeName} passes its checksums, but ${place} cannot be loaded (${messageOf(error)}). ` +
        "It was left as it is. Use the settings that it was written with, such as databases and cluster-enabled",
    );
  }
}

/** Loads the snapshot and replays the log, letting the event loop turn between pieces. */
export async function recover(store: Store, target: RecoveryTarget): Promise<void> {
  const loader = new Loader(store.name, target);
  for await (const piece of readStore(store)) {
    loader.load(piece);
    await nextTurn();
  }
  loader.finish();
}
