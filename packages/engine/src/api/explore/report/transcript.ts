import { inspect } from "node:util";
import { type Reply, ReplyError, Status } from "../../../base/protocol/reply.js";
import type { Request } from "../../../base/protocol/requests.js";
import { fromByteString } from "../../../base/text/bytes.js";
import { Excerpt, type KeyUse } from "../../../border/index.js";
import { showSite } from "./source-lines.js";

/** Words are cut to this length, so that a script's keys still show after its source. */
const WORD_BYTES_MAX = 48;
const TEXT_BYTES_MAX = 160;
const ALIGNED_WIDTH_MAX = 48;
/** A longer transcript is shown without its middle. */
const LINES_MAX = 200;

export interface Line {
  /** Absent where time passes. */
  readonly actor?: { readonly name: string; readonly label: string };
  readonly wire?: string;
  /** A command, or else the words for what happens. */
  readonly request: Request | string;
  readonly site?: NodeJS.CallSite | undefined;
  /** For a reply that arrives late, the line of its command. */
  readonly answers?: Line;
  /** For a crash, the command that the client was about to run. */
  readonly unrun?: Request | undefined;
  mishap?: "crash" | "loss";
  keys?: ReadonlyMap<string, KeyUse>;
  /** Absent until the request is answered. */
  reply?: Reply;
  /** That of the function in a `step`. */
  outcome?: PromiseSettledResult<unknown>;
  note?: string;
}

export const showWords = (words: readonly string[]) =>
  String(
    new Excerpt(TEXT_BYTES_MAX).words(
      words.map((word) => (word.length > WORD_BYTES_MAX ? `${word.slice(0, WORD_BYTES_MAX)}...` : word)),
    ),
  );

export const showValue = (value: unknown) =>
  inspect(value, { breakLength: Infinity, compact: true, depth: 2 }).split("\n")[0].slice(0, TEXT_BYTES_MAX);

export const nameOf = ({ request }: Line) =>
  typeof request === "string" ? "its command" : showWords([request.name.toUpperCase()]);

function showRequest({ request, answers }: Line): string {
  if (typeof request !== "string") return showWords([request.name.toUpperCase(), ...request.args]);
  return answers ? `${request} ${nameOf(answers)}` : request;
}

/** Shows a reply as redis-cli would, but on one line. */
function showReply(reply: Reply): string {
  if (reply instanceof Status) return fromByteString(reply.text.slice(0, TEXT_BYTES_MAX));
  if (reply instanceof ReplyError) return `(error) ${fromByteString(reply.message.slice(0, TEXT_BYTES_MAX))}`;
  return String(new Excerpt(TEXT_BYTES_MAX).reply(reply));
}

function showOutcome({ reply, outcome, note }: Line): string {
  const result =
    outcome && (outcome.status === "fulfilled" ? showValue(outcome.value) : `throws ${showValue(outcome.reason)}`);
  const shown = reply === undefined ? result : showReply(reply);
  return [shown && `-> ${shown}`, note && `(${note})`].filter(Boolean).join(" ");
}

/** A client's further connections are shown as "client 1b", "client 1c" and so on. */
function showActor({ actor, wire }: Line, lines: readonly Line[]): string {
  const wires = [...new Set(lines.flatMap((line) => (line.actor === actor && line.wire) || []))].sort();
  const nth = wires.indexOf(wire ?? "");
  return (actor?.label ?? "time") + (nth > 0 ? (10 + nth).toString(36) : "");
}

export function formatTranscript(lines: readonly Line[]): string {
  const omitted = lines.length - LINES_MAX;
  const kept = omitted > 0 ? lines.toSpliced(LINES_MAX / 2, omitted) : lines;
  const rows = kept.map((line) => [
    showActor(line, kept),
    showRequest(line),
    showOutcome(line),
    line.site ? showSite(line.site) : "",
  ]);
  const widths = [0, 1, 2].map((column) =>
    Math.max(0, ...rows.map((row) => row[column].length).filter((length) => length <= ALIGNED_WIDTH_MAX)),
  );
  const shown = rows.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd(),
  );
  if (omitted > 0) shown.splice(LINES_MAX / 2, 0, `  ... ${omitted} more lines`);
  return shown.join("\n") || "  (no command has run)";
}
