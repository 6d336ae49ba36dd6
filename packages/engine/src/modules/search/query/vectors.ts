// The two vector clauses: VECTOR_RANGE and KNN.
import { clip } from "../../../base/protocol/errors.js";
import { keyword } from "../../../base/text/bytes.js";
import { blobBytesOf, type Vector, vectorFromBlob } from "../documents/vectors.js";
import { failure } from "../errors.js";
import type { VectorField } from "../schema/schema.js";
import { readAttributes, TUNING_ATTRIBUTES } from "./attributes.js";
import type { Mention, QueryReader } from "./reader.js";
import type { Clause, Nearest } from "./syntax.js";

const misread = (reason: string) => failure(`Error parsing vector similarity query: ${reason}`);

function readVector(reader: QueryReader, field: VectorField): Vector {
  const blob = reader.parameter();
  if (blob === undefined) throw reader.error();
  const vector = vectorFromBlob(blob, field);
  if (vector !== undefined) return vector.slice();
  throw misread(
    `query vector blob size (${blob.length}) does not match index's expected size (${blobBytesOf(field)}).`,
  );
}

/** Takes what follows `[VECTOR_RANGE`. */
export function readBall(reader: QueryReader, mention: Mention): Clause {
  const field = reader.field(mention, "VECTOR") as VectorField;
  const radius = reader.number();
  if (radius < 0) throw misread(`negative radius (${radius}) given in a range query`);
  const centre = readVector(reader, field);
  reader.expect("]");
  return { kind: "ball", field, centre, radius };
}

/** Takes `=> [KNN count @field $vector ...]`, if that comes next. */
export function readNearest(reader: QueryReader): Nearest | undefined {
  if (reader.isFirstDialect || reader.take(/=>\s*\[/y) === undefined) return undefined;
  reader.require(/knn\b/iy);
  const count = reader.number();
  if (!Number.isInteger(count) || count < 0) throw reader.error();
  const field = reader.field(reader.mention(), "VECTOR") as VectorField;
  const vector = readVector(reader, field);
  let alias: string | undefined;
  while (!reader.accept("]")) {
    const [option, value] = [keyword(reader.requireTerm()), reader.requireTerm()];
    if (option === "as") alias = value;
    else if (!TUNING_ATTRIBUTES.includes(option)) {
      throw failure(`Error parsing vector similarity parameters: Invalid option ${clip(option)}`);
    }
  }
  const yielded = readAttributes(reader)?.distanceName;
  if (alias !== undefined && yielded !== undefined) {
    throw failure(`Distance field was specified twice for vector query: ${clip(alias)} and ${clip(yielded)}`);
  }
  return { field, count, vector, distanceName: alias ?? yielded ?? `__${field.name}_score` };
}
