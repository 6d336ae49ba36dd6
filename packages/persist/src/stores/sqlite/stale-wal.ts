// SQLite lays any WAL that it finds over the main file, without asking whether the two belong together. So a WAL that a
// crash has left would be replayed onto a backup that is put in its place. SQLite cannot show the two apart, which is
// why this reads their pages itself. The layouts are those of https://sqlite.org/fileformat.html.
import { closeSync, openSync, readSync } from "node:fs";
import { StoreError } from "../../errors.js";
import { sizeOf } from "./files.js";

const WAL_HEAD_BYTES = 32;
const FRAME_HEAD_BYTES = 24;
const TABLE_LEAF = 0x0d;
const ID_LENGTH = 16;
/** A row of SQLite's schema is its type, two names, the table's first page, and its SQL. */
const AOF_TABLE = /tableaofaof(.{1,4}?)CREATE TABLE aof/s;

interface AofRow {
  /** Whether it names an AOF, as it does from before an owner's first write until its clean stop. */
  readonly isInUse: boolean;
  readonly formerId: string;
}

type Read = (offset: number, length: number) => Buffer;

function withFile<T>(path: string, job: (read: Read) => T): T {
  const fd = openSync(path, "r");
  try {
    return job((offset, length) => {
      const bytes = Buffer.alloc(length);
      return bytes.subarray(0, readSync(fd, bytes, 0, length, offset));
    });
  } finally {
    closeSync(fd);
  }
}

/** The table's one row has a length, a row ID, a header's length, and a type for each column, of which 0 is NULL. */
function decodeRow(page: Buffer): AofRow | undefined {
  if (page[0] !== TABLE_LEAF) return undefined;
  const at = page.readUInt16BE(8);
  if (page[at + 2] !== 3) return undefined;
  const formerAt = at + 5 + (page[at + 3] === 0 ? 0 : ID_LENGTH);
  const formerId = page[at + 4] === 0 ? "" : page.toString("latin1", formerAt, formerAt + ID_LENGTH);
  return { isInUse: page[at + 3] !== 0, formerId };
}

/** The table `aof` as the main file has it. There is none in format 1, or in a file that is no store. */
function readMainFile(read: Read) {
  const head = read(0, 100);
  if (head.length < 100) return undefined;
  const pageBytes = head.readUInt16BE(16);
  const root = AOF_TABLE.exec(read(0, pageBytes).toString("latin1"))?.[1];
  if (root === undefined) return undefined;
  const pageNumber = Buffer.from(root, "latin1").readUIntBE(0, root.length);
  return { pageNumber, row: decodeRow(read((pageNumber - 1) * pageBytes, pageBytes)) };
}

/** Each version of a page that the WAL holds, or undefined if it holds no commit. */
function readVersions(read: Read, pageNumber: number): Buffer[] | undefined {
  const head = read(0, WAL_HEAD_BYTES);
  const [pageBytes, salts] = [head.readUInt32BE(8), head.subarray(16, 24)];
  const versions: Buffer[] = [];
  let hasCommit = false;
  for (let at = WAL_HEAD_BYTES; ; at += FRAME_HEAD_BYTES + pageBytes) {
    const frame = read(at, FRAME_HEAD_BYTES);
    // Frames with other salts are left from before the WAL was last begun anew.
    if (!frame.subarray(8, 16).equals(salts)) return hasCommit ? versions : undefined;
    hasCommit ||= frame.readUInt32BE(4) > 0;
    if (frame.readUInt32BE(0) === pageNumber) versions.push(read(at + FRAME_HEAD_BYTES, pageBytes));
  }
}

/**
 * Throws if the WAL cannot be this file's. A file that says that it is not in use can have only a WAL that holds an
 * owner's start, or the very stop that the file records. Call it only while no owner has the store open.
 *
 * Release 0.2.0 named no AOF for a store that a module had wrapped. With `mayBeWrapped`, such a store is let through.
 */
export function checkWalBelongs(path: string, mayBeWrapped: boolean): void {
  const wal = `${path}-wal`;
  if ((sizeOf(wal) ?? 0) <= WAL_HEAD_BYTES) return;
  const { row, pageNumber = 0 } = withFile(path, readMainFile) ?? {};
  if (row === undefined || row.isInUse || (mayBeWrapped && row.formerId === "")) return;
  const versions = withFile(wal, (read) => readVersions(read, pageNumber))?.map(decodeRow);
  // A page that a power failure has torn proves nothing.
  const fits = (version: AofRow | undefined) => !version || version.isInUse || version.formerId === row.formerId;
  if (versions === undefined || versions.some(fits)) return;
  throw new StoreError(
    "damaged",
    `${wal} is left from another state of the store ${path}. Both were left as they are. If you have put a backup in ` +
      `place, remove that file and any ${path}-aof`,
  );
}
