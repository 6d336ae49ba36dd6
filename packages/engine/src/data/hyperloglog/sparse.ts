import { byteAt } from "../../base/text/bits.js";
import { CORRUPTED, HEADER_BYTES, SPARSE_HEADER } from "./header.js";
import { type Observation, REGISTER_COUNT } from "./registers.js";

// The sparse form is a list of runs of equal registers. Each field holds one less than it means.
//   00llllll            up to 64 zeros
//   01llllll llllllll   up to 16,384 zeros
//   1rrrrrll            up to 4 registers with a rank of up to 32

const LONG_ZEROS = 0x40;
const RANKED = 0x80;
const SHORT_ZEROS_MAX = 64;
const RANKED_LENGTH_MAX = 4;
const RANK_MAX = 32;
/** After a change, Redis looks at this many runs to join them. We do the same, so that the bytes are identical. */
const JOIN_STEPS = 5;

const rankOf = (code: number) => (code >= RANKED ? ((code >> 2) & 0x1f) + 1 : 0);
const widthOf = (code: number) => (code >> 6 === 1 ? 2 : 1);

function lengthAt(sketch: string, at: number): number {
  const code = sketch.charCodeAt(at);
  if (code >= RANKED) return (code & 3) + 1;
  return code < LONG_ZEROS ? code + 1 : (((code - LONG_ZEROS) << 8) | byteAt(sketch, at + 1)) + 1;
}

function encodeRun(rank: number, length: number): string {
  const field = length - 1;
  if (length === 0) return "";
  if (rank > 0) return String.fromCharCode(RANKED | ((rank - 1) << 2) | field);
  if (length <= SHORT_ZEROS_MAX) return String.fromCharCode(field);
  return String.fromCharCode(LONG_ZEROS | (field >> 8), field & 0xff);
}

export const EMPTY_SKETCH = SPARSE_HEADER + encodeRun(0, REGISTER_COUNT);

/** Throws unless the runs cover the registers exactly. */
function walkRuns(sketch: string, visit: (first: number, length: number, code: number) => void): void {
  let first = 0;
  for (let at = HEADER_BYTES; at < sketch.length && first <= REGISTER_COUNT; ) {
    const code = sketch.charCodeAt(at);
    const length = lengthAt(sketch, at);
    visit(first, length, code);
    first += length;
    at += widthOf(code);
  }
  if (first !== REGISTER_COUNT) throw CORRUPTED;
}

/** Raises each of `registers` to the sketch's value for it, if that is higher. */
export function mergeSparse(sketch: string, registers: Uint8Array): void {
  walkRuns(sketch, (first, length, code) => {
    const rank = rankOf(code);
    for (let index = first; rank > 0 && index < first + length; index++) {
      if (registers[index] < rank) registers[index] = rank;
    }
  });
}

/** The runs as PFDEBUG DECODE shows them. */
export function describeSparse(sketch: string): string {
  const words: string[] = [];
  walkRuns(sketch, (_, length, code) => {
    if (code >= RANKED) words.push(`v:${rankOf(code)},${length}`);
    else words.push(`${code < LONG_ZEROS ? "z" : "Z"}:${length}`);
  });
  return words.join(" ");
}

/** The sketch with a register raised. Undefined if that needs the dense form. */
export function raiseSparse(sketch: string, { index, rank }: Observation, bytesMax: number): string | undefined {
  if (rank > RANK_MAX) return undefined;
  let previous = HEADER_BYTES;
  for (let at = HEADER_BYTES, first = 0; at < sketch.length; ) {
    const code = sketch.charCodeAt(at);
    const end = first + lengthAt(sketch, at);
    const next = at + widthOf(code);
    if (index < end) {
      const current = rankOf(code);
      if (current >= rank) return sketch;
      const runs = encodeRun(current, index - first) + encodeRun(rank, 1) + encodeRun(current, end - index - 1);
      const growth = runs.length - widthOf(code);
      if (growth > 0 && sketch.length + growth > bytesMax) return undefined;
      return joinRuns(sketch.slice(0, at) + runs + sketch.slice(next), previous);
    }
    previous = at;
    at = next;
    first = end;
  }
  throw CORRUPTED;
}

/** Joins neighbouring runs of one rank, from `start` on. */
function joinRuns(split: string, start: number): string {
  let sketch = split;
  for (let step = 0, at = start; step < JOIN_STEPS && at + 1 < sketch.length; step++) {
    const code = sketch.charCodeAt(at);
    const rank = rankOf(code);
    const length = lengthAt(sketch, at) + lengthAt(sketch, at + 1);
    if (rank > 0 && rank === rankOf(sketch.charCodeAt(at + 1)) && length <= RANKED_LENGTH_MAX) {
      sketch = sketch.slice(0, at) + encodeRun(rank, length) + sketch.slice(at + 2);
    } else {
      at += widthOf(code);
    }
  }
  return sketch;
}
