import { setImmediate as nextTurn } from "node:timers/promises";
import { damaged, isStoreError, messageOf, StoreError } from "../errors.js";
import { CommandParser } from "../format/commands.js";
import type { StorePiece } from "./read.js";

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

export type RecoveryProgress = Pick<StorePiece, "loadedBytes" | "totalBytes">;

/**
 * Applies a store's pieces to a target, which can be on another thread than the one that reads them.
 * `onProgress` may throw to stop it.
 */
export async function recover(
  storeName: string,
  pieces: AsyncIterable<StorePiece>,
  target: RecoveryTarget,
  onProgress?: (progress: RecoveryProgress) => void,
): Promise<void> {
  let logPosition = 0;
  const replay = (args: string[]) => {
    try {
      target.replay(args);
    } catch (error) {
      throw refusal(storeName, `the log after position ${logPosition}`, error);
    }
  };
  const parser = new CommandParser(replay, { makeRoom: (bytes) => target.makeRoom?.(bytes) });
  for await (const { kind, data, position, loadedBytes, totalBytes } of pieces) {
    if (kind === "log") logPosition = position;
    try {
      if (kind === "snapshot") target.loadSnapshotChunk(data);
      else parser.feed(data);
    } catch (error) {
      if (isStoreError(error)) throw error;
      if (kind === "snapshot") throw refusal(storeName, `the snapshot after byte ${position}`, error);
      throw damaged(storeName, `the log after position ${position} cannot be loaded (${messageOf(error)})`, position);
    }
    if (kind === "log") logPosition = position + data.length;
    onProgress?.({ loadedBytes, totalBytes });
    await nextTurn(); // Without a turn of the event loop, clients would not get their LOADING replies.
  }
  if (!parser.isCutShort) return;
  throw damaged(storeName, `at position ${logPosition}, the log ends inside a command or transaction`, logPosition);
}

/** Data that passes its checksums is undamaged, so if the target refuses it, a backup would not help. */
function refusal(storeName: string, place: string, error: unknown): StoreError {
  if (isStoreError(error)) return error;
  if ((error as { code?: unknown }).code === "too-large") return new StoreError("too-large", messageOf(error));
  return new StoreError(
    "refused",
    `The store ${storeName} passes its checksums, but ${place} cannot be loaded (${messageOf(error)}). ` +
      "It was left as it is. Use the settings that it was written with, such as databases and cluster-enabled",
  );
}
