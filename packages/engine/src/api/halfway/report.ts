// What has failed halfway, for people to read.

import { fromByteString } from "../../base/text/bytes.js";
import { Excerpt } from "../../border/index.js";
import {
  countOfWrites,
  type FailEntry,
  type Findings,
  type ListedCommand,
  printable,
  REMEMBERED_MAX,
} from "../../border/testing/halfway.js";

const COMMAND_BYTES_MAX = 200;

function commandLines(commands: readonly ListedCommand[], count: number): string[] {
  const lines: string[] = [];
  let next = 1;
  const skipTo = (position: number) => position > next && lines.push(`(${position - next} not shown)`);
  for (const [position, words, error] of commands) {
    skipTo(position);
    const failure = error === null ? "" : `  <- ${printable(error)}`;
    lines.push(`${position}. ${new Excerpt(COMMAND_BYTES_MAX).words(words)}${failure}`);
    next = position + 1;
  }
  skipTo(count + 1);
  return lines;
}

function describeEntry(entry: FailEntry): string {
  const { kind, script = "", line, source } = entry;
  const what = kind === "transaction" ? "A transaction" : `The ${kind} ${printable(script)}`;
  const name = entry["client-name"] === "" ? "" : ` (${printable(entry["client-name"])})`;
  const kept = `kept ${countOfWrites(entry.writes)}`;
  const heading = `${what} of client ${entry["client-id"]}${name} in database ${entry.db} ${kept}: ${printable(entry.error)}`;
  const lines =
    "calls" in entry
      ? commandLines(entry.calls, entry["call-count"])
      : commandLines(entry.commands, entry["command-count"]);
  if (line) {
    const place = kind === "transaction" ? `line ${line} of ${printable(script)}` : `line ${line}`;
    lines.push(`${place}: ${fromByteString(source ?? "")}`);
  }
  return [heading, ...lines].join("\n  ");
}

export function describeFindings({ entries, count, mayBeMore }: Findings): string {
  const what = count === 1 ? "transaction or script" : "transactions or scripts";
  const parts = [`${mayBeMore ? "At least " : ""}${count} ${what} failed halfway.`];
  parts.push(...entries.slice(0, REMEMBERED_MAX).map(describeEntry));
  if (count > entries.length) {
    parts.push(`FAILLOG no longer has ${count - entries.length} of them. CONFIG RESETSTAT clears their count.`);
  }
  parts.push("To roll such work back, turn on atomic mode.");
  return parts.join("\n\n");
}
