// How the modules' own state, which belongs to no key, is kept in RDB data.
import { OPCODE } from "../codec/format.js";
import type { Output } from "../codec/output.js";

/** Marks each saved item of one module: with an opcode of Redis's, or as an auxiliary field with this name. */
export type StateTag = number | string;
/** The saved items of all modules. This is plain data, so it can cross threads. */
export type SavedStates = ReadonlyMap<StateTag, readonly string[]>;

/** We use auxiliary fields because Redis skips unknown ones, whereas it refuses an unknown module's records. */
const FIELD_PREFIX = "onelane-module-";

export const stateTag = (moduleName: string): StateTag => FIELD_PREFIX + moduleName;
export const isStateTag = (auxField: string) => auxField.startsWith(FIELD_PREFIX);

export function writeStates(output: Output, states: SavedStates): void {
  for (const [tag, items] of states) {
    for (const item of items) {
      output.byte(typeof tag === "number" ? tag : OPCODE.aux);
      if (typeof tag === "string") output.string(tag);
      output.string(item);
    }
  }
}
