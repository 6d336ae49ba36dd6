// What GROUPBY can work out for each group.
import { clip } from "../../../base/protocol/errors.js";
import type { Arguments } from "../arguments.js";
import type { Budget } from "../budget.js";
import { badArguments, failure } from "../errors.js";
import { bytesOfCell, type Cell, compareSortKeys, identityOf, isList, plain, toNumber } from "../expressions/cells.js";
import type { Reader, Row } from "./columns.js";

/** Takes the rows of one group. */
export interface Accumulator {
  add(row: Row): void;
  finish(): Cell;
}

interface Tools {
  /** Takes the next argument as a property's name. */
  property(): Reader;
  readonly args: Arguments;
  readonly budget: Budget;
  /** From 0 up to 1. */
  random(): number;
}

/** Reads the reducer's arguments, and returns a function that starts a group. */
type Reducer = (tools: Tools) => () => Accumulator;

const SAMPLE_SIZE_MAX = 1000;

const itemsOf = (cell: Cell | undefined): readonly Cell[] => {
  const value = plain(cell);
  if (value === undefined || value === null) return [];
  return isList(value) ? value : [cell as Cell];
};

/** A reducer that sees only numbers. */
function numeric(start: (tools: Tools) => () => { add(value: number): void; finish(): number }): Reducer {
  return (tools) => {
    const read = tools.property();
    const startGroup = start(tools);
    return () => {
      const { add, finish } = startGroup();
      return {
        add(row) {
          for (const item of itemsOf(read(row))) {
            const value = toNumber(item);
            if (value !== undefined) add(value);
          }
        },
        finish,
      };
    };
  };
}

const folding = (
  first: number,
  next: (held: number, value: number) => number,
  finish = (held: number, _count: number) => held,
) =>
  numeric(() => () => {
    let [held, count] = [first, 0];
    return {
      add(value) {
        held = next(held, value);
        count++;
      },
      finish: () => finish(held, count),
    };
  });

/** Welford's method, which loses no precision on large numbers that lie close together. */
const standardDeviation = numeric(() => () => {
  let [count, mean, squares] = [0, 0, 0];
  return {
    add(value) {
      const gap = value - mean;
      mean += gap / ++count;
      squares += gap * (value - mean);
    },
    finish: () => (count < 2 ? 0 : Math.sqrt(squares / (count - 1))),
  };
});

const quantile = numeric(({ args, budget }) => {
  const share = args.number("QUANTILE");
  if (!(share >= 0 && share <= 1)) throw failure("Percentage must be between 0.0 and 1.0");
  // A third argument tunes Redis's estimate. Ours is exact.
  if (args.remaining > 0) args.integer("<resolution>", 1);
  return () => {
    const values: number[] = [];
    return {
      add(value) {
        budget.allocate(24);
        values.push(value);
      },
      finish: () => Float64Array.from(values).sort()[Math.max(Math.ceil(share * values.length) - 1, 0)] ?? Number.NaN,
    };
  };
});

const distinct =
  (finish: (values: Map<string, Cell>) => Cell): Reducer =>
  ({ property, budget }) => {
    const read = property();
    return () => {
      const values = new Map<string, Cell>();
      return {
        add(row) {
          for (const item of itemsOf(read(row))) {
            budget.checkLength(bytesOfCell(item));
            const identity = identityOf(item);
            budget.spend(identity.length >> 2);
            if (values.has(identity)) continue;
            budget.allocate(64 + 2 * bytesOfCell(item));
            budget.checkCount(values.size);
            values.set(identity, item);
          }
        },
        finish: () => finish(values),
      };
    };
  };

const firstValue: Reducer = ({ property, args, budget }) => {
  const read = property();
  const readSortKey = args.accept("by") ? property() : () => undefined;
  const direction = args.accept("desc") ? -1 : 1;
  if (direction > 0) args.accept("asc");
  return () => {
    let best: { value: Cell; sortKey: Cell | undefined } | undefined;
    return {
      add(row) {
        const sortKey = plain(readSortKey(row)) ?? undefined;
        if (best !== undefined && compareSortKeys(sortKey, best.sortKey, direction) >= 0) return;
        best = { value: read(row) ?? null, sortKey };
        budget.allocate(bytesOfCell(best.value));
      },
      finish: () => best?.value ?? null,
    };
  };
};

const randomSample: Reducer = ({ property, args, random, budget }) => {
  const read = property();
  const size = args.integer("<sample size>");
  if (size > SAMPLE_SIZE_MAX) throw failure("Sample size too large");
  return () => {
    const sample: Cell[] = [];
    let seen = 0;
    return {
      add(row) {
        const cell = read(row);
        if (cell === undefined) return;
        const place = seen < size ? seen++ : Math.floor(random() * ++seen);
        if (place >= size) return;
        budget.allocate(bytesOfCell(cell));
        sample[place] = cell;
      },
      finish: () => sample,
    };
  };
};

const count: Reducer = ({ args }) => {
  if (args.remaining > 0) throw failure("Count accepts 0 values only");
  return () => {
    let rows = 0;
    return { add: () => void rows++, finish: () => rows };
  };
};

const add = (a: number, b: number) => a + b;

const REDUCERS: Record<string, Reducer> = {
  COUNT: count,
  COUNT_DISTINCT: distinct(({ size }) => size),
  COUNT_DISTINCTISH: distinct(({ size }) => size),
  TOLIST: distinct((values) => [...values.values()]),
  SUM: folding(0, add, (sum, length) => (length === 0 ? Number.NaN : sum)),
  AVG: folding(0, add, (sum, length) => sum / length),
  MIN: folding(Infinity, Math.min),
  MAX: folding(-Infinity, Math.max),
  STDDEV: standardDeviation,
  QUANTILE: quantile,
  FIRST_VALUE: firstValue,
  RANDOM_SAMPLE: randomSample,
};

/** `name` is in upper case. */
export function parseReducer(name: string, tools: Tools): () => Accumulator {
  if (!Object.hasOwn(REDUCERS, name)) throw failure(`No such reducer: ${clip(name)}`);
  const start = REDUCERS[name](tools);
  if (tools.args.remaining > 0) throw badArguments(name, `Unknown argument \`${clip(tools.args.next())}\``);
  return start;
}
