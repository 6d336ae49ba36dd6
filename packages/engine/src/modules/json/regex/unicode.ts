// Unicode's tables, which are read from the runtime by asking its own regular expressions about each character.
import { ASCII_MAX, type CharSet, CODE_POINT_MAX, codeOf, type Range, spellRanges, union } from "./char-set.js";

/** What Rust's `\w` matches, as the inside of a JavaScript class. */
export const WORD_CHARACTERS = "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}";

/** The surrogates, which are no characters, make up exactly one block of this length. */
const BLOCK_LENGTH = 0x800;
const SURROGATES_START = 0xd800;

function textOf([first, last]: Range): string {
  const codes: number[] = [];
  for (let code = first; code <= last; code++) codes.push(code);
  return String.fromCodePoint(...codes);
}

/** The members of a JavaScript class among some consecutive characters, which all have the same length in UTF-16. */
function membersIn(block: Range, runs: RegExp): Range[] {
  const width = block[0] > 0xffff ? 2 : 1;
  return Array.from(textOf(block).matchAll(runs), ([run]) => [codeOf(run), codeOf(run) + run.length / width - 1]);
}

const runsOf = (members: string) => new RegExp(`[${members}]+`, "gu");

/** Takes the inside of a JavaScript class. */
export const asciiSet = (members: string): CharSet => membersIn([0, ASCII_MAX], runsOf(members));

/** Caches sets, which take tens of milliseconds each to read. It is bounded, since its keys are Unicode's names. */
const knownSets = new Map<string, CharSet>();

/** Takes the inside of a JavaScript class. */
export function unicodeSet(members: string): CharSet {
  let set = knownSets.get(members);
  if (set !== undefined) return set;
  const runs = runsOf(members);
  const blocks: Range[][] = [];
  for (let first = 0; first < CODE_POINT_MAX; first += BLOCK_LENGTH) {
    if (first !== SURROGATES_START) blocks.push(membersIn([first, first + BLOCK_LENGTH - 1], runs));
  }
  set = union(...blocks);
  knownSets.set(members, set);
  return set;
}

function isProperty(name: string): boolean {
  try {
    return /^[\w=]+$/.test(name) && Boolean(runsOf(`\\p{${name}}`));
  } catch {
    return false;
  }
}

/** Rust ignores case and separators in a property's name, but JavaScript does not, so we try likely spellings. */
function spellingsOf(name: string): string[] {
  const words = name.trim().split(/[ _-]+/);
  const capitalized = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase());
  return [words.join("_"), capitalized.join("_"), words.join("_").toUpperCase()];
}

const PROPERTY_KEYS = new Map(
  Object.entries({ gc: "gc", generalcategory: "gc", sc: "sc", script: "sc", scx: "scx", scriptextensions: "scx" }),
);

/** For `\p{value}` or `\p{key=value}`. Undefined if the runtime has no such table. */
export function propertySet(key: string | undefined, value: string): CharSet | undefined {
  const shortKey = PROPERTY_KEYS.get(key?.toLowerCase().replace(/[ _-]/g, "") ?? "");
  if (key !== undefined && shortKey === undefined) return undefined;
  const prefixes = shortKey === undefined ? ["", "sc="] : [`${shortKey}=`];
  const name = prefixes.flatMap((prefix) => spellingsOf(value).map((spelling) => prefix + spelling)).find(isProperty);
  return name === undefined ? undefined : unicodeSet(`\\p{${name}}`);
}

let casedCharacters: string | undefined;

/** Adds the characters that differ from a member only in case. */
export function withOtherCases(set: CharSet): CharSet {
  casedCharacters ??= unicodeSet("\\p{Changes_When_Casemapped}").map(textOf).join("");
  const others = casedCharacters.match(new RegExp(`[${spellRanges(set, "\\u")}]`, "giu")) ?? [];
  return union(
    set,
    others.map((char) => [codeOf(char), codeOf(char)]),
  );
}
