import type { Database } from "../../data/keyspace/database.js";

// Generous estimates of what a command allocates. They are used only to decide whether the command may start.

/** The row, node or undo step that one argument can lead to. */
const ARGUMENT_BYTES = 128;
/** A slot in an array that grows by copying. */
const ITEM_BYTES = 20;
/** An element that gets an object or a table row of its own while a result is worked out. */
const ENTRY_BYTES = 192;

export function argumentBytes(args: readonly string[]): number {
  let bytes = ARGUMENT_BYTES;
  for (let i = 0; i < args.length; i++) bytes += ARGUMENT_BYTES + args[i].length;
  return bytes;
}

/** Throws OOM unless there is room to list this many stored strings. */
export const reserveItems = (db: Database, count: number) => db.shared.room.reserveScratch(count * ITEM_BYTES);

/** Throws OOM unless there is room to score, sort or combine this many elements. */
export const reserveWork = (db: Database, count: number) =>
  db.shared.room.reserveScratch(Math.max(count, 0) * ENTRY_BYTES);

export const totalSize = (collections: readonly { readonly size: number }[]) =>
  collections.reduce((total, { size }) => total + size, 0);

export const leastSize = (collections: readonly { readonly size: number }[]) =>
  collections.reduce((least, { size }) => Math.min(least, size), Infinity);
