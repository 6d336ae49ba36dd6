import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Engine } from "@onelane/engine";
import { CORE } from "@onelane/engine/border";
import { onTestFinished } from "vitest";
import { checkStore } from "../../src/index.js";

/** An engine that keeps one list, in which a lost, doubled or reordered write shows. */
export class Ledger extends Engine {
  #session = this.session();

  /** Several entries make one transaction. */
  add(...entries) {
    this.#session.transaction(entries.map((entry) => ["RPUSH", "l", Buffer.from(entry, "latin1")]));
  }

  get entries() {
    return this.#session.callBytes("LRANGE", "l", 0, -1).map((entry) => entry.toString("latin1"));
  }
}

/** Reads beside the store's owner, if it has one. */
export async function entriesIn(spec) {
  const ledger = new Ledger();
  const core = ledger[CORE];
  const staging = core.stage();
  core.beginLoading();
  await checkStore(spec, staging);
  core.replaceData(staging, "load");
  core.serve();
  return ledger.entries;
}

export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), "onelane-persist-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}
