import { check } from "./format.js";

/** LZF's longest back-reference takes three bytes and expands to 264, which bounds the size that sound data can claim. */
const EXPANSION_MAX = 88;
const LITERAL_LIMIT = 32;
const LONG_RUN = 7;
const FAULT = "a compressed string is damaged";

/** Expands LZF data, which alternates between literal runs and repeats of earlier output. */
export function expandLzf(packed: Buffer, length: number): Buffer {
  check(length <= packed.length * EXPANSION_MAX, FAULT);
  const output = Buffer.allocUnsafe(length);
  let written = 0;
  for (let at = 0; at < packed.length; ) {
    const control = packed[at++];
    if (control < LITERAL_LIMIT) {
      const end = at + control + 1;
      check(end <= packed.length && written + control < length, FAULT);
      while (at < end) output[written++] = packed[at++];
    } else {
      const end = written + 2 + (control >> 5 === LONG_RUN ? LONG_RUN + packed[at++] : control >> 5);
      const distance = ((control & 31) << 8) + packed[at++] + 1;
      check(at <= packed.length && distance <= written && end <= length, FAULT);
      for (; written < end; written++) output[written] = output[written - distance];
    }
  }
  check(written === length, FAULT);
  return output;
}
