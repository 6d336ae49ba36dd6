import { typeOf, type Value } from "../keyspace/value.js";
import { Hash } from "../types/hash.js";
import { List } from "../types/list.js";
import { MemberSet } from "../types/set.js";
import { SortedSet } from "../types/sorted-set.js";
import { Stream } from "../types/stream/stream.js";
import { MutableString, viewBytes } from "../types/string.js";
import { LATEST_VERSION, OPCODE, type RdbVersion, TYPE } from "./format.js";
import type { Output } from "./output.js";
import { writeStream } from "./write-stream.js";

/** Collections are written in the plain forms, which Redis packs as it loads them. */
export function rdbTypeOf(value: Value, version: RdbVersion): number {
  const name = typeOf(value);
  if (name !== "stream") return TYPE[name];
  return version === LATEST_VERSION ? TYPE.stream3 : TYPE.stream2;
}

export function writeValue(output: Output, value: Value, version: RdbVersion): void {
  if (typeof value === "string") {
    output.string(value);
  } else if (value instanceof MutableString) {
    output.blob(viewBytes(value));
  } else if (value instanceof Hash) {
    output.length(value.size);
    for (let at = 0; at < value.size; at++) {
      output.string(value.fieldAt(at));
      output.string(value.valueAt(at));
    }
  } else if (value instanceof List) {
    output.length(value.size);
    for (let at = 0; at < value.size; at++) output.string(value.at(at));
  } else if (value instanceof MemberSet) {
    output.length(value.size);
    for (let at = 0; at < value.size; at++) output.string(value.memberAt(at));
  } else if (value instanceof SortedSet) {
    output.length(value.size);
    value.walk((member, score) => {
      output.string(member);
      output.double(score);
    });
  } else if (value instanceof Stream) {
    writeStream(output, value, rdbTypeOf(value, version));
  } else {
    throw new Error(`A ${value.type} has no RDB form`);
  }
}

export function writeLibraries(output: Output, sources: readonly string[]): void {
  for (const source of sources) {
    output.byte(OPCODE.library);
    output.string(source);
  }
}
