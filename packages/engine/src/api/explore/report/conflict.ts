// Puts the likeliest cause of a failure into a sentence. The patterns are tried from the most telling to the least.
import type { KeyUse } from "../../../border/index.js";
import { type Line, nameOf, showWords } from "./transcript.js";

/** Only the end of a long order is searched, since some patterns compare every use of a key with every other. */
const USES_MAX = 200;

interface Use extends KeyUse {
  readonly line: Line;
  /** Undefined for an expiry. */
  readonly who: string | undefined;
}

type Pattern = (key: string, uses: readonly Use[]) => string | undefined;

const isCommand = ({ request }: Line) => typeof request !== "string";
const writes = ({ hasChanged, isMeantToWrite }: Use) => hasChanged || isMeantToWrite;
const isScript = (line: Line) => /^(EVAL|FCALL)/.test(nameOf(line));
const commandOf = ({ command, line }: Use) => (isScript(line) ? "script" : command || nameOf(line));

const withArticle = (use: Use) => (isScript(use.line) ? "a script" : commandOf(use));

function usesByKey(lines: readonly Line[]): Map<string, Use[]> {
  const byKey = new Map<string, Use[]>();
  for (const line of lines) {
    for (const [key, use] of line.keys ?? []) {
      const uses = byKey.get(key) ?? [];
      uses.push({ ...use, line, who: isCommand(line) ? line.actor?.label : undefined });
      byKey.set(key, uses);
    }
  }
  return byKey;
}

/** The cases in which someone else has written a key between two of a client's uses of it. */
function* intrusions(uses: readonly Use[]): Generator<[first: Use, intruder: Use, second: Use]> {
  for (const [at, second] of uses.entries()) {
    const from = uses.findLastIndex((use, other) => other < at && use.who === second.who);
    if (second.who === undefined || from < 0) continue;
    for (const intruder of uses.slice(from + 1, at).filter(writes)) yield [uses[from], intruder, second];
  }
}

const bothRead: Pattern = (key, uses) => {
  for (const [first, intruder, second] of intrusions(uses)) {
    const theirs = uses.findLast((use, at) => at < uses.indexOf(intruder) && use.who === intruder.who);
    if (intruder.who && theirs && !writes(theirs) && !writes(first) && writes(second)) {
      const [one, other] = [second.who, intruder.who].sort();
      return `${one} and ${other} both read ${key} before either wrote it.`;
    }
  }
  return undefined;
};

const cameBetween: Pattern = (key, uses) => {
  const all = [...intrusions(uses)];
  const [first, intruder, second] = all.find(([, { hasChanged }]) => hasChanged) ?? all[0] ?? [];
  if (!first || !intruder || !second) return undefined;
  const what = intruder.who ? `${intruder.who} ran ${withArticle(intruder)} on ${key}` : `${key} expired`;
  const next = commandOf(first) === commandOf(second) ? "next" : commandOf(second);
  return `${what} between ${second.who}'s ${commandOf(first)} and its ${next}.`;
};

const cameAfter: Pattern = (key, uses) => {
  const at = uses.findLastIndex(
    (use, at) => at > 0 && use.who && use.who !== uses[at - 1].who && (writes(use) || writes(uses[at - 1])),
  );
  if (at < 0) return undefined;
  const [earlier, later] = [uses[at - 1], uses[at]];
  const before = earlier.who ? `${earlier.who}'s ${commandOf(earlier)}` : "it had expired";
  return `${later.who} ran ${withArticle(later)} on ${key} after ${before}.`;
};

function mishap(lines: readonly Line[]): string | undefined {
  const at = lines.findIndex((line) => line.mishap !== undefined);
  if (at < 0) return undefined;
  const { actor, unrun, mishap } = lines[at];
  if (mishap === "loss") return `${actor?.label}'s ${nameOf(lines[at])} ran, but its reply was lost.`;
  const last = lines.slice(0, at).findLast((line) => line.actor === actor && isCommand(line));
  const when = [last && `after its ${nameOf(last)}`, unrun && `before its ${nameOf({ request: unrun })}`];
  return `${[`${actor?.label} died`, when.filter(Boolean).join(" and ")].join(" ").trim()}.`;
}

function overtaking(lines: readonly Line[]): string | undefined {
  const recent = lines.slice(-USES_MAX);
  for (const [at, { actor, answers }] of recent.entries()) {
    if (answers === undefined) continue;
    const between = recent.slice(recent.indexOf(answers) + 1, at);
    if (between.some((line) => line.actor === actor && line.request === "hears"))
      return `${actor?.label} heard a message before the reply to its earlier ${nameOf(answers)}.`;
  }
  return undefined;
}

export function describeConflict(lines: readonly Line[]): string {
  const keys = [...usesByKey(lines)];
  const byKey = (pattern: Pattern) =>
    keys.map(([key, uses]) => pattern(showWords([key]), uses.slice(-USES_MAX))).find(Boolean);
  const actorCount = new Set(lines.flatMap(({ actor }) => actor ?? [])).size;
  const sentence =
    mishap(lines) ??
    overtaking(lines) ??
    byKey(bothRead) ??
    byKey(cameBetween) ??
    byKey((key, uses) => (uses.some((use) => !writes(use)) ? cameAfter(key, uses) : undefined)) ??
    byKey(cameAfter) ??
    (actorCount > 1 ? "no two clients conflict over a key, so look at what else they share." : "");
  // A key keeps its own letter case.
  return sentence.replace(/^(client |the set-up|no two)/, (start) => start[0].toUpperCase() + start.slice(1));
}
