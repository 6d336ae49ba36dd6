// Runs a parsed pattern on RE2, by writing it out with only constructs that mean the same there as in Rust.
import { asciiPartOf, type CharSet, CODE_POINT_MAX, spellRanges } from "./char-set.js";
import { REPEATS_MAX } from "./parser.js";
import { compileRe2, type Program } from "./re2.js";
import { unusable } from "./scanner.js";
import { type Anchor, type Boundary, leavesOf, type Tree } from "./tree.js";
import { WORD_CHARACTERS } from "./unicode.js";

/** Chooses the program for a text, since text in plain ASCII can use a simpler one. */
export type Regex = (text: string) => Program;

/** Limits the text for `compilePadded`, whose padded copy is many times as large. */
const PADDED_CHARACTERS_MAX = 2 ** 20;

const ANCHORS: Readonly<Record<Anchor, string>> = {
  textStart: "\\A",
  textEnd: "\\z",
  lineStart: "(?m:^)",
  lineEnd: "(?m:$)",
};

/** re2js cannot look ahead. But the previous character, and whether `\b` matches, tell what kind comes next. */
const BOUNDARIES: Readonly<Record<Boundary, string>> = {
  edge: "\\b",
  noEdge: "\\B",
  start: "\\b(?<!\\w)",
  end: "\\b(?<=\\w)",
  "start-half": "(?<!\\w)",
  "end-half": "(?:\\b(?<=\\w)|\\B(?<!\\w))",
};

const NO_CHARACTER = `[^${spellRanges([[0, CODE_POINT_MAX]], "\\x")}]`;
const spellClass = (set: CharSet) => (set.length === 0 ? NO_CHARACTER : `[${spellRanges(set, "\\x")}]`);

function spell(tree: Tree, spellCharacter: (set: CharSet) => string): string {
  switch (tree.kind) {
    case "character":
      return spellCharacter(tree.set);
    case "anchor":
      return ANCHORS[tree.anchor];
    case "boundary":
      return BOUNDARIES[tree.boundary];
    case "sequence":
      return tree.items.map((item) => spell(item, spellCharacter)).join("");
    case "choice":
      return `(?:${tree.items.map((item) => spell(item, spellCharacter)).join("|")})`;
    case "repeat":
      return `(?:${spell(tree.item, spellCharacter)}){${tree.least},${tree.most ?? ""}}`;
  }
}

function compile(pattern: string): Program {
  const program = compileRe2(pattern, { mayLookBehind: true });
  if (program === undefined)
    throw unusable(`it nests too deeply, or its nested repeats multiply to over ${REPEATS_MAX}`);
  return program;
}

/**
 * RE2's `\b` counts only ASCII characters as parts of words. So each character of the text is padded with two ASCII
 * characters of the same kind: "é-" becomes "aéa - ". Boundaries and anchors then see only the pads.
 */
function compilePadded(tree: Tree): Program {
  const program = compile(`(?s)\\A(?:...)*${spell(tree, (set) => `.${spellClass(set)}.`)}`);
  const character = new RegExp(`([${WORD_CHARACTERS}])|.`, "gsu");
  const pad = (char: string, letter?: string) => (letter ? `a${char}a` : char === "\n" ? "\n\n\n" : ` ${char} `);
  return {
    programSize: () => 3 * program.programSize(),
    test(text) {
      if (text.length > PADDED_CHARACTERS_MAX)
        throw unusable(`with a word boundary, a text beyond ASCII may have ${PADDED_CHARACTERS_MAX} characters`);
      return program.test(text.replace(character, pad));
    },
  };
}

const BEYOND_ASCII = /\P{ASCII}/u;

/** A text in ASCII needs no pads, and none of the hundreds of ranges that make `\w` slow to compile. */
export function translate(tree: Tree): Regex {
  const kinds = new Set(leavesOf(tree).flatMap((leaf) => (leaf.kind === "boundary" ? [leaf.isUnicode] : [])));
  if (kinds.size > 1) throw unusable("its word boundaries must all have the flag u, or all lack it");
  let forAscii: Program | undefined;
  let forUnicode: Program | undefined;
  return (text) => {
    if (BEYOND_ASCII.test(text)) {
      forUnicode ??= kinds.has(true) ? compilePadded(tree) : compile(spell(tree, spellClass));
      return forUnicode;
    }
    forAscii ??= compile(spell(tree, (set) => spellClass(asciiPartOf(set))));
    return forAscii;
  };
}
