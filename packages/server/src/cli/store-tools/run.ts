import { checkStore, copyStore, type StoreContents } from "@onelane/persist";
import { messageOf, showRanges, withoutSecrets } from "@onelane/persist/internal";
import { OperatorError } from "../../operator-error.js";
import { SUBCOMMANDS, type Subcommand } from "../subcommands.js";
import { exportData } from "./export.js";
import { printLog } from "./log.js";
import { type Options, pointOf, readArguments, showTime } from "./options.js";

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
  if (report.historyWarning !== undefined) console.error(report.historyWarning);
  if (report.ranges.length > 0) console.log(`It can be restored to any moment ${showRanges(report.ranges)}`);
}

async function restore([source, target]: string[], options: Options): Promise<void> {
  const contents = await copyStore(source, target, pointOf(options));
  console.log(`Wrote ${withoutSecrets(target)}: ${showContents(contents)}`);
}

async function backup(operands: string[]): Promise<void> {
  await restore(operands, {});
  console.log("A backup does not take the history from before the store's snapshot");
}

const TOOLS: Record<Subcommand, (operands: string[], options: Options) => Promise<void>> = {
  check,
  log: printLog,
  backup,
  restore,
  export: exportData,
};

export async function runSubcommand(name: Subcommand, args: string[]): Promise<void> {
  const { usage, operands, options, summary } = SUBCOMMANDS[name];
  try {
    const { values, positionals } = readArguments(args);
    if (values.help) return console.log(`Usage: onelane ${name} ${usage}\n\n${summary}`);
    const given = Object.keys(values);
    const hasOperands = positionals.length >= operands[0] && positionals.length <= operands[1];
    const hasOptions = given.every((option) => (options as readonly string[]).includes(option));
    if (!hasOperands || !hasOptions || (name === "restore" && given.length === 0)) {
      throw new OperatorError(`Usage: onelane ${name} ${usage}`);
    }
    await TOOLS[name](positionals, values);
  } catch (error) {
    throw new OperatorError(messageOf(error));
  }
}
