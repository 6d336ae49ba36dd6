// The file `-owner` says who has a store. In a remote folder, where the other side may not see a lock, it is also a
// lease: its owner changes it every second, and anyone else waits to see whether it changes.
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { inUse, StoreError } from "../../errors.js";
import { hasCode, OWNER_ONLY, removeFile } from "../../runtime/files.js";
import { describeOwner, withOwner } from "../owner.js";

/** A lease that has not changed for this long was left by a crash. */
const LEASE_MS = 5000;
const LOOK_EVERY_MS = 100;

/** Its lines are a description of the owner, a random token, and for a lease a count. There are none without a file. */
function readLines(store: string): string[] {
  try {
    return readFileSync(`${store}-owner`, "utf8").split("\n").slice(0, -1);
  } catch (error) {
    if (hasCode(error, "ENOENT")) return [];
    throw error;
  }
}

export const refusal = (store: string) => withOwner(inUse(store, readLines(store)[0]));

/** Releases up to 0.2.0 wrote only the description. */
export const wasLeftByOldRelease = (store: string) => readLines(store).length === 1;

/** Throws if the store has an owner that a lock may not show. After a crash in a remote folder, this takes a while. */
export async function checkNoRemoteOwner(store: string, isRemote: boolean): Promise<void> {
  const [owner, token, count] = readLines(store);
  if (count === undefined) {
    if (!isRemote || token === undefined) return;
    throw new StoreError(
      "in-use",
      `The store ${store} was opened from the other side of this shared folder, by ${owner}. ` +
        `Stop that server or, if it has crashed, remove ${store}-owner`,
    );
  }
  for (let waitedMs = 0; waitedMs < LEASE_MS; waitedMs += LOOK_EVERY_MS) {
    await sleep(LOOK_EVERY_MS);
    const lines = readLines(store);
    if (lines.length === 0) return;
    if (lines[1] !== token || lines[2] !== count) throw refusal(store);
  }
}

export class OwnerFile {
  readonly #store: string;
  readonly #isLease: boolean;
  readonly #description: string;
  readonly #token = randomUUID();
  #count = 0;

  /** Takes the place of any file that a crash has left. `address` is where the owner listens for clients. */
  constructor(store: string, address: string | undefined, isLease: boolean) {
    this.#store = store;
    this.#isLease = isLease;
    this.#description = describeOwner(address);
    removeFile(`${store}-owner`);
    this.renew();
  }

  /** Whether another owner's file has taken the place of this one. */
  get isReplaced(): boolean {
    return (readLines(this.#store)[1] ?? this.#token) !== this.#token;
  }

  /** Counts a lease up, and writes the file anew if it is gone. */
  renew(): void {
    try {
      const [, token] = readLines(this.#store);
      if (token !== undefined && (token !== this.#token || !this.#isLease)) return;
      const lines = [this.#description, this.#token, ...(this.#isLease ? [++this.#count] : [])];
      // A lease is written over without being emptied first, so that nobody finds the store free in between.
      const flag = token === undefined ? "w" : "r+";
      writeFileSync(`${this.#store}-owner`, `${lines.join("\n")}\n`, { flag, mode: OWNER_ONLY });
    } catch {
      // The disk is full, or the folder is gone. The store can still be read, and the next renewal tries again.
    }
  }

  remove(): void {
    if (!this.isReplaced) removeFile(`${this.#store}-owner`);
  }
}
