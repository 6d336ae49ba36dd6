import { createWriteStream } from "node:fs";
import { mkdir, open, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { PORTABLE_VERSION, RdbEnvelope, REDIS_VERSION, readAuxFields, type Snapshot } from "@onelane/engine/internal";

const HEAD_BYTES = 4096;
const DRAFT_SUFFIX = ".onelane-draft-";

/** What a dump says of its own age, so that a start can tell whether it or the store is the newer. */
export interface Lineage {
  /** The data is as it was at this time. */
  readonly timeMs: number;
  /** It holds all of a store that was last changed at this time. 0 if it owes nothing to any. */
  readonly storeTimeMs: number;
}

/** Writes a snapshot as an RDB file that Redis 7.0 can load. The name passes to it only once it is whole and synced. */
export async function writeDump(path: string, walk: Pick<Snapshot, "next">, lineage: Lineage): Promise<void> {
  const envelope = new RdbEnvelope(PORTABLE_VERSION, {
    "redis-ver": REDIS_VERSION,
    ctime: String(Math.floor(lineage.timeMs / 1000)),
    "onelane-time": String(lineage.timeMs),
    "onelane-store-time": String(lineage.storeTimeMs),
  });
  async function* pieces(): AsyncGenerator<Uint8Array> {
    yield envelope.header;
    for (let chunk = walk.next(); chunk !== undefined; chunk = walk.next()) {
      envelope.add(chunk);
      yield chunk;
      await setImmediate();
    }
    yield envelope.trailer();
  }

  const dir = dirname(path);
  const draft = `${path}${DRAFT_SUFFIX}${crypto.randomUUID()}`;
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await removeDrafts(path);
  try {
    await pipeline(pieces, createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true }));
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  if (process.platform === "win32") return;
  const folder = await open(dir);
  await folder.sync().finally(() => folder.close());
}

/** A crash can leave one behind, as large as the data. */
async function removeDrafts(path: string): Promise<void> {
  const dir = dirname(path);
  for (const name of await readdir(dir)) {
    if (name.startsWith(basename(path) + DRAFT_SUFFIX)) await rm(join(dir, name), { force: true });
  }
}

/** Redis notes only the second in which it began, so its dumps also get an earliest time. */
export async function readLineage(path: string): Promise<Lineage & { readonly earliestMs: number }> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES));
    const aux = readAuxFields(buffer.subarray(0, bytesRead));
    const timeMs = Number(aux.get("onelane-time"));
    if (timeMs >= 0) return { timeMs, earliestMs: timeMs, storeTimeMs: Number(aux.get("onelane-store-time")) };
    const modifiedMs = Math.floor((await file.stat()).mtimeMs);
    const earliestMs = Math.min(modifiedMs, 1000 * Number(aux.get("ctime")) || modifiedMs);
    return { timeMs: Math.min(modifiedMs, earliestMs + 999), earliestMs, storeTimeMs: 0 };
  } finally {
    await file.close();
  }
}
