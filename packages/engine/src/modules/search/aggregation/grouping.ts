import type { Budget } from "../budget.js";
import { bytesOfCell, type Cell, identityOf, isList } from "../expressions/cells.js";
import type { Reader, Row } from "./columns.js";
import type { Accumulator } from "./reducers.js";

const GROUP_BYTES = 160;
const ACCUMULATOR_BYTES = 400;

/** A row whose values are lists belongs to a group for each combination of their items. */
function* combinations(cells: readonly Cell[]): Generator<Cell[]> {
  const choices = cells.map((cell) => (isList(cell) ? (cell.length > 0 ? cell : [null]) : [cell]));
  const picks = choices.map(() => 0);
  for (let turned = 0; turned >= 0; ) {
    yield picks.map((pick, at) => choices[at][pick]);
    for (turned = picks.length - 1; turned >= 0 && ++picks[turned] === choices[turned].length; turned--)
      picks[turned] = 0;
  }
}

/** Returns a row for each group, with its keys and then what each reducer gives. */
export function group(rows: Iterable<Row>, keys: Reader[], reducers: (() => Accumulator)[], budget: Budget): Row[] {
  const groups = new Map<string, { cells: Cell[]; accumulators: Accumulator[] }>();
  for (const row of rows) {
    const own = keys.map((read) => read(row) ?? null);
    for (const cells of own.some(isList) ? combinations(own) : [own]) {
      budget.checkLength(bytesOfCell(cells));
      const identity = identityOf(cells);
      budget.spend(32 + identity.length + 16 * reducers.length);
      let found = groups.get(identity);
      if (found === undefined) {
        budget.allocate(GROUP_BYTES + 2 * bytesOfCell(cells) + ACCUMULATOR_BYTES * reducers.length);
        budget.checkCount(groups.size);
        found = { cells, accumulators: reducers.map((start) => start()) };
        groups.set(identity, found);
      }
      for (const accumulator of found.accumulators) accumulator.add(row);
    }
  }
  return Array.from(groups.values(), ({ cells, accumulators }) => ({
    cells: [...cells, ...accumulators.map((accumulator) => accumulator.finish())],
  }));
}
