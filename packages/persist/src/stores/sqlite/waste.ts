// Giving back the room of what a store no longer needs: drafts, earlier snapshots, and the log before its snapshot.
import { type Database, readPragma } from "./driver.js";
import { freePageBytes } from "./files.js";

/** Each commit is a sync, so a draft is written, and old data dropped, in steps this large. Appends wait for one step. */
export const STEP_BYTES = 2 * 2 ** 20;
const STEP_SNAPSHOT_RECORDS = 32;

const OLD_RECORDS = ["<", ">"].map(
  (side) => `snapshot_records WHERE generation ${side} (SELECT generation FROM snapshot)`,
);
const LOG_START = "(SELECT position FROM snapshot)";

export const HAS_WASTE = `SELECT ${[...OLD_RECORDS, `log WHERE position < ${LOG_START}`]
  .map((rows) => `EXISTS (SELECT 1 FROM ${rows})`)
  .join(" OR ")}`;

/** One transaction's worth of work. It is repeated until it returns false. */
type Step = (db: Database) => boolean;

const deleting =
  (rows: string): Step =>
  (db) =>
    db.prepare(`DELETE FROM ${rows}`).run().changes > 0;

const shrinkingTo =
  (spareBytes: number): Step =>
  (db) => {
    if (freePageBytes(db) <= spareBytes) return false;
    db.exec(`PRAGMA incremental_vacuum(${STEP_BYTES / readPragma(db, "page_size")})`);
    return true;
  };

/** Drops all waste, and then shrinks the file until it has at most `spareBytes` free. */
export const stepsToDropWaste = (spareBytes: number): Step[] => [
  deleting(`log WHERE position < min(${LOG_START}, (SELECT min(position) FROM log) + ${STEP_BYTES})`),
  ...OLD_RECORDS.map((rows) => deleting(`${rows} LIMIT ${STEP_SNAPSHOT_RECORDS}`)),
  shrinkingTo(spareBytes),
];
