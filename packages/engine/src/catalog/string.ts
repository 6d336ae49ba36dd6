import { TYPE } from "../codec/format.js";
import type { Output, Writing } from "../codec/output.js";
import { parseInt64 } from "../text/integers.js";
import { type MutableString, viewBytes } from "../types/string.js";
import type { DataType } from "./data-type.js";

const EMBEDDED_LENGTH_MAX = 44;

function* writePages(output: Output, length: number, pages: Iterable<Buffer>): Writing {
  output.length(length);
  for (const page of pages) yield output.bytes(page);
}

export const STRING: DataType<string | MutableString> = {
  eventLetter: "$",
  encoding(value) {
    if (typeof value !== "string") return value.encoding;
    if (value.length > EMBEDDED_LENGTH_MAX) return "raw";
    return parseInt64(value) === undefined ? "embstr" : "int";
  },
  copy: (value) => (typeof value === "string" ? value : value.clone()),
  objectType: 0,
  digest: (value, digest) => digest.mix(typeof value === "string" ? value : viewBytes(value)),
  rdbType: () => TYPE.string,
  write(output, value, _version, isSliced) {
    if (typeof value !== "string")
      return writePages(output, value.length, isSliced ? value.freeze() : [viewBytes(value)]);
    output.string(value);
    return [];
  },
  readers: { [TYPE.string]: (input) => input.once(() => input.stringValue()) },
};
