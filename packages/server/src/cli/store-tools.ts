import { existsSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { parseArgs } from "node:util";
import { EngineCore, fromByteString, newSettings, PORTABLE_VERSION, quoteWord } from "@onelane/engine/border";
import { checkStore, copyStore, type RestorePoint, readCommands, type StoreContents } from "@onelane/persist";
import { DurableLog, linkLocally, messageOf, openSpec, withoutSecrets } from "@onelane/persist/internal";
import { OperatorError } from "../operator-error.js";
import { stateOf, writeDump } from "../persistence/dump/dump-file.js";
import { serverProbe } from "../serving/memory-probe.js";
import { ServerClock } from "../serving/server-clock.js";
import { SUBCOMMANDS, type Subcommand } from "./subcommands.js";

const DATABASES_MAX = 4096;
/** Quoting can make a value four times as long, so a long one is done in pieces. */
const QUOTED_BYTES_MAX = 1024 * 1024;
const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/i;

const showTime = (timeMs: number) => new Date(timeMs).toISOString();

function showContents({ snapshot, end }: StoreContents): string {
  const base =
    snapshot.timeMs === 0 ? "no snapshot" : `a snapshot of ${snapshot.bytes} bytes from ${showTime(snapshot.timeMs)}`;
  return `${base}, and the log from position ${snapshot.position} to ${end}`;
}

async function check([store]: string[]): Promise<void> {
  const report = await checkStore(store);
  if (report.warning !== undefined)
    throw new OperatorError(`${report.warning}. A start would load ${showContents(report)}`);
  console.log(`${report.name} is sound: ${showContents(report)}, with ${report.commands} commands`);
}

async function* logLines(store: string): AsyncGenerator<string> {
  for await (const { timeMs, position, args } of readCommands(store)) {
    let line = `${showTime(timeMs)} ${position}`;
    for (const arg of args) {
      line += ' "';
      for (let at = 0; at < arg.length; at += QUOTED_BYTES_MAX) {
        line += quoteWord(arg.slice(at, at + QUOTED_BYTES_MAX)).slice(1, -1);
        if (line.length < QUOTED_BYTES_MAX) continue;
        yield line;
        line = "";
      }
      line += '"';
    }
    yield `${line}\n`;
  }
}

async function printLog([store]: string[]): Promise<void> {
  await pipeline(logLines(store), process.stdout, { end: false }).catch((error) => {
    if (error.code !== "EPIPE") throw error; // The reader, such as `head`, has had enough.
  });
}

async function copy([source, target]: string[], until?: RestorePoint): Promise<void> {
  const contents = await copyStore(source, target, until);
  console.log(`Wrote ${withoutSecrets(target)}: ${showContents(contents)}`);
}

function restorePoint({ time, position }: { time?: string; position?: string }): RestorePoint {
  if (position !== undefined && !/^\d{1,15}$/.test(position)) {
    throw new OperatorError(`--position takes a number that "onelane log" prints, not '${position}'`);
  }
  const timeMs = time === undefined ? undefined : Date.parse(ISO_TIME.test(time) ? time : "");
  if (Number.isNaN(timeMs)) {
    throw new OperatorError(`--time takes a time with its zone, such as 2030-01-31T14:05:00Z, not '${time}'`);
  }
  return { timeMs, position: position === undefined ? undefined : Number(position) };
}

function createOfflineEngine(): EngineCore {
  const settings = newSettings();
  settings.set("databases", DATABASES_MAX);
  const log = (_: string, message: string) => console.error(fromByteString(message));
  return new EngineCore(
    { clock: new ServerClock(), random: Math.random, log, memory: serverProbe(), isServer: false },
    settings,
  );
}

async function exportRdb([source, path]: string[]): Promise<void> {
  if (existsSync(path)) throw new OperatorError(`${path} exists already. Name a new file`);
  const engine = createOfflineEngine();
  const log = new DurableLog(engine, {
    connect: (events) => linkLocally(events, { openStore: (readOnly) => openSpec(source, { readOnly }) }),
    report: (level, text) => engine.log(level, text),
  });
  const store = await log.open(true);
  if (store === undefined) throw new OperatorError(`There is no store at ${withoutSecrets(source)}`);
  engine.beginLoading();
  await log.recover(store, false).finally(() => store.link.close());
  const provenance = { store: stateOf(store.facts), isStored: true, supersedes: [] };
  await engine.snapshots.run((start) => writeDump(path, start(PORTABLE_VERSION), provenance));
  console.log(`Wrote ${path}`);
}

export async function runSubcommand(name: Subcommand, args: string[]): Promise<void> {
  const { usage, operands, summary } = SUBCOMMANDS[name];
  try {
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      options: { time: { type: "string" }, position: { type: "string" }, help: { type: "boolean", short: "h" } },
    });
    if (values.help) return console.log(`Usage: onelane ${name} ${usage}\n\n${summary}`);
    const hasPoint = values.time !== undefined || values.position !== undefined;
    if (positionals.length !== operands || hasPoint !== (name === "restore")) {
      throw new OperatorError(`Usage: onelane ${name} ${usage}`);
    }
    if (name === "restore") await copy(positionals, restorePoint(values));
    else await { check, log: printLog, backup: copy, export: exportRdb }[name](positionals);
  } catch (error) {
    throw new OperatorError(messageOf(error));
  }
}
