import { createWriteStream } from "node:fs";
import { mkdir, open, readdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { RdbEnvelope, REDIS_VERSION, type Snapshot } from "@onelane/engine/border";
import { renameFile, type StoreMark } from "@onelane/persist/internal";

const DRAFT_SUFFIX = ".onelane-draft-";

/** The auxiliary field that holds a dump's `Provenance`, as JSON. */
export const PROVENANCE_FIELD = "onelane-provenance";

/** What a dump says of where its data came from, so that a start can tell how it stands to the store and to an AOF. */
export interface Provenance {
  /** The state of the store that the data is, or has grown from. */
  readonly store: { readonly id: string; readonly epoch: number; readonly end: number } | undefined;
  /** Whether the store held all of it. */
  readonly isStored: boolean;
  /** Whether the log was off, so that the store never got what it lacked, however much it has grown since. */
  readonly isLogOff?: boolean;
  /** Fingerprints of Redis's files that hold nothing newer. */
  readonly supersedes: readonly string[];
}

export const stateOf = (mark: StoreMark | undefined): Provenance["store"] =>
  mark?.lineage && { id: mark.lineage.id, epoch: mark.lineage.epoch, end: mark.end };

/**
 * Writes a snapshot as an RDB file. The name passes to it only once it is whole and synced, and
 * `beforeReplacing` has run.
 */
export async function writeDump(
  path: string,
  walk: Pick<Snapshot, "next" | "version">,
  provenance: Provenance,
  beforeReplacing?: () => Promise<void>,
): Promise<void> {
  const envelope = new RdbEnvelope(walk.version, {
    "redis-ver": REDIS_VERSION,
    ctime: String(Math.floor(Date.now() / 1000)),
    [PROVENANCE_FIELD]: JSON.stringify(provenance),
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
    await beforeReplacing?.();
    await renameFile(draft, path);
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
