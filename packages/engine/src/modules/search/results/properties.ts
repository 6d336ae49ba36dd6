// The values that a reply or an expression can have of a matching document.
import type { Document } from "../documents/document.js";
import { type Cell, toNumber } from "../expressions/cells.js";
import type { Contents } from "../index/contents.js";
import { locate } from "../schema/locations.js";
import type { Field, Schema } from "../schema/schema.js";
import type { Request } from "./request.js";

/** Returns a reader for a field of the schema, or for any other place in a document. */
export function loaderOf(request: Request, name: string): (document: Document) => Cell | undefined {
  const { schema } = request.index;
  if (name === "__key") return ({ key }) => key;
  const location = locate(schema, name);
  if (!schema.isOnJson && schema.fields.get(name)?.type === "NUMERIC") {
    return (document) => toNumber(document.cellAt(location));
  }
  return (document) => document.cellAt(location, request.showsAllMatches);
}

/** Returns a reader for the value by which a field sorts, if the index holds that. */
export function sortKeyReaderOf(contents: Contents, field: Field): ((id: number) => Cell | undefined) | undefined {
  const texts = contents.sortKeys.get(field);
  if (field.type !== "NUMERIC") return texts && ((id) => texts.get(id));
  const numbers = contents.numbers.get(field)?.firsts;
  return (id) => {
    const value = numbers?.get(id);
    return Number.isNaN(value) ? undefined : value;
  };
}

/** All of a document, except the fields that only tell the index about it. */
export function contentsOf(request: Request, document: Document): [string, Cell][] {
  const entries = document.contents(request.showsAllMatches);
  const hidden = specialNamesOf(request.index.schema);
  return hidden.length === 0 ? entries : entries.filter(([name]) => !hidden.includes(name));
}

function specialNamesOf({ isOnJson, languageField, scoreField, payloadField }: Schema): string[] {
  return isOnJson ? [] : [languageField, scoreField, payloadField].flatMap((location) => location?.text ?? []);
}
