import {
  asciiPartOf,
  type CharSet,
  CODE_POINT_MAX,
  codeOf,
  complement,
  difference,
  intersection,
  isAscii,
  only,
  union,
} from "./char-set.js";
import type { Scanner } from "./scanner.js";
import { asciiSet, propertySet, unicodeSet, WORD_CHARACTERS, withOtherCases } from "./unicode.js";

const table = <Value>(entries: Record<string, Value>): ReadonlyMap<string, Value> => new Map(Object.entries(entries));

const CONTROLS = table({ a: "\x07", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" });
const SHORTHANDS = table({ d: "\\p{Nd}", s: "\\p{White_Space}", w: WORD_CHARACTERS });
const POSIX_CLASSES = table({
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  ascii: "\\x00-\\x7f",
  blank: "\\t ",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: "\\t-\\r ",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9A-Fa-f",
});
const OPERATORS = table<(a: CharSet, b: CharSet) => CharSet>({
  "&&": intersection,
  "--": difference,
  "~~": (a, b) => union(difference(a, b), difference(b, a)),
});

const POSIX_CLASS = new RegExp(`\\[:(\\^?)(${[...POSIX_CLASSES.keys()].join("|")}):\\]`, "y");
const HEX_ESCAPE = /[xuU]\{(\p{AHex}+)\}|x(\p{AHex}{2})|u(\p{AHex}{4})|U(\p{AHex}{8})/uy;
const PROPERTY = /([pP])(?:\{(?:([^}]*?)(!=|=|:))?([^}]*)\}|([A-Za-z]))/y;
/** An escaped ASCII character stands for itself, except letters, digits, `<` and `>`, which Rust reserves. */
const ESCAPED_AS_ITSELF = /[^\P{ASCII}\dA-Za-z<>]/uy;

/** Reads the parts of a pattern that match one character: a literal, a dot, an escape or a class in brackets. */
export class ClassParser {
  /** `checkTime` throws if compiling has taken too long. */
  constructor(
    private readonly scanner: Scanner,
    private readonly checkTime: () => void,
  ) {}

  parse(): CharSet {
    const { scanner } = this;
    if (scanner.take(/\[/y)) return this.checked(this.bracketed());
    if (scanner.take(/\./y))
      return this.checked(complement(scanner.has("s") ? [] : asciiSet(scanner.has("R") ? "\\r\\n" : "\\n")));
    const item = this.item();
    return typeof item === "number" ? this.cased(only(item)) : this.checked(item);
  }

  /** Without the flag `u`, a class beyond ASCII would match single bytes of a character, so Rust refuses it. */
  private checked(set: CharSet): CharSet {
    if (!this.scanner.has("u") && !isAscii(set)) throw this.scanner.fault("a class beyond ASCII needs the flag u");
    return set;
  }

  /** Cases are added before a set is negated, so that `(?i)[^a]` matches neither "a" nor "A". */
  private cased(set: CharSet, isNegated = false): CharSet {
    const { scanner } = this;
    let all = set;
    if (scanner.has("i"))
      all = scanner.has("u") ? withOtherCases(set) : union(set, asciiPartOf(withOtherCases(asciiPartOf(set))));
    this.checkTime();
    return isNegated ? complement(all) : all;
  }

  /** Parses a class after its `[`. Adjacent members bind tighter than operators, which apply from left to right. */
  private bracketed(): CharSet {
    const { scanner } = this;
    return scanner.nested(() => {
      const isNegated = scanner.accept(/\^/y) !== undefined;
      // Hyphens or a closing bracket at the very start stand for themselves.
      const opening = scanner.accept(/-+|\]/y);
      let set = union(opening === undefined ? [] : only(codeOf(opening[0])), this.members());
      while (!scanner.take(/\]/y)) {
        const operate = OPERATORS.get(scanner.character() + scanner.character()) as typeof difference;
        set = operate(set, this.members());
      }
      return isNegated ? complement(set) : set;
    });
  }

  /** Reads members up to an operator or the closing bracket. */
  private members(): CharSet {
    const { scanner } = this;
    let set: CharSet = [];
    for (scanner.skipBlanks(); !scanner.sees(/\]|&&|--|~~/y); scanner.skipBlanks()) set = union(set, this.member());
    return set;
  }

  private member(): CharSet {
    const { scanner } = this;
    const posix = scanner.take(POSIX_CLASS);
    if (posix !== undefined) return this.cased(asciiSet(POSIX_CLASSES.get(posix[2]) as string), posix[1] === "^");
    if (scanner.take(/\[/y)) return this.bracketed();
    const first = this.item();
    const isRange = scanner.accept(scanner.has("x") ? /-\s*(?![\s\]-])/y : /-(?![\]-])/y) !== undefined;
    if (!isRange) return typeof first === "number" ? this.cased(only(first)) : first;
    const last = this.item();
    if (typeof first !== "number" || typeof last !== "number" || first > last)
      throw scanner.fault("a range must go up from one character to another");
    return this.cased([[first, last]]);
  }

  /** One character's code point, or the set that an escape stands for. */
  private item(): number | CharSet {
    const { scanner } = this;
    if (!scanner.take(/\\/y) || scanner.sees(ESCAPED_AS_ITSELF)) return codeOf(scanner.character());
    const hex = scanner.take(HEX_ESCAPE);
    if (hex !== undefined) return this.codePoint(hex.slice(1).join(""));
    const property = scanner.take(PROPERTY);
    if (property !== undefined) return this.property(property);
    const letter = scanner.character();
    const control = CONTROLS.get(letter);
    if (control !== undefined) return codeOf(control);
    const members = SHORTHANDS.get(letter.toLowerCase());
    if (members === undefined)
      throw scanner.fault(/\d/.test(letter) ? "there are no backreferences" : "an escape is not known");
    const set = scanner.has("u") ? unicodeSet(members) : asciiSet(members);
    return SHORTHANDS.has(letter) ? set : complement(set);
  }

  private codePoint(digits: string): number {
    const code = Number.parseInt(digits, 16);
    if (code > CODE_POINT_MAX || !String.fromCodePoint(code).isWellFormed())
      throw this.scanner.fault("an escape names no character");
    this.checked(only(code));
    return code;
  }

  private property([, letter, key, relation, value, shortValue]: RegExpExecArray): CharSet {
    if (!this.scanner.has("u")) throw this.scanner.fault("a Unicode property needs the flag u");
    const set = propertySet(key, value ?? shortValue);
    if (set === undefined) throw this.scanner.fault("a Unicode property is not known");
    return this.cased(set, (letter === "P") !== (relation === "!="));
  }
}
