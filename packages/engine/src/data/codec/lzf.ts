import { check } from "./format.js";

/** LZF's longest back-reference takes 3 bytes and expands to 264, so valid data grows by at most this factor. */
export const LZF_EXPANSION_MAX = 88;
/** How far back in the output a repeat may reach. */
export const LZF_DISTANCE_MAX = 8192;
/** A control byte and the longest literal run. */
export const LZF_RUN_BYTES_MAX = 33;
export const LZF_FAULT = "a compressed string is damaged";

const LITERAL_LIMIT = 32;
const LONG_RUN = 7;

/**
 * Expands LZF data, which alternates between literal runs and repeats of earlier output, into `output` from `start` on.
 * It stops before a run that `packed` has only a part of, or that `output` has no room for.
 */
export function expandRuns(packed: Buffer, output: Buffer, start: number): { readBytes: number; end: number } {
  let written = start;
  let at = 0;
  while (at < packed.length) {
    const control = packed[at];
    if (control < LITERAL_LIMIT) {
      const next = at + control + 2;
      if (next > packed.length || written + control >= output.length) break;
      for (at++; at < next; ) output[written++] = packed[at++];
    } else {
      const isLong = control >> 5 === LONG_RUN;
      const next = at + (isLong ? 3 : 2);
      const end = written + 2 + (control >> 5) + (isLong ? packed[at + 1] : 0);
      if (next > packed.length || end > output.length) break;
      const distance = ((control & 31) << 8) + packed[next - 1] + 1;
      check(distance <= written, LZF_FAULT);
      for (; written < end; written++) output[written] = output[written - distance];
      at = next;
    }
  }
  return { readBytes: at, end: written };
}

export function expandLzf(packed: Buffer, length: number): Buffer {
  check(length <= packed.length * LZF_EXPANSION_MAX, LZF_FAULT);
  const output = Buffer.allocUnsafe(length);
  const { readBytes, end } = expandRuns(packed, output, 0);
  check(readBytes === packed.length && end === length, LZF_FAULT);
  return output;
}
