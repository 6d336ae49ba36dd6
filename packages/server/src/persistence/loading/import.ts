import { createReadStream, statSync } from "node:fs";
import { type Lane, RdbLoader, Replayer } from "@onelane/engine/internal";
import { messageOf } from "@onelane/persist/internal";
import type { ServiceContext } from "../../engine/service.js";
import { OperatorError } from "../../operator-error.js";
import { log } from "../words.js";
import { AofReader } from "./aof-reader.js";
import { HeapRoom, OutOfRoom } from "./heap-room.js";
import type { LoadProgress } from "./progress.js";
import type { RedisFiles } from "./redis-files.js";

const PIECE_BYTES = 256 * 1024;
const RDB_MAGIC = "REDIS";

/** Loads Redis's files into the lane, and only reads them. */
export async function importRedisFiles(context: ServiceContext, files: RedisFiles, progress: LoadProgress) {
  const sizes = files.paths.map((path) => statSync(path).size);
  progress.totalBytes = sizes.reduce((sum, size) => sum + size, 0);
  const last = sizes.findLastIndex((size) => size > 0);
  for (const [index, path] of files.paths.entries()) {
    try {
      if (files.format === "rdb") await loadRdb(context, path, progress);
      else if (await loadAof(context, path, progress)) acceptCut(context, path, index === last);
    } catch (error) {
      if (error instanceof OutOfRoom) throw error;
      const wayOut = `Check it with redis-check-${files.format}, or move ${files.name} away to start without it`;
      throw new OperatorError(`${path} cannot be loaded, and was left as it is. ${messageOf(error)}. ${wayOut}`);
    }
  }
}

async function* readPieces(lane: Lane, path: string, progress: LoadProgress): AsyncGenerator<Buffer> {
  const room = new HeapRoom(lane);
  for await (const piece of createReadStream(path, { highWaterMark: PIECE_BYTES })) {
    progress.advanceTo(progress.loadedBytes + piece.length);
    room.check();
    yield piece;
  }
}

async function loadRdb({ lane }: ServiceContext, path: string, progress: LoadProgress): Promise<void> {
  const loader = new RdbLoader(lane);
  for await (const piece of readPieces(lane, path, progress)) loader.feed(piece);
  loader.finish();
}

/** An AOF may start with an RDB. True if it ends inside a command or transaction, which then has no effect. */
async function loadAof({ lane }: ServiceContext, path: string, progress: LoadProgress): Promise<boolean> {
  const replayer = new Replayer(lane);
  const reader = new AofReader((command) => replayer.apply(command));
  let preamble: RdbLoader | undefined;
  let offset = 0;
  for await (const piece of readPieces(lane, path, progress)) {
    if (offset === 0 && piece.toString("latin1", 0, RDB_MAGIC.length) === RDB_MAGIC) preamble = new RdbLoader(lane);
    const commandsAt = preamble === undefined ? offset : preamble.feed(piece)?.bytes;
    if (commandsAt !== undefined) {
      preamble = undefined;
      try {
        reader.feed(piece.subarray(commandsAt - offset));
      } catch (error) {
        throw new Error(`Between bytes ${commandsAt} and ${offset + piece.length}: ${messageOf(error)}`);
      }
    }
    offset += piece.length;
  }
  preamble?.finish();
  return reader.isCutShort;
}

/** A crash of Redis can cut its newest file short. */
function acceptCut(context: ServiceContext, path: string, isNewest: boolean): void {
  const fault = "ends inside a command or transaction";
  if (!isNewest) throw new Error(`It ${fault}, and is not the last file`);
  if (!context.lane.settings.values["aof-load-truncated"])
    throw new Error(`It ${fault}, and aof-load-truncated is off`);
  log(context, "warning", `${path} ${fault}, which was left out`);
}
