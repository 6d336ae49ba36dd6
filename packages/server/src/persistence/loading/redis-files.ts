import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fromByteString, splitWords } from "@onelane/engine/internal";
import { OperatorError } from "../../operator-error.js";
import { type Lineage, readLineage } from "../dump/dump-file.js";
import type { RedisPlaces } from "../places.js";

/** Data in one of Redis's formats. */
export interface RedisFiles extends Lineage {
  readonly format: "rdb" | "aof";
  /** The file or folder, as messages name it. */
  readonly name: string;
  /** In the order in which they are loaded. */
  readonly paths: readonly string[];
}

/** The newer of the RDB file and the AOF, if there is either. */
export async function findRedisFiles(places: RedisPlaces): Promise<RedisFiles | undefined> {
  const aof = findAof(places);
  if (!existsSync(places.dump)) return aof;
  const { earliestMs, ...lineage } = await readLineage(places.dump);
  // The AOF also has what was written while the dump was being made.
  if (aof !== undefined && aof.timeMs >= earliestMs) return aof;
  return { format: "rdb", name: places.dump, paths: [places.dump], ...lineage };
}

function findAof({ aofManifest, aof }: RedisPlaces): RedisFiles | undefined {
  const hasManifest = existsSync(aofManifest);
  if (!hasManifest && !existsSync(aof)) return undefined;
  const paths = hasManifest ? readManifest(aofManifest) : [aof];
  const timeMs = paths.reduce((latest, path) => Math.max(latest, Math.floor(statSync(path).mtimeMs)), 0);
  return { format: "aof", name: hasManifest ? dirname(aofManifest) : aof, paths, timeMs, storeTimeMs: 0 };
}

/** Each line is pairs of words, as in `file appendonly.aof.1.base.rdb seq 1 type b`. */
function readManifest(path: string): string[] {
  const files = { b: [] as string[], i: [] as string[], h: [] as string[] };
  for (const [index, line] of readFileSync(path, "latin1").split("\n").entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const words = splitWords(line.trim()) ?? [];
    const valueFor = (key: string) => words.find((_, at) => at % 2 === 1 && words[at - 1].toLowerCase() === key);
    const [name, type] = [valueFor("file"), valueFor("type")];
    if (name === undefined || /[\\/]/.test(name) || (type !== "b" && type !== "i" && type !== "h")) {
      throw new OperatorError(`Line ${index + 1} of ${path} does not name a file and its type`);
    }
    files[type].push(join(dirname(path), fromByteString(name)));
  }
  // Those of type "h" are history, which the base has replaced.
  const paths = [...files.b, ...files.i];
  if (paths.length === 0) throw new OperatorError(`${path} lists no file. Mend it, or move its folder away`);
  const missing = paths.find((file) => !existsSync(file));
  if (missing)
    throw new OperatorError(`${path} lists ${missing}, which is missing. Restore it, or move the folder away`);
  return paths;
}
