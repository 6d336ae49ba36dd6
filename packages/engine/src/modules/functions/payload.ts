// Function libraries as FUNCTION DUMP gives them and FUNCTION RESTORE takes them.

import { err } from "../../base/protocol/errors.js";
import { OPCODE, PORTABLE_VERSION, RdbError } from "../../data/codec/format.js";
import type { Reserve } from "../../data/codec/input.js";
import { writeStates } from "../../data/rdb/module-states.js";
import { makePayload, openPayload } from "../../data/rdb/payload.js";
import { FUNCTION_BYTES, LIBRARIES_FULL, LIBRARY_BYTES_MAX } from "./library.js";

export const packLibraries = (sources: readonly string[]): string =>
  makePayload(PORTABLE_VERSION, (output) => writeStates(output, new Map([[OPCODE.library, sources]])));

/** Throws a ReplyError if the payload is unsound, or holds more than could be loaded. */
export function unpackLibraries(payload: string, reserve: Reserve): string[] {
  const input = openPayload(payload, reserve);
  const sources: string[] = [];
  let bytes = 0;
  try {
    while (input.remaining > 0) {
      const opcode = input.byte();
      if (opcode === OPCODE.earlyLibrary) throw err("Pre-GA function format not supported");
      if (opcode !== OPCODE.library) throw err("given type is not a function");
      const source = input.string();
      bytes += source.length + FUNCTION_BYTES;
      if (bytes > LIBRARY_BYTES_MAX) throw err(LIBRARIES_FULL);
      sources.push(source);
    }
  } catch (error) {
    throw error instanceof RdbError ? err("Failed loading library payload") : error;
  }
  return sources;
}
