// What FT.SEARCH and FT.AGGREGATE have in common: their options, and the way from a query's text to its matches.
import { clip } from "../../../base/protocol/errors.js";
import type { ValuesOf } from "../../../base/settings/definition.js";
import { keyword } from "../../../base/text/bytes.js";
import type { Client } from "../../../lane/dispatch/client.js";
import { Arguments } from "../arguments.js";
import { Budget } from "../budget.js";
import { failure, unsupported } from "../errors.js";
import type { SearchIndex } from "../index/search-index.js";
import { SEARCH_SETTINGS } from "../manifest.js";
import { Matches } from "../matching/matches.js";
import { Readable } from "../matching/readable.js";
import { hamming, type Scorer, scorerNamed } from "../matching/scorers.js";
import { readingTestOf } from "../permissions.js";
import { parseQuery } from "../query/parser.js";
import type { Clause } from "../query/syntax.js";
import { languageNamed } from "../text/languages.js";

const DIALECT_MAX = 4;
/** From this dialect on, a JSONPath is shown as an array of all its matches. */
const FIRST_ARRAY_DIALECT = 3;

export function budgetFor({ lane }: Client, limitMs = Infinity): Budget {
  const resources = { clock: lane.host.clock, reserve: (bytes: number) => lane.memory.reserveScratch(bytes) };
  return new Budget(resources, Math.min(limitMs, lane.settings.of(SEARCH_SETTINGS)["search-timeout"] || Infinity));
}

export class Request {
  private readonly settings: ValuesOf<typeof SEARCH_SETTINGS>;
  readonly args: Arguments;
  readonly parameters = new Map<string, string>();
  /** It is replaced if TIMEOUT is given, so take it only once the options have been read. */
  budget: Budget;
  private dialect: number;
  private language: string;
  private isVerbatim = false;
  private keepsStopWords = false;
  private slop = Infinity;
  private isInOrder = false;
  private scorerName = "BM25STD";
  private payload: string | undefined;
  private keys: string[] | undefined;
  private fieldNames: string[] = [];

  /** `words` are the command's arguments: the index, the query and the options. */
  constructor(
    readonly client: Client,
    private readonly commandName: string,
    readonly index: SearchIndex,
    private readonly words: readonly string[],
  ) {
    this.settings = client.lane.settings.of(SEARCH_SETTINGS);
    this.args = new Arguments(words, 2);
    this.dialect = this.settings["search-default-dialect"];
    this.language = index.schema.language;
    this.budget = budgetFor(client);
  }

  get showsAllMatches(): boolean {
    return this.dialect >= FIRST_ARRAY_DIALECT;
  }

  resultsMax(command: "search" | "aggregate"): number {
    return orUnlimited(this.settings[`search-max-${command}-results`], -1);
  }

  /** Reads every option. `readOwn` gets each in lower case first, and returns false for one that is not its command's. */
  readOptions(readOwn: (option: string) => boolean): void {
    const { args, words } = this;
    while (args.remaining > 0) {
      const position = words.length - args.remaining - 1;
      const word = args.next();
      if (readOwn(keyword(word)) || this.readShared(keyword(word))) continue;
      throw failure(`Unknown argument \`${clip(word)}\` at position ${position} for <main>`);
    }
  }

  /** `filters` are further clauses that every match must meet. */
  match(filters: readonly Clause[] = []): Matches {
    const { index, dialect, parameters, settings, budget } = this;
    const [{ schema }, contents] = [index, index.completeContents()];
    const stopWords = this.keepsStopWords ? new Set<string>() : schema.stopWords;
    const query = parseQuery(this.words[1], { schema, dialect, parameters, stopWords });
    let { clause } = query;
    if (this.fieldNames.length > 0) {
      const names = new Set(this.fieldNames);
      clause = { kind: "within", fields: contents.text.fields.filter(({ name }) => names.has(name)), clause };
    }
    if (filters.length > 0) clause = { kind: "and", clauses: [clause, ...filters] };
    index.uses[dialect - 1]++;
    const readable = new Readable(contents.documents, budget, readingTestOf(this.client, this.commandName, schema));
    return new Matches(
      { contents, budget, readable, documentOf: (id) => index.documentOf(id, budget) },
      { ...query, clause },
      {
        language: this.language,
        isVerbatim: this.isVerbatim,
        slop: this.slop,
        isInOrder: this.isInOrder,
        prefixLengthMin: settings["search-min-prefix"],
        expansionsMax: settings["search-max-prefix-expansions"],
        keys: this.keys,
      },
    );
  }

  scorer(): Scorer {
    if (this.scorerName === "HAMMING") return hamming(this.payload, (id) => this.payloadOf(id));
    return scorerNamed(this.scorerName, this.index.contents);
  }

  payloadOf(id: number): string | undefined {
    const { payloadField } = this.index.schema;
    const payload = payloadField && this.index.documentOf(id, this.budget).cellAt(payloadField);
    return typeof payload === "string" ? payload : undefined;
  }

  private readShared(option: string): boolean {
    const { args } = this;
    if (option === "verbatim") this.isVerbatim = true;
    else if (option === "nostopwords") this.keepsStopWords = true;
    else if (option === "inorder") this.isInOrder = true;
    else if (option === "slop") this.slop = orUnlimited(args.integer("SLOP", -1), -1);
    else if (option === "timeout") this.budget = budgetFor(this.client, orUnlimited(args.integer("TIMEOUT"), 0));
    else if (option === "scorer") this.scorerName = args.text("SCORER");
    else if (option === "payload") this.payload = args.text("PAYLOAD");
    else if (option === "inkeys") this.keys = args.list("INKEYS");
    else if (option === "infields") this.fieldNames = args.list("INFIELDS");
    else if (option === "params") this.readParameters();
    else if (option === "dialect") this.readDialect();
    else if (option === "language") this.readLanguage();
    else if (option === "format") {
      if (keyword(args.text("FORMAT")) !== "string") throw unsupported("A FORMAT other than STRING");
    } else if (option === "explainscore" || option === "expander") throw unsupported(option.toUpperCase());
    else return option === "withcount" || option === "withoutcount";
    return true;
  }

  private readParameters(): void {
    const words = this.args.list("PARAMS");
    if (this.parameters.size > 0) throw failure("Multiple PARAMS are not allowed. Parameters can be defined only once");
    if (words.length === 0 || words.length % 2 === 1)
      throw failure("Parameters must be specified in PARAM VALUE pairs");
    for (let at = 0; at < words.length; at += 2) {
      if (this.parameters.has(words[at])) throw failure(`Duplicate parameter \`${clip(words[at])}\``);
      this.parameters.set(words[at], words[at + 1]);
    }
  }

  private readDialect(): void {
    if (this.args.remaining === 0) throw failure("Need an argument for DIALECT");
    this.dialect = Number(this.args.next());
    if (Number.isInteger(this.dialect) && this.dialect >= 1 && this.dialect <= DIALECT_MAX) return;
    throw failure(`DIALECT requires a non negative integer >=1 and <= ${DIALECT_MAX}`);
  }

  private readLanguage(): void {
    const language = languageNamed(this.args.text("LANGUAGE"));
    if (language === undefined) throw failure("No such language");
    this.language = language;
  }
}

const orUnlimited = (value: number, unlimited: number) => (value === unlimited ? Infinity : value);
