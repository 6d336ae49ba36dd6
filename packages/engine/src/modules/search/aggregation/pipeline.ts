import { clip } from "../../../base/protocol/errors.js";
import { Arguments, withoutAt } from "../arguments.js";
import type { Budget } from "../budget.js";
import type { Document } from "../documents/document.js";
import { failure } from "../errors.js";
import { bytesOfCell, type Cell, compareSortKeys, isTrue, plain } from "../expressions/cells.js";
import { parseExpression } from "../expressions/parser.js";
import { seek } from "../index/ids.js";
import type { Matches } from "../matching/matches.js";
import { Shortlist } from "../matching/shortlist.js";
import { contentsOf, loaderOf, sortKeyReaderOf } from "../results/properties.js";
import type { Request } from "../results/request.js";
import type { Wanted } from "../results/search-options.js";
import { SOUND_MARK, spellingOf } from "../text/languages.js";
import { Columns, type Reader, type Row } from "./columns.js";
import { group } from "./grouping.js";
import { parseReducer } from "./reducers.js";
import type { AggregateOptions, Arranging, Reduction, Step } from "./steps.js";

/** SORTBY without LIMIT or MAX keeps this many rows, as in Redis. */
const SORTED_COUNT = 10;
const ROW_BYTES = 160;

/** Takes a row and may change it. Returns false to drop it. */
type RowStep = (row: Row) => boolean;
type Stage = (rows: Iterable<Row>) => Iterable<Row>;

function* passing(rows: Iterable<Row>, steps: readonly RowStep[], budget: Budget): Generator<Row> {
  for (const row of rows) {
    budget.spend(32 + 16 * steps.length);
    if (steps.every((step) => step(row))) yield row;
  }
}

/** The steps of FT.AGGREGATE. Rows pass through them one at a time, and only SORTBY and GROUPBY hold any. */
export class Pipeline {
  columns = new Columns();
  /** How many rows there were before any LIMIT. It is final once `run` has given its last row. */
  total: number;
  private readonly stages: Stage[] = [];
  /** The steps since the last stage. They run in one loop, so that their number takes no stack. */
  private rowSteps: RowStep[] = [];
  private readonly budget: Budget;
  private isGrouped = false;
  private loadsAll = false;
  /** Once a FILTER has come, `total` is right only if every row passes through it. */
  private isFiltered = false;

  /** Throws if a step is unsound, before any row has been read. */
  constructor(
    private readonly request: Request,
    private readonly matches: Matches,
    options: AggregateOptions,
  ) {
    this.budget = request.budget;
    this.total = matches.count;
    for (const [name, distances] of matches.distances) this.fill(name, ({ id }) => distances.get(id as number));
    if (options.addsScores) this.addScores();
    for (const step of options.steps) this.add(step);
    this.addStage((rows) => rows);
  }

  run(): Iterable<Row> {
    return this.stages.reduce((rows, stage) => stage(rows), this.source() as Iterable<Row>);
  }

  private *source(): Generator<Row> {
    const { ids, nearestIds } = this.matches;
    const { documents } = this.request.index.contents;
    for (const id of nearestIds ?? documents.oldestFirst(ids, this.budget)) yield { id, cells: [] };
  }

  private addScores(): void {
    const { ids } = this.matches;
    const ranks = this.matches.ranks(this.request.scorer());
    this.fill("__score", ({ id }) => ranks[seek(ids, 0, id as number)]);
  }

  private add(step: Step): void {
    if (step.kind === "load") this.load(step.wanted);
    else if (step.kind === "group") this.group(step.names, step.reductions);
    else if (step.kind === "arrange") this.arrange(step);
    else if (step.kind === "apply") this.fill(step.name, this.compile(step.expression));
    else this.filter(this.compile(step.expression));
  }

  private addStage(stage: Stage): void {
    const { rowSteps } = this;
    this.stages.push((rows) => stage(passing(rows, rowSteps, this.budget)));
    this.rowSteps = [];
  }

  private fill(name: string, read: Reader): void {
    const place = this.columns.add(name);
    this.rowSteps.push((row) => {
      row.cells[place] = read(row);
      return true;
    });
  }

  private filter(read: Reader): void {
    this.isFiltered = true;
    this.rowSteps.push((row) => {
      const passes = isTrue(read(row) ?? null);
      if (!passes) this.total--;
      return passes;
    });
  }

  private compile(text: string): Reader {
    const { matches, budget } = this;
    const expression = parseExpression<Row>(text, {
      property: (name) => this.reader(name, (quoted) => `Property ${quoted} not loaded nor in pipeline`, false),
      parameters: this.request.parameters,
      matchedTerms: ({ id }) =>
        id === undefined ? [] : matches.termsIn(id).flatMap(({ text }) => (text < SOUND_MARK ? spellingOf(text) : [])),
    });
    return (row) => expression(row, budget);
  }

  private documentOf(row: Row): Document {
    row.document ??= this.request.index.documentOf(row.id as number, this.budget);
    return row.document;
  }

  private load(wanted: readonly Wanted[] | "all"): void {
    if (this.isGrouped) throw failure("LOAD cannot be applied after projectors or reducers");
    if (wanted === "all") {
      this.loadsAll = true;
      this.rowSteps.push((row) => {
        row.contents = contentsOf(this.request, this.documentOf(row));
        return true;
      });
      return;
    }
    for (const { source, name } of wanted) {
      const load = loaderOf(this.request, source);
      if (!this.columns.has(name)) this.fill(name, (row) => load(this.documentOf(row)));
    }
  }

  /**
   * Returns a reader for a property, or throws the error that `complain` words. A SORTABLE field needs no LOAD, and then
   * has the form in which it sorts. Redis loads any other field of the schema too, except for an expression.
   */
  private reader(name: string, complain: (quoted: string) => string, mayLoad = true): Reader {
    const { schema, contents } = this.request.index;
    const field = this.isGrouped || this.columns.has(name) ? undefined : schema.fields.get(name);
    const isSortable = field?.flags.has("SORTABLE");
    const readSortKey =
      field && isSortable && !this.loadsAll && !schema.isOnJson ? sortKeyReaderOf(contents, field) : undefined;
    if (readSortKey !== undefined) this.fill(name, ({ id }) => readSortKey(id as number));
    else if (field !== undefined && (mayLoad || isSortable || this.loadsAll)) this.load([{ source: name, name }]);
    if (!this.columns.has(name)) throw failure(complain(`\`${clip(name)}\``));
    const place = this.columns.add(name);
    return (row) => row.cells[place];
  }

  private group(names: readonly string[], reductions: readonly Reduction[]): void {
    const { budget } = this;
    const keys = names.map((name) => this.reader(name, (quoted) => `No such property ${quoted}`));
    const reducers = reductions.map(({ reducer, args: words }) => {
      const args = new Arguments(words);
      const complain = (quoted: string) => `Property is not present in document or pipeline: ${quoted}`;
      const property = () => this.reader(withoutAt(args.text(reducer)), complain);
      return parseReducer(reducer, { args, property, budget, random: () => this.request.client.lane.host.random() });
    });
    this.addStage((rows) => {
      const groups = group(rows, keys, reducers, budget);
      this.total = groups.length;
      return groups;
    });
    this.isGrouped = true;
    this.columns = new Columns();
    for (const name of [...names, ...reductions.map((reduction) => reduction.name)]) {
      if (this.columns.has(name)) throw failure(`Property \`${clip(name)}\` specified more than once`);
      this.columns.add(name);
    }
  }

  private arrange({ keys = [], offset, count = keys.length > 0 ? SORTED_COUNT : Infinity }: Arranging): void {
    const { budget, isFiltered } = this;
    const complain = (quoted: string) => `Property ${quoted} not loaded nor in schema`;
    const readers = keys.map(({ name, direction }) => ({ read: this.reader(name, complain), direction }));
    function compare(a: Row, b: Row): number {
      for (const { read, direction } of readers) {
        const order = compareSortKeys(plain(read(a)), plain(read(b)), direction);
        if (order !== 0) return order;
      }
      return 0;
    }
    // As in FT.SEARCH, a descending order puts the later of two level rows first.
    const tieDirection = readers.at(-1)?.direction ?? 1;
    this.addStage(function* (rows) {
      if (readers.length === 0 && count > 0 && !isFiltered) return yield* slice(rows, offset, count);
      const shortlist = new Shortlist<[Row, number]>(
        offset + count,
        ([a, aPlace], [b, bPlace]) => compare(a, b) || tieDirection * (aPlace - bPlace),
        budget,
      );
      let place = 0;
      for (const row of rows) {
        if (shortlist.offer([row, place++])) budget.allocate(ROW_BYTES + bytesOfCell(row.cells as Cell[]));
      }
      for (const [row] of shortlist.finish().slice(offset)) yield row;
    });
  }
}

function* slice(rows: Iterable<Row>, offset: number, count: number): Generator<Row> {
  let seen = 0;
  for (const row of rows) {
    if (seen++ >= offset) yield row;
    if (seen === offset + count) return;
  }
}
