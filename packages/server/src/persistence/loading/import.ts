import { createReadStream, statSync } from "node:fs";
import type { EngineCore, ReplyError, Staging } from "@onelane/engine/border";
import { Cancelled, messageOf } from "@onelane/persist/internal";
import { OperatorError } from "../../operator-error.js";
import { applyRediSearchWrite, isRediSearchWrite } from "../../redisearch-writes.js";
import { AofReader } from "./aof-reader.js";
import type { LoadProgress } from "./progress.js";
import type { RedisFiles } from "./redis-files.js";

const PIECE_BYTES = 256 * 1024;
const RDB_START = /^(REDIS|VALKEY)/;
const WARNINGS_MAX = 10;

/** That is no fault of the file, and has a way out of its own. */
const isTooLarge = (error: unknown) => (error as { code?: string }).code === "too-large";

/** Loads Redis's files, and only reads them. */
export async function importRedisFiles(
  engine: EngineCore,
  files: RedisFiles,
  progress: LoadProgress,
): Promise<Staging> {
  const staging = engine.stage();
  const sizes = files.paths.map((path) => statSync(path).size);
  progress.totalBytes = sizes.reduce((sum, size) => sum + size, 0);
  const last = sizes.findLastIndex((size) => size > 0);
  for (const [index, path] of files.paths.entries()) {
    try {
      if (files.format === "rdb") await loadRdb(staging, path, progress);
      else if (await loadAof(engine, staging, path, progress)) acceptCut(engine, path, index === last);
    } catch (error) {
      if (error instanceof Cancelled || isTooLarge(error)) throw error;
      const wayOut = `Check it with redis-check-${files.format}, or move ${files.name} away to start without it`;
      throw new OperatorError(
        `${path} cannot be loaded, and was left as it is. ${messageOf(error)}. ${wayOut}`,
        "damaged",
      );
    }
  }
  return staging;
}

async function* readPieces(path: string, progress: LoadProgress): AsyncGenerator<Buffer> {
  for await (const piece of createReadStream(path, { highWaterMark: PIECE_BYTES })) {
    progress.advanceTo(progress.loadedBytes + piece.length);
    yield piece;
  }
}

async function loadRdb(staging: Staging, path: string, progress: LoadProgress): Promise<void> {
  const loader = staging.loadRdb();
  for await (const piece of readPieces(path, progress)) loader.feed(piece);
  loader.finish();
}

/** The staging area, for an AOF that may have been written with RediSearch loaded. */
function takingRediSearch(engine: EngineCore, staging: Staging): Pick<Staging, "replay" | "makeRoom"> {
  function run(name: string, args: string[]): ReplyError | undefined {
    let failure: ReplyError | undefined;
    staging.replay([name, ...args], (_, error) => (failure = error));
    return failure;
  }
  return {
    makeRoom: (bytes) => staging.makeRoom(bytes),
    replay(command, onFailure) {
      const [name, args] = [command[0].toUpperCase(), command.slice(1)];
      if (!isRediSearchWrite(name, args)) return staging.replay(command, onFailure);
      const warning = applyRediSearchWrite(name, args, run);
      if (warning !== undefined) engine.log("warning", warning);
    },
  };
}

/** An AOF may start with an RDB. True if it ends inside a command or transaction, which then has no effect. */
async function loadAof(engine: EngineCore, staging: Staging, path: string, progress: LoadProgress): Promise<boolean> {
  let skipped = 0;
  const skip = (name: string, { message }: ReplyError) => {
    if (++skipped <= WARNINGS_MAX)
      engine.log("warning", `Skipped a failing ${name.toUpperCase()} in ${path}: ${message}`);
  };
  const reader = new AofReader(takingRediSearch(engine, staging), skip);
  let preamble: ReturnType<Staging["loadRdb"]> | undefined;
  let offset = 0;
  for await (const piece of readPieces(path, progress)) {
    if (offset === 0 && RDB_START.test(piece.toString("latin1", 0, 6))) preamble = staging.loadRdb();
    const commandsAt = preamble === undefined ? offset : preamble.feed(piece)?.bytes;
    if (commandsAt !== undefined) {
      preamble = undefined;
      try {
        reader.feed(piece.subarray(commandsAt - offset));
      } catch (error) {
        if (isTooLarge(error)) throw error;
        throw new Error(`Between bytes ${commandsAt} and ${offset + piece.length}: ${messageOf(error)}`);
      }
    }
    offset += piece.length;
  }
  preamble?.finish();
  if (skipped > WARNINGS_MAX) engine.log("warning", `Skipped ${skipped} failing commands of ${path} in all`);
  return reader.finish();
}

/** A crash of Redis can cut its newest file short. */
function acceptCut(engine: EngineCore, path: string, isNewest: boolean): void {
  const fault = "ends inside a command or transaction";
  if (!isNewest) throw new Error(`It ${fault}, and is not the last file`);
  if (!engine.settings.values["aof-load-truncated"]) throw new Error(`It ${fault}, and aof-load-truncated is off`);
  engine.log("warning", `${path} ${fault}, which was left out`);
}
