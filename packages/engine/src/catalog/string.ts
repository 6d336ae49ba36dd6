import { TYPE } from "../codec/format.js";
import { parseInt64 } from "../text/integers.js";
import { type MutableString, viewBytes } from "../types/string.js";
import type { DataType } from "./data-type.js";

const EMBEDDED_LENGTH_MAX = 44;

export const STRING: DataType<string | MutableString> = {
  eventLetter: "$",
  encoding(value) {
    if (typeof value !== "string") return value.encoding;
    if (value.length > EMBEDDED_LENGTH_MAX) return "raw";
    return parseInt64(value) === undefined ? "embstr" : "int";
  },
  copy: (value) => (typeof value === "string" ? value : value.clone()),
  digest: (value, add) => add([value.slice()]),
  rdbType: () => TYPE.string,
  write(output, value) {
    if (typeof value === "string") output.string(value);
    else output.blob(viewBytes(value));
  },
  readers: { [TYPE.string]: (input) => input.once(() => input.stringValue()) },
};
