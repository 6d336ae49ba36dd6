import { clip } from "../../../base/protocol/errors.js";
import { parseLenientDouble } from "../../../base/text/doubles.js";
import { Arguments, withoutAt } from "../arguments.js";
import { failure } from "../errors.js";
import { beyond, circleClause, rangeClause } from "../query/conditions.js";
import type { Clause } from "../query/syntax.js";
import { type Highlighting, readHighlighting, readSummarizing, type Summarizing } from "./excerpts.js";
import type { Request } from "./request.js";

/** A value that a reply is to have, and the name that it gets there. */
export interface Wanted {
  readonly source: string;
  readonly name: string;
}

/** Reads the list of RETURN or LOAD, in which AS may follow each item. */
export function readWanted(words: readonly string[], option: string): Wanted[] {
  const args = new Arguments(words);
  const wanted: Wanted[] = [];
  while (args.remaining > 0) {
    const source = option === "LOAD" ? withoutAt(args.next()) : args.next();
    const isRenamed = args.accept("as");
    if (isRenamed && args.remaining === 0) throw failure(`${option} path AS name - must be accompanied with NAME`);
    wanted.push({ source, name: isRenamed ? args.next() : source });
  }
  return wanted;
}

/** Reads what follows LIMIT. */
export function readLimit(args: Arguments, max: number): { offset: number; count: number } {
  if (args.remaining < 2) throw failure("LIMIT requires two arguments");
  const [offset, count] = [args.next(), args.next()].map((word) => (/^\d+$/.test(word) ? Number(word) : Number.NaN));
  if (Number.isNaN(offset + count)) throw failure("LIMIT needs two numeric arguments");
  if (count === 0 && offset > 0) throw failure("The `offset` of the LIMIT must be 0 when `num` is 0");
  if (count > max) throw failure(`LIMIT exceeds maximum of ${max}`);
  if (offset > max) throw failure(`OFFSET exceeds maximum of ${max}`);
  return { offset, count };
}

function boundFrom(text: string, direction: 1 | -1): number {
  const isOpen = text.startsWith("(");
  const value = parseLenientDouble(isOpen ? text.slice(1) : text);
  if (value === undefined) throw failure(`Bad ${direction > 0 ? "lower" : "upper"} range: ${clip(text)}`);
  return isOpen ? beyond(value, direction) : value;
}

/** The options that only FT.SEARCH has. */
export class SearchOptions {
  hasContent = true;
  withScores = false;
  withPayloads = false;
  withSortKeys = false;
  limit = { offset: 0, count: 10 };
  sorting: { readonly name: string; readonly isDescending: boolean } | undefined;
  /** What RETURN asks for, by the name that each value gets. */
  wanted: Map<string, string> | undefined;
  highlighting: Highlighting | undefined;
  summarizing: Summarizing | undefined;
  readonly filters: Clause[] = [];

  constructor(private readonly request: Request) {
    request.readOptions((option) => this.read(option));
    if (this.wanted?.size === 0) this.hasContent = false;
    if (this.highlighting === undefined && this.summarizing === undefined) return;
    const { flags } = request.index.schema;
    if (flags.has("NOHL") || flags.has("NOOFFSETS")) {
      throw failure("Cannot use highlight/summarize because NOOFSETS was specified at index level");
    }
  }

  /** The fields that HIGHLIGHT and SUMMARIZE name. */
  get excerptedNames(): string[] {
    return [...(this.highlighting?.fields ?? []), ...(this.summarizing?.fields ?? [])];
  }

  private read(option: string): boolean {
    const { args } = this.request;
    if (option === "nocontent") this.hasContent = false;
    else if (option === "withscores") this.withScores = true;
    else if (option === "withpayloads") this.withPayloads = true;
    else if (option === "withsortkeys") this.withSortKeys = true;
    else if (option === "limit") this.limit = readLimit(args, this.request.resultsMax("search"));
    else if (option === "return") this.readReturn(args);
    else if (option === "highlight") this.highlighting = readHighlighting(args);
    else if (option === "summarize") this.summarizing = readSummarizing(args);
    else if (option === "sortby") this.readSorting(args);
    else if (option === "filter") this.filters.push(this.readRange(args));
    else if (option === "geofilter") this.filters.push(this.readCircle(args));
    else return false;
    return true;
  }

  /** Of two values with one name, the first counts. */
  private readReturn(args: Arguments): void {
    this.wanted ??= new Map();
    for (const { source, name } of readWanted(args.list("RETURN"), "RETURN")) {
      if (!this.wanted.has(name)) this.wanted.set(name, source);
    }
  }

  private readSorting(args: Arguments): void {
    if (this.sorting !== undefined) throw failure("Multiple SORTBY steps are not allowed");
    if (args.remaining === 0) throw failure("Bad SORTBY arguments");
    const name = withoutAt(args.next());
    const isDescending = args.accept("desc");
    if (!isDescending) args.accept("asc");
    this.sorting = { name, isDescending };
  }

  private readRange(args: Arguments): Clause {
    if (args.remaining < 3) throw failure("FILTER requires 3 arguments");
    const field = this.request.index.schema.fields.get(args.next());
    const range = { min: boundFrom(args.next(), 1), max: boundFrom(args.next(), -1) };
    return rangeClause(field?.type === "NUMERIC" ? field : undefined, range);
  }

  private readCircle(args: Arguments): Clause {
    if (args.remaining < 5) throw failure("GEOFILTER requires 5 arguments");
    const field = this.request.index.schema.fields.get(args.next());
    const centre = { longitude: args.number("<lon>"), latitude: args.number("<lat>") };
    return circleClause(field?.type === "GEO" ? field : undefined, centre, args.number("<radius>"), args.next());
  }
}
