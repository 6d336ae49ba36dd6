import { existsSync } from "node:fs";
import type { EngineCore } from "@onelane/engine/border";
import { type DurableLog, messageOf } from "@onelane/persist/internal";
import { NO_LOG_ADVICE, OperatorError } from "../../operator-error.js";
import type { Dumper } from "../dump/dumper.js";
import type { Places } from "../places.js";
import { choose } from "./choice.js";
import { importRedisFiles } from "./import.js";
import type { LoadProgress } from "./progress.js";
import { findAof, findDump } from "./redis-files.js";

export interface LoadParts {
  readonly engine: EngineCore;
  readonly log: DurableLog;
  readonly dumper: Dumper;
  readonly places: Places;
}

/**
 * Whoever starts Redis with `--save ""` expects it to need no folder. Here the log is on unless it is turned off, so a
 * folder that is taken or read-only comes as a surprise, and the message says how to do without.
 */
async function openStore({ engine, log }: LoadParts, logs: boolean) {
  try {
    return await log.open(!logs);
  } catch (error) {
    const { code } = error as { code?: string };
    const isDefaultStore = engine.settings.values.store === "";
    if (!logs || !isDefaultStore || (code !== "in-use" && code !== "unavailable")) throw error;
    throw new OperatorError(messageOf(error) + NO_LOG_ADVICE, code);
  }
}

/** Gives a loading engine its data, from the store or from Redis's files. If `logs`, the store then holds that data. */
export async function loadData(parts: LoadParts, logs: boolean, progress: LoadProgress) {
  const { engine, log, dumper, places } = parts;
  const { store: spec, storeFile, redis } = places;
  const mayExist = spec !== undefined && (storeFile === undefined || existsSync(storeFile));
  const store = logs || mayExist ? await openStore(parts, logs) : undefined;
  try {
    const [dump, aof] = redis ? [await findDump(redis), await findAof(redis)] : [];
    const { files, continuesStore, passedOver } = choose(store?.facts, dump, aof, logs);
    const present = [store?.facts.lineage && store.facts, dump, aof].filter((source) => source !== undefined);
    const source = files ?? present[0];
    const others = present.filter((other) => other !== source).map(({ name }) => name);
    if (source)
      engine.log("notice", `Loading ${source.name}${others.length > 0 ? `, and not ${others.join(" or ")}` : ""}`);

    if (files?.format === "aof" && dump !== undefined && logs) {
      const wayOut = `If ${dump.name} is the newer, stop the server, move the AOF and the store away, and start again`;
      engine.log("warning", `The AOF is loaded because appendonly is yes, which is the default here. ${wayOut}`);
    }
    if (files !== undefined && store?.facts.lineage && !continuesStore) {
      const danger = "BGREWRITEAOF or turning appendonly on would replace it";
      engine.log("warning", `The store ${store.facts.name} may hold writes that ${files.name} lacks. ${danger}`);
    }

    if (files !== undefined) engine.replaceData(await importRedisFiles(engine, files, progress), "load");
    else if (store !== undefined)
      await log.recover(store, logs, (done) => progress.advanceTo(done.loadedBytes, done.totalBytes));
    const fingerprints = [dump, aof].flatMap((found) => found?.fingerprint ?? []);
    dumper.noteLoaded({ fingerprints, passedOver: passedOver?.fingerprint });
    if (source) engine.log("notice", `Loaded ${engine.keyCount} keys in ${progress.elapsedMs} ms`);

    if (files !== undefined && store !== undefined) {
      if (logs) await log.overwrite(store);
      else if (continuesStore) log.continueFrom(store.facts);
    }
  } finally {
    if (log.session === undefined) await store?.link.close();
  }
}
