import { clip } from "../../../base/protocol/errors.js";
import { detach, keyword } from "../../../base/text/bytes.js";
import { Arguments } from "../arguments.js";
import { failure, unsupported } from "../errors.js";
import { DEFINITION_BYTES_MAX, FILTER_BYTES_MAX, PREFIXES_MAX } from "../limits.js";
import { DEFAULT_LANGUAGE, languageNamed } from "../text/languages.js";
import { toLowerCase } from "../text/letter-case.js";
import { STOP_WORDS } from "../text/words.js";
import { locationOf } from "./locations.js";
import { choice, parseFields } from "./parse-fields.js";
import { INDEX_FLAGS, type Schema } from "./schema.js";

/** Copies the words, since an index outlives the request of which they are slices. */
function kept(words: readonly string[], earlier: Schema["definition"] = []): string[] {
  const bytes = [...earlier, words].flat().reduce((sum, word) => sum + word.length + 1, 0);
  if (bytes > DEFINITION_BYTES_MAX) throw failure(`An index's definition may have ${DEFINITION_BYTES_MAX} bytes`);
  return words.map(detach);
}

function isJsonArg(word: string): boolean {
  const type = keyword(word);
  if (type !== "json" && type !== "hash") throw failure(`Invalid rule type: ${clip(word)}`);
  return type === "json";
}

function languageArg(name: string): string {
  const language = languageNamed(name);
  if (language === undefined) throw failure("Invalid language");
  return language;
}

/** Takes the arguments of FT.CREATE. */
export function parseSchema(words: readonly string[]): Schema {
  const definition = kept(words);
  const args = new Arguments(definition, 1);
  const flags = new Set<(typeof INDEX_FLAGS)[number]>();
  const specialFields = new Map<string, string>();
  const options = { isOnJson: false, language: DEFAULT_LANGUAGE, score: 1, stopWords: STOP_WORDS };
  let prefixes: string[] = [];
  let filter: string | undefined;
  while (!args.accept("schema")) {
    if (args.remaining === 0) throw failure("No schema found");
    const word = args.next();
    const option = keyword(word);
    const flag = INDEX_FLAGS.find((known) => keyword(known) === option);
    if (flag !== undefined) flags.add(flag);
    else if (option === "on") options.isOnJson = isJsonArg(args.text("ON"));
    else if (option === "prefix") prefixes = args.list("PREFIX");
    else if (option === "filter") filter = args.text("FILTER");
    else if (option === "language") options.language = languageArg(args.text("LANGUAGE"));
    else if (option === "score") options.score = args.number("SCORE", 0, 1);
    else if (option === "stopwords") options.stopWords = new Set(args.list("STOPWORDS").map(toLowerCase));
    else if (/^(?:language|score|payload)_field$/.test(option)) specialFields.set(option, args.text(word));
    else if (option === "indexall") choice("INDEXALL", args.text("INDEXALL"), ["ENABLE", "DISABLE"]);
    else if (option === "temporary") throw unsupported("TEMPORARY");
    else if (option !== "async") throw failure(`Unknown argument \`${clip(word)}\``);
  }
  if (prefixes.length > PREFIXES_MAX) throw failure(`An index may have ${PREFIXES_MAX} prefixes`);
  if (filter !== undefined && filter.length > FILTER_BYTES_MAX)
    throw failure(`FILTER may have ${FILTER_BYTES_MAX} bytes`);
  function special(option: string) {
    const text = specialFields.get(option);
    return text === undefined ? undefined : locationOf(text, options.isOnJson);
  }
  return {
    ...options,
    name: definition[0],
    definition: [definition],
    prefixes: prefixes.length === 0 ? [""] : prefixes,
    filter,
    languageField: special("language_field"),
    scoreField: special("score_field"),
    payloadField: special("payload_field"),
    flags,
    fields: parseFields(args, options.isOnJson),
  };
}

/** Takes the arguments of FT.ALTER that follow ADD. */
export function withFields(schema: Schema, words: readonly string[]): Schema {
  const added = kept(words, schema.definition);
  const fields = parseFields(new Arguments(added), schema.isOnJson, schema.fields);
  return { ...schema, definition: [...schema.definition, added], fields };
}
