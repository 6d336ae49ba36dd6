import { setImmediate } from "node:timers/promises";
import { type Lane, loadSnapshotChunk, Replayer, sharedWord } from "@onelane/engine/internal";
import { Loader, type RecoveryTarget } from "@onelane/persist/internal";
import type { ServiceContext } from "../../engine/service.js";
import { OperatorError } from "../../operator-error.js";
import type { OpenStore } from "../log/append-log.js";
import type { StoreFacts } from "../log/protocol.js";
import { log } from "../words.js";
import { HeapRoom } from "./heap-room.js";
import { importRedisFiles } from "./import.js";
import type { LoadProgress } from "./progress.js";
import type { RedisFiles } from "./redis-files.js";

/** The persister reads, verifies and unpacks this many pieces ahead, while the engine applies them. */
const READ_AHEAD = 4;

export function recoveryTarget(lane: Lane): RecoveryTarget {
  const replayer = new Replayer(lane);
  const room = new HeapRoom(lane);
  return {
    decode: sharedWord,
    replay(args) {
      room.checkFor(args);
      replayer.apply(args);
    },
    loadSnapshotChunk: (chunk) => loadSnapshotChunk(lane, chunk, room.check),
  };
}

const showTime = (timeMs: number) => new Date(timeMs).toISOString();

/** Whether Redis's files are to be loaded instead of the store. Throws if that would overwrite data that they lack. */
function areNewer(files: RedisFiles, store: StoreFacts | undefined, willLog: boolean): boolean {
  if (store === undefined || store.timeMs === 0) return true;
  if (files.timeMs <= store.timeMs) return false;
  if (files.storeTimeMs === store.timeMs || !willLog) return true;
  throw new OperatorError(
    `${files.name} (${showTime(files.timeMs)}) is newer than the store ${store.name} (${showTime(store.timeMs)}), ` +
      "and each may hold writes that the other lacks. Both were left as they are. Move away the one that you do not want",
  );
}

/** Loads the newest data into the lane. Returns the files if they were that, and not the store. */
export async function loadNewest(
  context: ServiceContext,
  { store, files, willLog }: { store: OpenStore | undefined; files: RedisFiles | undefined; willLog: boolean },
  progress: LoadProgress,
): Promise<RedisFiles | undefined> {
  const usedStore = store?.facts.timeMs ? store : undefined;
  const newerFiles = files !== undefined && areNewer(files, store?.facts, willLog) ? files : undefined;
  const [name, other] = newerFiles ? [newerFiles.name, usedStore?.facts.name] : [usedStore?.facts.name, files?.name];
  if (name === undefined) return undefined;
  log(context, "notice", `Loading ${name}${other === undefined ? "" : `, as ${other} is no newer`}`);
  if (newerFiles) await importRedisFiles(context, newerFiles, progress);
  else if (usedStore) await loadStore(context.lane, usedStore, progress);
  const keys = context.lane.keyspace.databases.reduce((sum, { table }) => sum + table.size, 0);
  log(context, "notice", `Loaded ${keys} keys in ${progress.elapsedMs} ms`);
  return newerFiles;
}

async function loadStore(lane: Lane, { link, facts }: OpenStore, progress: LoadProgress): Promise<void> {
  const loader = new Loader(facts.name, recoveryTarget(lane));
  const read = () => {
    const piece = link.call("read");
    piece.catch(() => {}); // A failure surfaces when its turn comes.
    return piece;
  };
  const ahead = Array.from({ length: READ_AHEAD }, read);
  for (let piece = await ahead.shift(); piece !== undefined; piece = await ahead.shift()) {
    ahead.push(read());
    progress.totalBytes = piece.totalBytes;
    progress.advanceTo(piece.loadedBytes);
    loader.load(piece);
    await setImmediate(); // Messages that keep coming would otherwise keep clients from their LOADING.
  }
  loader.finish();
}
