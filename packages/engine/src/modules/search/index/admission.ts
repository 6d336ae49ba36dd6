import type { Budget } from "../budget.js";
import type { Document } from "../documents/document.js";
import { isTrue } from "../expressions/cells.js";
import { parseExpression } from "../expressions/parser.js";
import { locate } from "../schema/locations.js";
import type { Schema } from "../schema/schema.js";

/** Returns the test of an index's FILTER. */
export function filterOf(schema: Schema): (document: Document, budget: Budget) => boolean {
  if (schema.filter === undefined) return () => true;
  const expression = parseExpression<Document>(schema.filter, {
    isForgiving: true,
    property(name) {
      const location = locate(schema, name);
      return name === "__key" ? ({ key }) => key : (document) => document.cellAt(location);
    },
  });
  return (document, budget) => isTrue(expression(document, budget));
}
