import { type EngineCore, quoteWord, SETTING_TABLE, type SettingName, splitWords } from "@onelane/engine/border";
import { OperatorError } from "../operator-error.js";
import { Configuration } from "./configuration.js";
import { type Directive, isBlankOrComment, readLines, replaceLines } from "./lines.js";
import { parseUsers } from "./user-lines.js";

const HEADING = "# Added by CONFIG REWRITE";

const quoteIfNeeded = (word: string) => (/^[!#-&(-[\]-~]+$/.test(word) ? word : quoteWord(word));
const lineOf = (words: readonly string[]) => words.map(quoteIfNeeded).join(" ");

/** The setting or directive that a line gives. */
function subjectOf(line: string): string | undefined {
  const word = isBlankOrComment(line) ? undefined : splitWords(line)?.[0];
  return word && (SETTING_TABLE.find(word) ?? word.toLowerCase());
}

/** Puts new lines in place of a subject's last one, or at the end if it has none or an included file could override it. */
function replaceSubject(lines: readonly string[], subject: string, replacement: readonly string[]): string[] {
  const subjects = lines.map(subjectOf);
  const last = subjects.lastIndexOf(subject);
  const isInPlace = last > subjects.lastIndexOf("include");
  const kept = lines.flatMap((line, at) =>
    subjects[at] !== subject ? line : isInPlace && at === last ? replacement : [],
  );
  if (isInPlace || replacement.length === 0) return kept;
  return [...kept, ...(kept.includes(HEADING) ? [] : ["", HEADING]), ...replacement];
}

function settingLines({ settings }: EngineCore, name: SettingName, hasIncludes: boolean): string[] {
  const text = settings.format(name);
  if (name === "replicaof" && text === "") return hasIncludes ? ["replicaof no one"] : [];
  const line = lineOf([name, ...(SETTING_TABLE.describe(name).kind.isOneWord ? [text] : text.split(" "))]);
  // `save` lines add up, so those of included files must be cleared first.
  return name === "save" && hasIncludes && text !== "" ? ['save ""', line] : [line];
}

/** The `user` lines that the main file needs, or undefined if those that it has will do. */
function userLines({ access }: EngineCore, stored: readonly Directive[], file: string): string[] | undefined {
  const wanted = new Set(access.all().map((user) => user.describe()));
  const found = parseUsers(stored, access).map((user) => user.describe());
  // Left out, the default user goes on following `requirepass`.
  const implied = access.impliedDefaultUser().describe();
  if (!found.includes(implied)) wanted.delete(implied);
  if (found.length === wanted.size && found.every((line) => wanted.has(line))) return undefined;
  for (const [index, { origin }] of stored.entries()) {
    if (!origin.startsWith(`${file}:`) && !wanted.delete(found[index])) {
      throw new OperatorError(`The user at ${origin} has changed, and included files are not rewritten`);
    }
  }
  return [...wanted].map((line) => lineOf(line.split(" ")));
}

/** Makes the file give the running settings and users. Lines that already do, and comments, stay as they are. */
export function rewriteConfigFile(engine: EngineCore, file: string, startDir: string): void {
  const stored = new Configuration(startDir).readArguments([file]);
  let { lines, lineEnd } = readLines(file);
  const hasIncludes = lines.some((line) => subjectOf(line) === "include");
  for (const name of SETTING_TABLE.names) {
    if (stored.settings.format(name) === engine.settings.format(name)) continue;
    lines = replaceSubject(lines, name, settingLines(engine, name, hasIncludes));
  }
  const users = engine.settings.values.aclfile === "" ? userLines(engine, stored.source.users, file) : undefined;
  replaceLines(file, users === undefined ? lines : replaceSubject(lines, "user", users), lineEnd);
}
