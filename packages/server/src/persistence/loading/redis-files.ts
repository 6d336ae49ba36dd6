import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fromByteString, readAuxFields, splitWords } from "@onelane/engine/border";
import { OperatorError } from "../../operator-error.js";
import { PROVENANCE_FIELD, type Provenance } from "../dump/dump-file.js";
import { fingerprintOf, readEnds } from "../dump/fingerprint.js";
import type { RedisPlaces } from "../places.js";

/** Data in one of Redis's formats. */
export interface RedisFiles {
  readonly format: "rdb" | "aof";
  /** The file or folder, as messages name it. */
  readonly name: string;
  /** In the order in which they are loaded. */
  readonly paths: readonly string[];
  readonly fingerprint: string;
  /** Only a dump that Onelane saved has one. */
  readonly provenance?: Provenance;
  /** When it was written, at the latest. It counts only beside what release 0.1.0 has stored. */
  readonly timeMs: number;
  /** In a dump of release 0.1.0: the last change of the store that it holds all of, or else 0. */
  readonly storeTimeMs?: number;
}

export async function findDump({ dump: path }: RedisPlaces): Promise<RedisFiles | undefined> {
  if (!existsSync(path)) return undefined;
  const aux = readAuxFields((await readEnds(path)).head);
  const found = { format: "rdb", name: path, paths: [path], fingerprint: await fingerprintOf([path]) } as const;
  const savedMs = Number(aux.get("onelane-time"));
  if (savedMs >= 0) return { ...found, timeMs: savedMs, storeTimeMs: Number(aux.get("onelane-store-time")) };
  const modifiedMs = Math.floor(statSync(path).mtimeMs);
  // Redis notes only the second in which a dump began.
  const timeMs = Math.min(modifiedMs, 1000 * Number(aux.get("ctime")) + 999 || modifiedMs);
  return { ...found, timeMs, provenance: readProvenance(path, aux.get(PROVENANCE_FIELD)) };
}

function readProvenance(path: string, text: string | undefined): Provenance | undefined {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    throw new OperatorError(
      `${path} is damaged near its start, and was left as it is. Move it away to start without it`,
      "damaged",
    );
  }
}

export async function findAof({ aofManifest, aof }: RedisPlaces): Promise<RedisFiles | undefined> {
  const hasManifest = existsSync(aofManifest);
  if (!hasManifest && !existsSync(aof)) return undefined;
  const paths = hasManifest ? readManifest(aofManifest) : [aof];
  const timeMs = paths.reduce((latest, path) => Math.max(latest, Math.floor(statSync(path).mtimeMs)), 0);
  const name = hasManifest ? dirname(aofManifest) : aof;
  return { format: "aof", name, paths, fingerprint: await fingerprintOf(paths), timeMs };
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
