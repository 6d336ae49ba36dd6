// FT.SEARCH: puts the matches in order, and replies with one page of them.
import { clip } from "../../../base/protocol/errors.js";
import { Double, type Reply } from "../../../base/protocol/reply.js";
import { formatDouble } from "../../../base/text/doubles.js";
import type { Document } from "../documents/document.js";
import { failure } from "../errors.js";
import { type Cell, type Cells, compareSortKeys, plain, toText } from "../expressions/cells.js";
import type { Matches } from "../matching/matches.js";
import { firstPositions, lowestPositions } from "../matching/shortlist.js";
import { appliedTo, Excerpts } from "./excerpts.js";
import { contentsOf, loaderOf, sortKeyReaderOf } from "./properties.js";
import { fieldsReply, resultsMap } from "./replies.js";
import type { Request } from "./request.js";
import { SearchOptions } from "./search-options.js";

function sortKeyReply(cell: Cell | undefined): Reply {
  const value = plain(cell) ?? null;
  if (value === null) return null;
  return typeof value === "number" ? `#${formatDouble(value)}` : `$${toText(value)}`;
}

class Page {
  private readonly options: SearchOptions;
  private readonly matches: Matches;
  private readonly loaders: { name: string; source: string; load(document: Document): Cell | undefined }[] | undefined;
  /** Both have an item for each of the matches, if they are needed. */
  private ranks: Float64Array = new Float64Array(0);
  private sortKeys: Cells = [];

  constructor(private readonly request: Request) {
    this.options = new SearchOptions(request);
    this.matches = request.match(this.options.filters);
    const { wanted } = this.options;
    this.loaders =
      wanted && Array.from(wanted, ([name, source]) => ({ name, source, load: loaderOf(request, source) }));
    for (const name of this.options.excerptedNames) {
      if (!request.index.schema.fields.has(name)) throw failure(`No such property \`${clip(name)}\``);
    }
  }

  reply(): Reply {
    const results = this.positions().map((position) => this.resultAt(position));
    const { count } = this.matches;
    if (this.request.client.protocol === 3) return resultsMap(count, results);
    return [count, ...results.flatMap((result) => Object.values(result).filter((part) => part !== undefined))];
  }

  /** The page, as positions among the matches. */
  private positions(): number[] {
    const { request, matches } = this;
    const { limit, sorting, withScores } = this.options;
    const scorer = request.scorer();
    const readSortKey = sorting && this.sortKeyReader(sorting.name);
    if (limit.count === 0) return [];
    const { ids } = matches;
    const { stamps } = request.index.contents.documents;
    if (withScores || sorting === undefined) this.ranks = matches.ranks(scorer);
    const { ranks, sortKeys } = this;
    const byAge = (a: number, b: number) => stamps.get(ids[a]) - stamps.get(ids[b]);
    const end = limit.offset + limit.count;
    if (readSortKey === undefined) return lowestPositions(ranks, -1, end, byAge, request.budget).slice(limit.offset);
    request.budget.allocate(24 * ids.length);
    for (let at = 0; at < ids.length; at++) sortKeys.push(plain(readSortKey(ids[at])) ?? undefined);
    const direction = sorting?.isDescending ? -1 : 1;
    const compare = (a: number, b: number) =>
      compareSortKeys(sortKeys[a], sortKeys[b], direction) || direction * byAge(a, b);
    return firstPositions(ids.length, end, compare, request.budget).slice(limit.offset);
  }

  private sortKeyReader(name: string): (id: number) => Cell | undefined {
    const { index, budget } = this.request;
    const distances = this.matches.distances.get(name);
    if (distances !== undefined) return (id) => distances.get(id);
    const field = index.schema.fields.get(name);
    if (field === undefined) throw failure(`Property \`${clip(name)}\` not loaded nor in schema`);
    const load = loaderOf(this.request, name);
    return sortKeyReaderOf(index.contents, field) ?? ((id) => load(index.documentOf(id, budget)));
  }

  private resultAt(position: number): Record<string, Reply | undefined> {
    const { request } = this;
    const { withScores, withPayloads, withSortKeys, hasContent } = this.options;
    const id = this.matches.ids[position];
    request.budget.allocate(512);
    const fields = hasContent ? this.fieldsOf(id, this.sortKeys[position]) : undefined;
    return {
      id: request.index.contents.documents.keyOf(id),
      score: withScores ? new Double(this.ranks[position]) : undefined,
      payload: withPayloads ? (request.payloadOf(id) ?? null) : undefined,
      sortkey: withSortKeys ? sortKeyReply(this.shownSortKey(position, fields)) : undefined,
      extra_attributes: fields && fieldsReply(fields),
    };
  }

  /** Unless the field is SORTABLE, Redis shows the value that it has loaded for the reply, even a number as text. */
  private shownSortKey(position: number, fields: ReadonlyMap<string, Cell | undefined> | undefined): Cell | undefined {
    const { sorting } = this.options;
    const field = sorting && this.request.index.schema.fields.get(sorting.name);
    const loaded = field?.flags.has("SORTABLE") === false ? fields?.get(field.name) : undefined;
    return loaded ?? this.sortKeys[position];
  }

  /** As in Redis, distances come first, then the field to sort by, and then those that are named for excerpts. */
  private fieldsOf(id: number, sortKey: Cell | undefined): Map<string, Cell | undefined> {
    const { request, loaders } = this;
    const { distances } = this.matches;
    const { sorting } = this.options;
    const document = request.index.documentOf(id, request.budget);
    const isWanted = (name: string) => this.options.wanted?.has(name) ?? true;
    const fields = new Map<string, Cell | undefined>();
    for (const [name, byId] of distances) if (isWanted(name)) fields.set(name, byId.get(id));
    if (sorting !== undefined && isWanted(sorting.name)) fields.set(sorting.name, sortKey);
    if (loaders === undefined) {
      for (const name of this.options.excerptedNames) fields.set(name, fields.get(name));
      for (const [name, cell] of contentsOf(request, document)) {
        if (!distances.has(name)) fields.set(name, this.excerpt(id, document, name, cell));
      }
    }
    for (const { name, source, load } of loaders ?? []) {
      request.budget.allocate(128);
      fields.set(name, distances.get(source)?.get(id) ?? this.excerpt(id, document, source, load(document)));
    }
    return fields;
  }

  private excerpt<Other>(id: number, document: Document, name: string, cell: string | Other): string | Other {
    const highlighting = appliedTo(this.options.highlighting, name);
    const summarizing = appliedTo(this.options.summarizing, name);
    if (typeof cell !== "string" || (highlighting === undefined && summarizing === undefined)) return cell;
    const { index, budget } = this.request;
    const { contents, schema } = index;
    const field = schema.fields.get(name) ?? contents.text.fields.find(({ location }) => location.text === name);
    if (field?.type !== "TEXT") return cell;
    const terms = this.matches.termsIn(id);
    if (terms.length === 0 && highlighting !== undefined) return cell;
    const excerpts = new Excerpts(cell, budget);
    excerpts.findHits(field, terms, contents.languageOf(document), schema.stopWords);
    return summarizing === undefined ? excerpts.highlight(highlighting) : excerpts.summarize(summarizing, highlighting);
  }
}

export const search = (request: Request): Reply => new Page(request).reply();
