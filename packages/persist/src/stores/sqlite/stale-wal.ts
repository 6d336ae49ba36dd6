// SQLite lays any WAL that it finds over the main file, without asking whether the two belong together. So a WAL that a
// crash has left would be replayed onto a backup that is put in the store's place.
import { StoreError } from "../../errors.js";
import { sizeOf } from "./files.js";
import { type AofRow, readMainFile, readWal, WAL_HEAD_BYTES } from "./raw-pages.js";

/**
 * An owner names its AOF in the main file before it writes any data, and takes the name out when it stops. So a main
 * file that names none can have only two kinds of WAL: one in which an owner names its AOF, or one that still holds
 * the change by which the last owner took the name out.
 */
function belongs(path: string): boolean {
  const main = readMainFile(path);
  if (main === undefined || main.row?.id) return true;
  const wal = readWal(`${path}-wal`, main.aofPage);
  if (wal === undefined) return true;
  if (wal.pageBytes !== main.pageBytes) return false;
  // Format 1 has no such row, and a page that a power failure has torn proves nothing.
  const fits = (row: AofRow | undefined) => row === undefined || row.id !== "" || row.formerId === main.row?.formerId;
  return main.row === undefined || wal.rows.some(fits);
}

/** Call it before SQLite opens the store, and only while no other owner has it. */
export function checkWalBelongs(path: string): void {
  if ((sizeOf(`${path}-wal`) ?? 0) <= WAL_HEAD_BYTES || belongs(path)) return;
  throw new StoreError(
    "damaged",
    `${path}-wal is left from another state of the store ${path}. Both were left as they are. If you have put a ` +
      `backup in place, move that file and any ${path}-aof away`,
  );
}
