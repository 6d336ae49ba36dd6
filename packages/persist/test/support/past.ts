import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { CORE } from "@onelane/engine/border";
import { copyStore, memoryStore } from "../../src/index.js";
import { entriesIn } from "./ledger.js";

export async function entriesAt(dir, point) {
  const copy = memoryStore();
  await copyStore(dir, copy, point);
  return entriesIn(copy);
}

export const historyOf = (dir) => join(dir, "onelane.db-history");

/** The paths of the history's files, oldest first. */
export function historyFiles(dir) {
  if (!statSync(historyOf(dir), { throwIfNoEntry: false })) return [];
  const timeOf = (name) => Number(name.split("-")[1]);
  return readdirSync(historyOf(dir))
    .sort((a, b) => timeOf(a) - timeOf(b))
    .map((name) => join(historyOf(dir), name));
}

export const historyBytes = (dir) =>
  historyFiles(dir).reduce((sum, path) => sum + Math.ceil(statSync(path).size / 4096) * 4096, 0);

/** Replaces a ledger's data, as a replica's full sync does. One that has been promoted holds its writers until that is stored. */
export function syncTo(ledger, entry, { isPromoted = false } = {}) {
  ledger[CORE].settings.set("replicaof", isPromoted ? undefined : { host: "127.0.0.1", port: 1 });
  const staging = ledger[CORE].stage();
  staging.replay(["RPUSH", "l", entry]);
  ledger[CORE].replaceData(staging, "sync");
}
