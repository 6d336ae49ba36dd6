// Records come in a few shapes, such as the objects of one JSON array, so small tables with the same keys share a layout.
// Without that, a pipelined script that decodes and encodes such an array ran at 0.86 of its speed.
import { NodeLayout } from "./node-layout.js";
import type { LuaValue } from "./values.js";

const SHAPES_MAX = 256;
const SHARED_ENTRIES_MAX = 32;
/** V8 may keep a longer string as a view of another, all of which a remembered shape would keep alive. */
const SHARED_KEY_LENGTH_MAX = 12;

interface Shape {
  /** Like a table's, with no values. */
  readonly entries: readonly LuaValue[];
  readonly nodeCount: number;
  readonly layout: NodeLayout;
}

const shapes = new Array<Shape | undefined>(SHAPES_MAX).fill(undefined);

/** Where the shape of these entries is remembered, or -1 if it may not be. */
function slotFor(entries: readonly LuaValue[]): number {
  if (entries.length > SHARED_ENTRIES_MAX) return -1;
  let slot = 0;
  for (let at = 0; at < entries.length; at += 2) {
    const key = entries[at];
    if (typeof key === "number") slot = (slot * 31 + key) & (SHAPES_MAX - 1);
    else if (typeof key !== "string" || key.length > SHARED_KEY_LENGTH_MAX) return -1;
    else slot = (slot * 31 + key.length) & (SHAPES_MAX - 1);
  }
  return slot;
}

function fits(shape: Shape, entries: readonly LuaValue[], nodeCount: number): boolean {
  if (shape.nodeCount !== nodeCount || shape.entries.length !== entries.length) return false;
  for (let at = 0; at < entries.length; at += 2) if (shape.entries[at] !== entries[at]) return false;
  return true;
}

/** The layout of a table that started with `nodeCount` nodes and has only had keys added. It may be a shared one. */
export function layoutOfAdded(entries: LuaValue[], nodeCount: number): NodeLayout {
  const slot = slotFor(entries);
  if (slot < 0) return new NodeLayout(entries, nodeCount, undefined);
  const shape = shapes[slot];
  if (shape !== undefined && fits(shape, entries, nodeCount)) return shape.layout;
  const keys = entries.slice();
  for (let at = 1; at < keys.length; at += 2) keys[at] = undefined;
  const layout = new NodeLayout(keys, nodeCount, undefined);
  shapes[slot] = { entries: keys, nodeCount, layout };
  return layout;
}
