import { frozen } from "../../base/structures/freeze.js";
import { parseInt64 } from "../../base/text/integers.js";
import { check, TYPE } from "../codec/format.js";
import type { Input, Reading } from "../codec/input.js";
import type { Output, Writing } from "../codec/output.js";
import { StringPieces } from "../codec/string-pieces.js";
import { BUFFERED_BYTES_MIN, loadedString, MUTABLE_BYTES_MAX, type MutableString, viewBytes } from "../types/string.js";
import type { DataType } from "./data-type.js";

const EMBEDDED_LENGTH_MAX = 44;

function* writePages(output: Output, length: number, pages: Iterable<Buffer>): Writing {
  output.length(length);
  for (const page of pages) yield output.bytes(page);
}

/** Returns undefined, and consumes nothing, if the string is too long to be read in one step. */
export const readShortString = (input: Input) => (input.hasLongString(BUFFERED_BYTES_MIN) ? undefined : input.string());

/** A long string's length comes first, so its buffer is filled as the bytes come. */
function* readString(input: Input): Reading<string | MutableString> {
  const source = yield* input.once(() => readShortString(input) ?? new StringPieces(input));
  if (typeof source === "string") return source;
  check(source.length <= MUTABLE_BYTES_MAX, "a string is too long");
  input.room?.claim(source.length);
  const buffer = Buffer.allocUnsafeSlow(source.length);
  for (let at = 0; at < buffer.length; ) at += (yield* source.next()).copy(buffer, at);
  return loadedString(buffer);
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
  write(output, value, _version, freeze) {
    if (typeof value !== "string") return writePages(output, value.length, frozen(value, freeze).pieces);
    output.string(value);
    return [];
  },
  readers: { [TYPE.string]: readString },
};
