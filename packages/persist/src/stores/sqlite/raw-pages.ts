// Reads the table `aof` from the main file and from the WAL, each by itself. SQLite shows only the two laid over each
// other. The layouts are those of https://sqlite.org/fileformat.html.
// Closing the main file drops this process's locks on it, until the owner next takes them anew.
import { closeSync, openSync, readSync } from "node:fs";

const FILE_HEAD_BYTES = 100;
export const WAL_HEAD_BYTES = 32;
const FRAME_HEAD_BYTES = 24;
const TABLE_LEAF = 0x0d;
const FIRST_CELL_POINTER_AT = 8;
/** A row starts with its length, its row ID, the length of its header, and a type for each column. Here each is a byte. */
const ROW = { headerLengthAt: 2, idTypeAt: 3, formerIdTypeAt: 4, valuesAt: 5, headerLength: 3, nullType: 0 };
const ID_LENGTH = 16;
/** A row of SQLite's schema is its type, two names, the table's first page, and its SQL. */
const AOF_TABLE = /tableaofaof(.{1,4}?)CREATE TABLE aof/s;

/** NULL is read as the empty string. */
export interface AofRow {
  readonly id: string;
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

/** Undefined if the page is not as it was written, as after a power failure. */
function decodeRow(page: Buffer): AofRow | undefined {
  if (page[0] !== TABLE_LEAF || page.length < FILE_HEAD_BYTES) return undefined;
  const row = page.subarray(page.readUInt16BE(FIRST_CELL_POINTER_AT));
  if (row[ROW.headerLengthAt] !== ROW.headerLength) return undefined;
  const textAt = (typeAt: number, at: number) =>
    row[typeAt] === ROW.nullType ? "" : row.toString("latin1", at, at + ID_LENGTH);
  const id = textAt(ROW.idTypeAt, ROW.valuesAt);
  return { id, formerId: textAt(ROW.formerIdTypeAt, ROW.valuesAt + id.length) };
}

export interface MainPages {
  readonly pageBytes: number;
  /** Where the table is. There is none in format 1. */
  readonly aofPage?: number;
  readonly row?: AofRow;
}

/** Undefined if it is not SQLite's. */
export const readMainFile = (path: string): MainPages | undefined =>
  withFile(path, (read) => {
    const head = read(0, FILE_HEAD_BYTES);
    if (head.length < FILE_HEAD_BYTES || !head.toString("latin1").startsWith("SQLite format 3")) return undefined;
    const pageBytes = head.readUInt16BE(16);
    const root = AOF_TABLE.exec(read(0, pageBytes).toString("latin1"))?.[1];
    if (root === undefined) return { pageBytes };
    const aofPage = Buffer.from(root, "latin1").readUIntBE(0, root.length);
    return { pageBytes, aofPage, row: decodeRow(read((aofPage - 1) * pageBytes, pageBytes)) };
  });

export interface WalPages {
  readonly pageBytes: number;
  /** Each version of the row that it holds. */
  readonly rows: (AofRow | undefined)[];
}

/** Undefined if it holds no commit. */
export const readWal = (path: string, aofPage: number | undefined): WalPages | undefined =>
  withFile(path, (read) => {
    const head = read(0, WAL_HEAD_BYTES);
    const [pageBytes, salts] = [head.readUInt32BE(8), head.subarray(16, 24)];
    const rows: WalPages["rows"] = [];
    let hasCommit = false;
    for (let at = WAL_HEAD_BYTES; pageBytes > 0; at += FRAME_HEAD_BYTES + pageBytes) {
      const frame = read(at, FRAME_HEAD_BYTES);
      // Frames with other salts are left from before the WAL was last begun anew.
      if (!frame.subarray(8, 16).equals(salts)) break;
      hasCommit ||= frame.readUInt32BE(4) > 0;
      if (frame.readUInt32BE(0) === aofPage) rows.push(decodeRow(read(at + FRAME_HEAD_BYTES, pageBytes)));
    }
    return hasCommit ? { pageBytes, rows } : undefined;
  });
