import { mapReply, type Reply, Status } from "../../../base/protocol/reply.js";
import { type Cell, formatCellNumber, isList, Spelled } from "../expressions/cells.js";

/** A map whose names are simple strings, as RediSearch sends them. Entries that are undefined are left out. */
export function labelled(entries: Record<string, Reply | undefined>): Reply {
  return mapReply(
    Object.entries(entries).flatMap(([name, value]) => (value === undefined ? [] : [new Status(name), value])),
  );
}

function cellReply(cell: Cell): Reply {
  if (cell instanceof Spelled) return cell.text;
  if (isList(cell)) return cell.map(cellReply);
  return typeof cell === "number" ? formatCellNumber(cell) : cell;
}

export function fieldsReply(fields: Iterable<readonly [string, Cell | undefined]>): Reply {
  const items: Reply[] = [];
  for (const [name, cell] of fields) if (cell !== undefined) items.push(name, cellReply(cell));
  return mapReply(items);
}

/** The RESP3 form of FT.SEARCH's and FT.AGGREGATE's replies. */
export function resultsMap(total: number, results: Record<string, Reply | undefined>[]): Reply {
  return labelled({
    attributes: [],
    format: new Status("STRING"),
    results: results.map((result) => labelled({ ...result, values: [] })),
    total_results: total,
    warning: [],
  });
}
