// The part of FT.CREATE that follows SCHEMA.
import { clip } from "../../../base/protocol/errors.js";
import { keyword } from "../../../base/text/bytes.js";
import { Arguments } from "../arguments.js";
import { badArguments, failure, unsupported } from "../errors.js";
import { DIMENSIONS_MAX, FIELDS_MAX } from "../limits.js";
import { locationOf } from "./locations.js";
import { ELEMENT_BYTES, type ElementType, type Field, type FieldFlag, METRICS } from "./schema.js";

const COMMON_FLAGS: readonly FieldFlag[] = ["SORTABLE", "UNF", "NOINDEX", "INDEXMISSING"];
const WORD_FLAGS: readonly FieldFlag[] = [...COMMON_FLAGS, "WITHSUFFIXTRIE", "INDEXEMPTY"];

const ALGORITHMS = ["FLAT", "HNSW", "SVS-VAMANA"];
const TUNING_OPTIONS = [
  "INITIAL_CAP",
  "BLOCK_SIZE",
  "M",
  "EF_CONSTRUCTION",
  "EF_RUNTIME",
  "EPSILON",
  "CONSTRUCTION_WINDOW_SIZE",
  "GRAPH_MAX_DEGREE",
  "SEARCH_WINDOW_SIZE",
  "TRAINING_THRESHOLD",
  "REDUCE",
];

export function choice<Word extends string>(option: string, given: string, words: readonly Word[]): Word {
  const word = words.find((known) => keyword(known) === keyword(given));
  if (word === undefined) throw badArguments(option, `Unknown argument \`${clip(given)}\``);
  return word;
}

function vectorOptions(args: Arguments) {
  const algorithm = choice("vector similarity algorithm", args.text("vector similarity algorithm"), ALGORITHMS);
  const options = new Arguments(args.list("vector similarity number of parameters"));
  const tuning = new Map<string, number>();
  let elementType: ElementType | undefined;
  let dimensions: number | undefined;
  let metric: (typeof METRICS)[number] | undefined;
  while (options.remaining > 0) {
    const known = ["TYPE", "DIM", "DISTANCE_METRIC", "COMPRESSION", ...TUNING_OPTIONS];
    const name = choice(`algorithm ${algorithm}`, options.next(), known);
    const option = `vector similarity ${algorithm} index \`${name}\``;
    if (name === "TYPE")
      elementType = choice(option, options.text(option), Object.keys(ELEMENT_BYTES) as ElementType[]);
    else if (name === "DIM") dimensions = options.integer(option, 1, DIMENSIONS_MAX);
    else if (name === "DISTANCE_METRIC") metric = choice(option, options.text(option), METRICS);
    else if (name === "COMPRESSION") options.text(option);
    else tuning.set(name, options.number(option, 0));
  }
  const missing = (name: string) =>
    failure(`Missing mandatory parameter: cannot create ${algorithm} index without specifying ${name} argument`);
  if (elementType === undefined) throw missing("TYPE");
  if (dimensions === undefined) throw missing("DIM");
  if (metric === undefined) throw missing("DISTANCE_METRIC");
  return { algorithm, elementType, dimensions, metric, tuning };
}

function checkMatcher(matcher: string): true {
  if (/^dm:(?:en|fr|pt|es)$/.test(matcher)) return true;
  throw failure("Matcher Format: <2 chars algorithm>:<2 chars language>. Supported: dm:en, dm:fr, dm:pt and dm:es");
}

function separatorFrom(text: string): string {
  if (text.length !== 1) throw failure(`Tag separator must be a single character. Got \`${clip(text)}\``);
  return text;
}

function parseField(args: Arguments, isOnJson: boolean): Field {
  const location = locationOf(args.next(), isOnJson);
  const name = args.accept("as") ? args.text("AS") : location.text;
  if (isOnJson && location.path === undefined) {
    throw failure(`Invalid JSONPath '${clip(location.text)}' in attribute '${clip(name)}'`);
  }
  if (args.remaining === 0) throw failure(`Field \`${clip(name)}\` does not have a type`);
  const flags = new Set<FieldFlag>();
  const base = { name, location, flags };
  function acceptFlags(allowed: readonly FieldFlag[]): void {
    const flag = allowed.find((candidate) => args.accept(keyword(candidate)));
    if (flag === undefined) return;
    flags.add(flag);
    // Redis sorts JSON by its values as they are.
    if (flag === "SORTABLE" && isOnJson) flags.add("UNF");
  }
  /** Options come in any order, and end at the first word that is none. */
  function readOptions(allowed: readonly FieldFlag[], acceptValues = () => {}): void {
    for (let before = Infinity; args.remaining < before; ) {
      before = args.remaining;
      acceptFlags(allowed);
      acceptValues();
    }
  }

  switch (args.keyword()) {
    case "text": {
      let [weight, isPhonetic] = [1, false];
      readOptions([...WORD_FLAGS, "NOSTEM"], () => {
        if (args.accept("weight")) weight = args.number("weight", 0, Number.MAX_VALUE);
        if (args.accept("phonetic")) isPhonetic = checkMatcher(args.text("PHONETIC"));
      });
      return { ...base, type: "TEXT", weight, isPhonetic };
    }
    case "tag": {
      let separator = isOnJson ? "" : ",";
      readOptions([...WORD_FLAGS, "CASESENSITIVE"], () => {
        if (args.accept("separator")) separator = separatorFrom(args.text("SEPARATOR"));
      });
      return { ...base, type: "TAG", separator };
    }
    case "numeric":
      readOptions(COMMON_FLAGS);
      if (flags.has("SORTABLE")) flags.add("UNF");
      return { ...base, type: "NUMERIC" };
    case "geo":
      readOptions(COMMON_FLAGS);
      return { ...base, type: "GEO" };
    case "vector": {
      const options = vectorOptions(args);
      readOptions(["INDEXMISSING"]);
      return { ...base, type: "VECTOR", ...options };
    }
    case "geoshape":
      throw unsupported("GEOSHAPE");
    default:
      throw failure(`Invalid field type for field \`${clip(name)}\``);
  }
}

/** Reads fields up to the end of the arguments, and returns them after those that there are already. */
export function parseFields(args: Arguments, isOnJson: boolean, existing?: ReadonlyMap<string, Field>) {
  const fields = new Map(existing);
  if (args.remaining === 0) throw failure("Fields arguments are missing");
  while (args.remaining > 0) {
    if (fields.size === FIELDS_MAX) throw failure(`Schema is limited to ${FIELDS_MAX} fields`);
    const field = parseField(args, isOnJson);
    if (fields.has(field.name)) throw failure(`Duplicate field in schema - ${clip(field.name)}`);
    if (field.flags.has("NOINDEX") && field.flags.has("INDEXMISSING")) {
      throw failure(`Field \`${clip(field.name)}\` cannot be defined with both \`NOINDEX\` and \`INDEXMISSING\``);
    }
    fields.set(field.name, field);
  }
  return fields;
}
