import { type EngineCore, quoteWord } from "@onelane/engine/border";
import { type LoggedCommand, readCommands } from "@onelane/persist";
import { createOfflineEngine } from "./offline-engine.js";
import { type Options, Selection, showTime, timeOption } from "./options.js";
import { print } from "./output.js";

/** Quoting can make a value four times as long, so a long one is done in pieces. */
const QUOTED_BYTES_MAX = 1024 * 1024;
const GATHERED_BYTES = 64 * 1024;
const GAP_NOTE = "# The log has a gap here: the data was replaced, or history is missing";

/** These change keys that they do not name. */
const KEYLESS_WRITES = new Set(["FLUSHALL", "FLUSHDB", "SWAPDB"]);

/** The databases that a command changes, or undefined for all of them. */
function databasesOf([name, ...args]: readonly string[], selected: number): number[] | undefined {
  if (name === "FLUSHALL") return undefined;
  if (name === "SWAPDB") return args.map(Number);
  if (name === "MOVE") return [selected, Number(args[1])];
  const dbAt = name === "COPY" ? args.findIndex((word, at) => at > 1 && word.toUpperCase() === "DB") : -1;
  return dbAt < 0 ? [selected] : [selected, Number(args[dbAt + 1])];
}

/** Text that every key which matches the glob contains. It looks no further than the first class or escape. */
const plainPartOf = (glob: string) =>
  glob
    .split(/[[\\]/)[0]
    .split(/[*?]/)
    .reduce((longest, part) => (part.length > longest.length ? part : longest));

function filterFor(selection: Selection): (command: readonly string[], db: number) => boolean {
  const commands: EngineCore["commands"] | undefined = selection.globs && createOfflineEngine().commands;
  return (command, db) => {
    if (selection.db !== undefined && databasesOf(command, db)?.includes(selection.db) === false) return false;
    if (commands === undefined || KEYLESS_WRITES.has(command[0])) return true;
    const args = command.slice(1);
    const keys = commands.find(command[0], args)?.findKeys(args) ?? [];
    return keys.some(({ position }) => selection.hasKey(command[position]));
  };
}

const startOf = ({ timeMs, position }: LoggedCommand) => `${showTime(timeMs)} ${position}`;

function* lineOf(command: LoggedCommand, db: number, isInUnit = false): Generator<string> {
  let line = `${startOf(command)} [${db}]${isInUnit ? "  " : ""}`;
  for (const arg of command.args) {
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

/** A unit of several commands is shown between its MULTI and EXEC, but only if one of those commands is shown. */
async function* logLines(commands: AsyncIterable<LoggedCommand>, selection: Selection): AsyncGenerator<string> {
  const isShown = filterFor(selection);
  let db = 0;
  let unit: { readonly multi: LoggedCommand; shownDb?: number } | undefined;
  for await (const command of commands) {
    const [name] = command.args;
    if (command.args.length === 0) {
      unit = undefined;
      yield `${startOf(command)} ${GAP_NOTE}\n`;
    } else if (name === "SELECT") {
      db = Number(command.args[1]);
    } else if (name === "MULTI") {
      unit = { multi: command };
    } else if (name === "EXEC") {
      if (unit?.shownDb !== undefined) yield* lineOf(command, unit.shownDb);
      unit = undefined;
    } else if (isShown(command.args, db)) {
      if (unit !== undefined && unit.shownDb === undefined) yield* lineOf(unit.multi, db);
      if (unit !== undefined) unit.shownDb = db;
      yield* lineOf(command, db, unit !== undefined);
    }
  }
}

/** A system call for each line would take a third of the time. */
async function* gathered(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let text = "";
  try {
    for await (const line of lines) {
      text += line;
      if (text.length < GATHERED_BYTES) continue;
      yield text;
      text = "";
    }
  } catch (error) {
    yield text;
    throw error;
  }
  yield text;
}

export function printLog([store]: string[], options: Options): Promise<void> {
  const [sinceMs, untilMs] = [timeOption(options, "since"), timeOption(options, "until")];
  const selection = new Selection(options);
  const containing = selection.globs && [...selection.globs.map(plainPartOf), ...KEYLESS_WRITES];
  const lines = logLines(
    readCommands(store, { sinceMs, untilMs, follow: options.follow, containing, marksGaps: true }),
    selection,
  );
  return print(options.follow ? lines : gathered(lines));
}
