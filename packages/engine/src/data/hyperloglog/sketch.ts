import { detach, STRING_BYTES_MAX } from "../../base/text/bytes.js";
import type { Database } from "../keyspace/database.js";
import { type MutableString, StringEditor, type StringView, viewBytes, viewString } from "../types/string.js";
import { densePatch, encodeDense, mergeDense } from "./dense.js";
import { checkHeader, isDense, STALE_AT, staleByte } from "./header.js";
import { type Observation, REGISTER_COUNT } from "./registers.js";
import { mergeSparse, raiseSparse } from "./sparse.js";

type Sketch = string | MutableString;

/** Throws WRONGTYPE if the key holds anything but a HyperLogLog. */
export function readSketch(db: Database, key: string): Sketch | undefined {
  const sketch = viewString(db, key);
  if (sketch !== undefined) checkHeader(sketch);
  return sketch;
}

/** Raises `registers` to those of the sketch, and returns them. */
export function registersOf(sketch: Sketch, registers = new Uint8Array(REGISTER_COUNT)): Uint8Array {
  if (isDense(sketch)) mergeDense(viewBytes(sketch), registers);
  else mergeSparse(sketch.slice(), registers);
  return registers;
}

/** Adds observations to a sparse sketch. The result is dense if it would pass `bytesMax` or a rank is too high. */
export function addToSparse(sparse: string, observations: readonly Observation[], bytesMax: number): string {
  let sketch = sparse;
  for (const observation of observations) {
    const raised = raiseSparse(sketch, observation, Math.min(bytesMax, STRING_BYTES_MAX));
    if (raised === undefined) {
      const registers = registersOf(sketch);
      for (const { index, rank } of observations) registers[index] = Math.max(registers[index], rank);
      return encodeDense(sketch, registers);
    }
    sketch = raised;
  }
  return sketch;
}

/** Raises the registers of a key's dense sketch in place. True if any rose. */
export function addToDense(db: Database, key: string, observations: readonly Observation[]): boolean {
  const editor = new StringEditor(db, key);
  let hasRisen = false;
  for (const observation of observations) {
    const sketch = editor.current as StringView;
    const patch = densePatch(sketch, observation);
    if (patch === undefined) continue;
    if (!hasRisen) editor.write(STALE_AT, staleByte(sketch));
    editor.write(patch.at, patch.text);
    hasRisen = true;
  }
  editor.finish("pfadd");
  return hasRisen;
}

/** Stores a sketch whose registers have changed. */
export function storeSketch(db: Database, key: string, sketch: string): void {
  db.set(key, detach(sketch.slice(0, STALE_AT) + staleByte(sketch) + sketch.slice(STALE_AT + 1)), "keep");
  db.notify("string", "pfadd", key);
}
