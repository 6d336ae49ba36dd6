import type { Protocol, Reply } from "../../../base/protocol/reply.js";
import { failure } from "../errors.js";
import { bytesOfCell } from "../expressions/cells.js";
import { fieldsReply, resultsMap } from "../results/replies.js";
import type { Request } from "../results/request.js";
import { Pipeline } from "./pipeline.js";
import type { AggregateOptions } from "./steps.js";

export interface Table {
  readonly total: number;
  readonly rows: readonly Reply[];
  /** An estimate of the rows' memory. */
  readonly bytes: number;
}

/** Works out the whole answer, even for a cursor, so that no later write can change a part of it. */
export function aggregate(request: Request, options: AggregateOptions): Table {
  const pipeline = new Pipeline(request, request.match(), options);
  const rowsMax = request.resultsMax("aggregate");
  const rows: Reply[] = [];
  let bytes = 0;
  for (const row of pipeline.run()) {
    if (rows.length === rowsMax)
      throw failure(`The result has more than ${rowsMax} rows (search-max-aggregate-results)`);
    const fields = pipeline.columns.fieldsOf(row);
    const rowBytes = fields.reduce((sum, [, cell]) => sum + 24 + bytesOfCell(cell), 128);
    request.budget.allocate(rowBytes);
    bytes += rowBytes;
    rows.push(fieldsReply(fields));
  }
  return { total: pipeline.total, rows, bytes };
}

export function tableReply(protocol: Protocol, total: number, rows: readonly Reply[]): Reply {
  if (protocol === 2) return [total, ...rows];
  return resultsMap(
    total,
    rows.map((row) => ({ extra_attributes: row })),
  );
}
