import { clip } from "../../../base/protocol/errors.js";
import { keyword } from "../../../base/text/bytes.js";
import { parseDouble } from "../../../base/text/doubles.js";
import { failure } from "../errors.js";
import { PARAMETER, type QueryReader } from "./reader.js";
import type { Attributes } from "./syntax.js";

/** These tune an approximate search, and ours is exact. */
export const TUNING_ATTRIBUTES = [
  "batch_size",
  "ef_runtime",
  "epsilon",
  "hybrid_policy",
  "search_buffer_capacity",
  "search_window_size",
  "shard_k_ratio",
  "use_search_history",
];

const OPENING = /=>\s*\{/y;

function attribute(name: string, text: string): Attributes {
  const invalid = failure(`Invalid value (${clip(text)}) for \`${name}\``);
  const number = parseDouble(text) ?? Number.NaN;
  const isOn = /^(?:true|1)$/i.test(text);
  switch (name) {
    case "weight":
      if (!(number >= 0)) throw invalid;
      return { weight: number };
    case "slop":
      if (!Number.isInteger(number) || number < -1) throw invalid;
      return { slop: number < 0 ? Infinity : number };
    case "inorder":
    case "phonetic":
      if (!isOn && !/^(?:false|0)$/i.test(text)) throw invalid;
      return name === "inorder" ? { isInOrder: isOn } : { isPhonetic: isOn };
    case "yield_distance_as":
      return { distanceName: text };
    default:
      if (!TUNING_ATTRIBUTES.includes(name)) throw failure(`Invalid attribute ${clip(name)}`);
      return {};
  }
}

/** Takes `=> { $name: value; ... }`, if that comes next. */
export function readAttributes(reader: QueryReader): Attributes | undefined {
  if (reader.take(OPENING) === undefined) return undefined;
  const attributes: Attributes = {};
  while (!reader.accept("}")) {
    const name = keyword(reader.require(PARAMETER).slice(1));
    reader.expect(":");
    Object.assign(attributes, attribute(name, reader.takeAdjacent(/\s*\.\d+/y)?.trim() ?? reader.requireTerm()));
    if (reader.peek() !== "}") reader.expect(";");
  }
  return attributes;
}
