import { byteAt } from "../../base/text/bits.js";
import type { StringView } from "../types/string.js";
import { DENSE, DENSE_BYTES, FORM_AT, HEADER_BYTES, REGISTER_BITS } from "./header.js";
import { type Observation, REGISTER_COUNT } from "./registers.js";

// The dense form packs the registers from the lowest bit of each byte up, so four of them fill three bytes.

const REGISTER_MASK = (1 << REGISTER_BITS) - 1;

/** Raises each of `registers` to the sketch's value for it, if that is higher. */
export function mergeDense(sketch: Uint8Array, registers: Uint8Array): void {
  for (let at = HEADER_BYTES, index = 0; index < REGISTER_COUNT; at += 3) {
    let group = sketch[at] | (sketch[at + 1] << 8) | (sketch[at + 2] << 16);
    for (const end = index + 4; index < end; index++, group >>= REGISTER_BITS) {
      registers[index] = Math.max(registers[index], group & REGISTER_MASK);
    }
  }
}

/** A dense sketch of these registers, with the rest of its header taken from `model`. */
export function encodeDense(model: StringView, registers: Uint8Array): string {
  const sketch = Buffer.alloc(DENSE_BYTES);
  sketch.write(model.slice(0, HEADER_BYTES), "latin1");
  sketch[FORM_AT] = DENSE;
  for (let at = HEADER_BYTES, index = 0; index < REGISTER_COUNT; at += 3, index += 4) {
    let group = 0;
    for (let place = 0; place < 4; place++) group |= registers[index + place] << (place * REGISTER_BITS);
    sketch.writeUIntLE(group, at, 3);
  }
  return sketch.toString("latin1");
}

/** Returns the bytes to overwrite in order to raise a register, or undefined if it is already high enough. */
export function densePatch(sketch: StringView, { index, rank }: Observation): { at: number; text: string } | undefined {
  const at = HEADER_BYTES + ((index * REGISTER_BITS) >> 3);
  const shift = (index * REGISTER_BITS) & 7;
  const pair = sketch.charCodeAt(at) | (byteAt(sketch, at + 1) << 8);
  if (((pair >> shift) & REGISTER_MASK) >= rank) return undefined;
  const raised = (pair & ~(REGISTER_MASK << shift)) | (rank << shift);
  return { at, text: String.fromCharCode(raised & 0xff, raised >> 8).slice(0, DENSE_BYTES - at) };
}
