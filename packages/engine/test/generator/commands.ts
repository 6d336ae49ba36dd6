import fc from "fast-check";
import * as CORE_COMMANDS from "../../src/commands/all.js";
import { parseSyntax } from "../../src/lane/table/syntax.js";
import { MODULES } from "../../src/modules/all.js";
import { junk, mostly } from "./arbitraries.js";
import { SEARCH_SYNTAXES } from "./families/search.js";
import { wordFor } from "./words.js";

export const ALL_COMMANDS = [...Object.values(CORE_COMMANDS), ...MODULES.map(({ commands }) => commands)].flat();

const because = (reason, names) => Object.fromEntries(names.split(" ").map((name) => [name, reason]));

/** The commands that touch data and are not generated from their syntax, and why. */
export const EXCLUDED = {
  ...because(
    "It shows how a value is stored, which is not as in Redis.",
    "pfdebug memory|usage object|encoding object|refcount",
  ),
  ...because("It shows how a key was used, and not its data.", "object|idletime object|freq"),
  ...because(
    "Script steps run the generated commands through EVAL instead.",
    "eval eval_ro evalsha evalsha_ro fcall fcall_ro",
  ),
  ...because("It changes libraries, and no key.", "function|load function|delete function|flush function|restore"),
  ...because("It shows how an index was built and used, and not its data.", "ft.info"),
  ...because("It needs the id of a cursor, and changes no data.", "ft.cursor|read ft.cursor|del"),
  ...because("It draws a picture of its own, and reads no key.", "lolwut"),
  ...because("Transaction steps end with it, and the Redis beside them has no conditions.", "exec"),
  ...because("It needs a second client, and changes no data.", "watch"),
};

const touchesData = ({ flags, keys, group }) =>
  (keys !== undefined && group !== "pubsub") || flags.includes("write") || flags.includes("readonly");

/** Every data command of the table that is not excluded, so a new one is generated without being asked for. */
export const GENERATED = ALL_COMMANDS.filter(
  (spec) => (touchesData(spec) || spec.name === "select") && !(spec.name in EXCLUDED),
);

/** Syntaxes in which one argument decides the kind of another, which the grammar cannot say. */
const byRangeKind = (syntax = "") =>
  syntax.replace(
    /start stop \[BYSCORE \| BYLEX\] \[REV\] (\[LIMIT offset count\])/,
    "<start stop [REV] | <min max BYSCORE | max min BYSCORE REV | lex-min lex-max BYLEX | lex-max lex-min BYLEX REV> $1>",
  );

/** The placeholders that say how many of another there are. */
const COUNTED = { numkeys: "key", numids: "id", numfields: "field" };

/** Makes lists of `{ text, placeholder }`. `before` is the token that leads up to this part of the syntax. */
function partsOf(node, spec, before) {
  switch (node.kind) {
    case "token":
      return fc.constant([{ text: node.text }]);
    case "placeholder": {
      if (node.name in COUNTED) return fc.constant([{ placeholder: node.name }]);
      const name = spec.name.includes("lex") ? node.name.replace(/^(min|max)$/, "lex-$1") : node.name;
      return wordFor(name, spec.group, [before, spec.name]).map((text) => [{ text, placeholder: name }]);
    }
    case "sequence":
      return fc
        .tuple(...node.items.map((item, at) => partsOf(item, spec, node.items[at - 1]?.text ?? node.items[0].text)))
        .map((parts) => parts.flat());
    case "choice":
      return fc.oneof(...node.options.map((option) => partsOf(option, spec, before)));
    case "optional":
      return fc.oneof(
        { weight: 3, arbitrary: fc.constant([]) },
        { weight: 2, arbitrary: partsOf(node.item, spec, before) },
      );
    case "repeat":
      return fc.array(partsOf(node.item, spec, before), { minLength: 1, maxLength: 3 }).map((parts) => parts.flat());
  }
}

/** Makes the counts agree: `numkeys` and its like with what they count, and one weight or stream ID for each key. */
function wordsOf(parts, { syntax = "" }) {
  const named = (name) => parts.filter(({ placeholder }) => placeholder === name);
  const keyCount = named("key").length;
  const perKey = named(syntax.includes("key... id...") ? "id" : "weight");
  return parts.flatMap((part) => {
    if (part.placeholder in COUNTED) return [String(named(COUNTED[part.placeholder]).length)];
    if (part === perKey[0]) return Array.from({ length: keyCount }, (_, at) => perKey[at % perKey.length].text);
    return perKey.includes(part) ? [] : [part.text];
  });
}

/** Drops, replaces or adds an argument, or changes the letter case. */
const mistake = fc.tuple(fc.nat(30), junk, fc.nat(3)).map(([place, word, kind]) => (args) => {
  const at = place % (args.length + 1);
  if (kind === 3) return args.map((arg) => arg.toLowerCase());
  return kind === 0 ? args.toSpliced(at, 1) : args.toSpliced(at, kind - 1, word);
});

/** Redis would go on answering for ever, or wait for ever. */
function neverEnds(spec, args) {
  if (spec.name.includes("rand")) return Number(args[1]) < -1000;
  if (!spec.flags.includes("blocking")) return false;
  const blockAt = args.findIndex((arg) => arg.toUpperCase() === "BLOCK");
  const timeouts = spec.group === "stream" ? (blockAt < 0 ? [] : [args[blockAt + 1]]) : [args[0], args.at(-1)];
  const timeout = spec.syntax.endsWith("timeout") ? timeouts[1] : timeouts[0];
  return Number(timeout) === 0 || Number(timeout) > (spec.group === "stream" ? 1 : 0.001);
}

function requestOf(spec) {
  const wellFormed = partsOf(parseSyntax(SEARCH_SYNTAXES[spec.name] ?? byRangeKind(spec.syntax)), spec).map((parts) =>
    wordsOf(parts, spec),
  );
  const mistaken = fc.tuple(wellFormed, mistake).map(([args, change]) => change(args));
  return mostly(10, wellFormed, mistaken)
    .filter((args) => !neverEnds(spec, args))
    .map((args) => [...spec.name.toUpperCase().split("|"), ...args]);
}

const REQUESTS = new Map(GENERATED.map((spec) => [spec, requestOf(spec)]));
/** They undo what a sequence has built, or leave it behind. */
const RARE = new Set(["flushall", "flushdb", "swapdb"]);

/** One call of any of these commands, as its words. */
export const callOf = (specs) =>
  fc.oneof(...specs.map((spec) => ({ weight: RARE.has(spec.name) ? 1 : 4, arbitrary: REQUESTS.get(spec) })));
