import { err, SYNTAX } from "../base/protocol/errors.js";
import type { Reply } from "../base/protocol/reply.js";
import { matchesGlob } from "../base/text/glob.js";
import { UINT64_MAX } from "../base/text/integers.js";
import type { Database } from "../data/keyspace/database.js";
import { reserveWork } from "../lane/memory/costs.js";
import { integerArg, Options } from "./arguments.js";

const DEFAULT_COUNT = 10;
const CURSOR = /^[ \t-\r]*(?:\+?\d{1,40}|-0+)$/;

interface ScanOptions {
  readonly count: number;
  /** The TYPE option, in lower case. Only SCAN has it. */
  readonly type: string | undefined;
  /** Upstash's WITHTYPE, which only SCAN has. */
  readonly hasTypes: boolean;
  /** False after NOVALUES, which only HSCAN has. */
  readonly hasValues: boolean;
  matches(name: string): boolean;
}

/** As in a `Dict`, an entry must only ever move to a lower row. A compact collection is scanned in one step. */
interface Scannable {
  readonly size: number;
  readonly isCompact?: boolean;
}

export function cursorArg(text: string): number {
  if (!CURSOR.test(text) || BigInt(text) > UINT64_MAX) throw err("invalid cursor");
  return Math.abs(Number(text));
}

export function scanOptions(
  args: readonly string[],
  from: number,
  allowsType = false,
  allowsNoValues = false,
): ScanOptions {
  const options = new Options(args, from);
  let pattern: string | undefined;
  let type: string | undefined;
  let count = DEFAULT_COUNT;
  let hasTypes = false;
  let hasValues = true;
  while (options.remaining > 0) {
    if (options.accept("match")) pattern = options.next();
    else if (options.accept("count")) count = integerArg(options.next());
    else if (allowsType && options.accept("type")) type = options.keyword();
    else if (allowsType && options.accept("withtype")) hasTypes = true;
    else if (!options.accept("novalues")) throw SYNTAX;
    else if (allowsNoValues) hasValues = false;
    else throw err("NOVALUES option can only be used in HSCAN");
    if (count < 1) throw SYNTAX;
  }
  return { count, type, hasTypes, hasValues, matches: (name) => pattern === undefined || matchesGlob(pattern, name) };
}

/** Visits one step's rows and returns the next cursor, which is the number of rows that are still to come. */
export function scanRows(
  { size, isCompact }: Scannable,
  cursor: number,
  count: number,
  visit: (row: number) => void,
): string {
  const end = cursor === 0 || isCompact ? size : Math.min(cursor, size);
  const start = isCompact ? 0 : Math.max(end - count, 0);
  for (let row = start; row < end; row++) visit(row);
  return String(start);
}

/**
 * HSCAN, SSCAN and ZSCAN, whose `args` are `key cursor [options]`.
 * `entryAt` gives a row's name, followed by its value if it has one, or nothing for a row that is hidden.
 */
export function scanCollection<T extends Scannable>(
  db: Database,
  args: readonly string[],
  read: (db: Database, key: string) => T | undefined,
  entryAt: (collection: T, row: number) => string[],
  allowsNoValues = false,
): Reply {
  const cursor = cursorArg(args[1]);
  const collection = read(db, args[0]);
  if (collection === undefined) return ["0", []];
  const { count, hasValues, matches } = scanOptions(args, 2, false, allowsNoValues);
  reserveWork(db, Math.min(count, collection.size));
  const found: string[] = [];
  const next = scanRows(collection, cursor, count, (row) => {
    const entry = entryAt(collection, row);
    if (entry.length > 0 && matches(entry[0])) found.push(...(hasValues ? entry : [entry[0]]));
  });
  return [next, found];
}
