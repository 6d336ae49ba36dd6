// The arguments of FT.AGGREGATE, as a list of steps.
import { clip } from "../../../base/protocol/errors.js";
import { keyword } from "../../../base/text/bytes.js";
import { type Arguments, withoutAt } from "../arguments.js";
import { badArguments, failure } from "../errors.js";
import { CURSOR_IDLE_MS_MAX, STEPS_MAX } from "../limits.js";
import type { Request } from "../results/request.js";
import { readLimit, readWanted, type Wanted } from "../results/search-options.js";

export interface Reduction {
  readonly reducer: string;
  readonly args: readonly string[];
  readonly name: string;
}

/** As in Redis, SORTBY and LIMIT are one step, in the place of the first, unless GROUPBY stands between them. */
export interface Arranging {
  readonly kind: "arrange";
  keys?: readonly { readonly name: string; readonly direction: number }[];
  offset: number;
  count?: number;
}

export type Step =
  | { readonly kind: "load"; readonly wanted: readonly Wanted[] | "all" }
  | { readonly kind: "apply"; readonly expression: string; readonly name: string }
  | { readonly kind: "filter"; readonly expression: string }
  | { readonly kind: "group"; readonly names: readonly string[]; readonly reductions: readonly Reduction[] }
  | Arranging;

export interface CursorOptions {
  count: number;
  idleMs: number;
}

function readGrouping(args: Arguments): Step {
  const names = args.list("GROUPBY").map((word) => {
    if (word.startsWith("@")) return word.slice(1);
    throw badArguments("GROUPBY", `Unknown property \`${clip(word)}\`. Did you mean \`@${clip(word)}\`?`);
  });
  const reductions: Reduction[] = [];
  while (args.accept("reduce")) {
    const reducer = args.text("REDUCE");
    const words = args.list(reducer);
    const generated = `__generated_alias${keyword(reducer + words.map(withoutAt).join(","))}`;
    reductions.push({
      reducer: reducer.toUpperCase(),
      args: words,
      name: args.accept("as") ? args.text("AS") : generated,
    });
  }
  return { kind: "group", names, reductions };
}

function readSortKeys(args: Arguments): Arranging["keys"] {
  const keys: { name: string; direction: number }[] = [];
  for (const word of args.list("SORTBY")) {
    const last = keys.at(-1);
    if (word.startsWith("@")) keys.push({ name: word.slice(1), direction: 1 });
    else if (last !== undefined && /^(?:asc|desc)$/i.test(word)) last.direction = keyword(word) === "asc" ? 1 : -1;
    else throw failure(`MISSING ASC or DESC after sort field (${clip(word)})`);
  }
  return keys;
}

export class AggregateOptions {
  readonly steps: Step[] = [];
  addsScores = false;
  cursor: CursorOptions | undefined;

  constructor(private readonly request: Request) {
    request.readOptions((option) => this.read(option));
  }

  private read(option: string): boolean {
    const { steps } = this;
    const { args } = this.request;
    if (option === "load") {
      steps.push({ kind: "load", wanted: args.accept("*") ? "all" : readWanted(args.list("LOAD"), "LOAD") });
    } else if (option === "apply") {
      const expression = args.text("APPLY");
      steps.push({ kind: "apply", expression, name: args.accept("as") ? args.text("AS") : expression });
    } else if (option === "filter") steps.push({ kind: "filter", expression: args.text("FILTER") });
    else if (option === "groupby") steps.push(readGrouping(args));
    else if (option === "sortby") this.readSorting(args);
    else if (option === "limit") Object.assign(this.arranging(), readLimit(args, this.request.resultsMax("aggregate")));
    else if (option === "addscores") this.addsScores = true;
    else if (option === "withcursor") this.readCursor(args);
    else return false;
    if (steps.length > STEPS_MAX) throw failure(`FT.AGGREGATE may have ${STEPS_MAX} steps`);
    return true;
  }

  private arranging(): Arranging {
    const last = this.steps.findLast(({ kind }) => kind === "arrange" || kind === "group");
    if (last?.kind === "arrange") return last;
    const step: Arranging = { kind: "arrange", offset: 0 };
    this.steps.push(step);
    return step;
  }

  private readSorting(args: Arguments): void {
    const step = this.arranging();
    if (step.keys !== undefined) {
      throw failure("Multiple SORTBY steps are not allowed. Sort multiple fields in a single step");
    }
    step.keys = readSortKeys(args);
    const max = args.accept("max") ? args.integer("MAX") : 0;
    if (max > 0 && step.count !== 0) step.count = max;
  }

  private readCursor(args: Arguments): void {
    this.cursor = { count: 1000, idleMs: CURSOR_IDLE_MS_MAX };
    for (;;) {
      if (args.accept("count")) this.cursor.count = args.integer("COUNT", 1);
      else if (args.accept("maxidle")) this.cursor.idleMs = Math.min(args.integer("MAXIDLE", 1), CURSOR_IDLE_MS_MAX);
      else return;
    }
  }
}
