import { ReplyError } from "../../../base/protocol/reply.js";
import { parsePath } from "../../json/path/parser.js";
import type { Location, Schema } from "./schema.js";

/** A text that is no JSONPath gives a location at which no JSON document has a value. */
export function locationOf(text: string, isOnJson: boolean): Location {
  if (!isOnJson) return { text };
  try {
    // Search reads `$name` as `$.name`, though the JSON commands do not.
    return { text, path: parsePath(text.replace(/^\$(?=\w)/, "$$.")) };
  } catch (error) {
    if (error instanceof ReplyError) return { text };
    throw error;
  }
}

/** What a name in a query stands for: a field of the schema, or else any other place in the document. */
export function locate({ fields, isOnJson }: Pick<Schema, "fields" | "isOnJson">, name: string): Location {
  return fields.get(name)?.location ?? locationOf(name, isOnJson && name.startsWith("$"));
}
