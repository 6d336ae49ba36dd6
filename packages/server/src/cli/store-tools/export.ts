import { once } from "node:events";
import { createWriteStream, existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { type EngineCore, GrowingWriter, PORTABLE_VERSION } from "@onelane/engine/border";
import type { RestorePoint } from "@onelane/persist";
import { DurableLog, linkLocally, OWNER_ONLY, openerAt, withoutSecrets } from "@onelane/persist/internal";
import { OperatorError } from "../../operator-error.js";
import { stateOf, writeDump } from "../../persistence/dump/dump-file.js";
import { createOfflineEngine } from "./offline-engine.js";
import { type Options, pointOf, Selection } from "./options.js";
import { print } from "./output.js";

const PIECE_BYTES = 64 * 1024;

const keys = (count: number) => `${count} ${count === 1 ? "key" : "keys"}`;

async function load(source: string, point: RestorePoint) {
  const engine = createOfflineEngine();
  const log = new DurableLog(engine, {
    connect: (events) => linkLocally(events, { openStore: openerAt(source, point) }),
    report: (level, text) => engine.log(level, text),
  });
  const store = await log.open(true);
  if (store === undefined) throw new OperatorError(`There is no store at ${withoutSecrets(source)}`);
  engine.beginLoading();
  await log.recover(store, false).finally(() => store.link.close());
  return { engine, facts: store.facts };
}

async function exportRdb(source: string, path: string, point: RestorePoint): Promise<void> {
  const { engine, facts } = await load(source, point);
  const provenance = { store: stateOf(facts), isStored: true, supersedes: [] };
  await engine.snapshots.run((start) => writeDump(path, start(PORTABLE_VERSION), provenance));
  console.log(`Wrote ${path}`);
}

function* toResp(commands: Iterable<readonly string[]>): Generator<Uint8Array> {
  const writer = new GrowingWriter();
  for (const [name, ...args] of commands) {
    writer.writeCommand(name, args);
    if (writer.size >= PIECE_BYTES) yield writer.take();
  }
  yield writer.take();
}

/** Standard output may be the commands, so what was done is said on standard error. */
async function exportKeys(engine: EngineCore, path: string | undefined, selection: Selection, keepsExpiry: boolean) {
  const counts = { exported: 0, expired: 0 };
  const commands = engine.restoreCommands({
    keepsExpiry,
    isWanted(db, key, expiryMs) {
      if (!selection.hasDb(db) || !selection.hasKey(key)) return false;
      // RESTORE would not bring such a key back, and would delete a newer one of the same name.
      const hasExpired = keepsExpiry && expiryMs <= Date.now();
      counts[hasExpired ? "expired" : "exported"]++;
      return !hasExpired;
    },
  });
  await (path === undefined ? print(toResp(commands)) : save(toResp(commands), path, () => counts.exported > 0));
  const rest =
    counts.expired > 0 ? `. Left out ${keys(counts.expired)} whose time has passed, which --no-expiry gives too` : "";
  if (counts.exported === 0)
    throw new OperatorError(`No key was exported${rest || ", since none matches at that moment"}`);
  console.error(`Exported ${keys(counts.exported)}${rest}`);
}

/** Leaves no file if it fails, or if the file turns out to be of no use. */
async function save(pieces: Iterable<Uint8Array>, path: string, isOfUse: () => boolean): Promise<void> {
  const file = createWriteStream(path, { flags: "wx", mode: OWNER_ONLY });
  await once(file, "open");
  let isKept = false;
  try {
    await pipeline(pieces, file);
    isKept = isOfUse();
  } finally {
    if (!isKept) await rm(path, { force: true });
  }
}

export async function exportData(operands: string[], options: Options): Promise<void> {
  const [source, path] = [operands[0], operands.at(1)];
  const [point, selection] = [pointOf(options), new Selection(options)];
  if (path !== undefined && existsSync(path)) throw new OperatorError(`${path} exists already. Name a new file`);
  if (selection.globs === undefined) {
    if (path !== undefined && selection.db === undefined && !options["no-expiry"])
      return exportRdb(source, path, point);
    throw new OperatorError("Give either --key, as in --key '*', or else only the name of an RDB file and a moment");
  }
  if (path === undefined ? process.stdout.isTTY : /\.rdb$/i.test(path)) {
    throw new OperatorError(
      "--key gives binary commands. Pipe them to redis-cli --pipe, or name a file such as keys.resp",
    );
  }
  const { engine } = await load(source, point);
  await exportKeys(engine, path, selection, !options["no-expiry"]);
}
