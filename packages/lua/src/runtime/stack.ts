// The Lua call stack. Calls are plain JavaScript calls; these records beside them give errors their positions, and
// stop deep recursion while the real stack still has room for whatever the host does in a native function.
//
// A frame's depth is the stack in use up to and including it, so one counter is both its index and its cost.
import type { Prototype } from "../compiler/bytecode.js";

const BYTES_PER_DEPTH = 32;
export const depthOfBytes = (bytes: number): number => Math.ceil(bytes / BYTES_PER_DEPTH);

/** What a frame runs. */
export interface Routine {
  /** Absent in the frame that stands for native code calling back into Lua. */
  readonly prototype?: Prototype;
  readonly chunkName: string;
  /** The depth that one call adds: an estimate of the JavaScript stack that it takes. */
  readonly size: number;
}

export const NATIVE: Routine = { prototype: undefined, chunkName: "=[C]", size: depthOfBytes(1024) };
/** Stack that no level of Lua calls accounts for, such as a long list of arguments. Its position holds its size. */
export const PADDING: Routine = { ...NATIVE };
const LOST_TO_TAIL_CALL: Routine = { ...NATIVE, chunkName: "=(tail call)" };

/** Counters that translated code updates in place. */
export const machine = {
  /** The depth of the innermost frame. */
  depth: 0,
  /** Steps left until the next checkpoint. */
  fuel: 0,
  /** The arguments of the latest call whose instruction does not give their number. */
  argumentCount: 0,
  /** Where in a table's entries the latest field lookup or assignment found its key. */
  hint: 0,
};

const KIB = 1024;
const HOST_STACK_BYTES = 192 * KIB;

/** Node cannot tell how much stack is left, but a call fails if its arguments do not fit. */
function fitsOnStack(args: readonly undefined[]): boolean {
  try {
    Reflect.apply(Function.prototype, undefined, args);
    return true;
  } catch {
    return false;
  }
}

/** What fits in the 4 MiB of stack that Node gives a worker. On a smaller stack, the look at the real one comes first. */
const DEPTH_MAX = depthOfBytes(3520 * KIB);
/**
 * Frame sizes are estimates, so beyond this depth the real stack is looked at too, every 16 KiB. It is a quarter of
 * what scripts get of the smallest stack, which is that of the main thread on arm64.
 */
export const UNCHECKED_DEPTH_MAX = depthOfBytes(152 * KIB);
const CHECK_INTERVAL_BITS = 9;
let hostStack: undefined[] | undefined;

/** These two grow when a script goes deeper. At their full length they would take 2 MB, and slow every start. */
export const routines = new Array<Routine>(UNCHECKED_DEPTH_MAX + 1).fill(NATIVE);
/** The instruction that each frame is at, complemented while it makes a tail call. */
export const positions = new Array<number>(UNCHECKED_DEPTH_MAX + 1).fill(0);

/** Makes room to record a frame at the depth `to`. Returns false if the stack has none for it. */
export function makeRoomToDescend(from: number, to: number): boolean {
  if (to <= UNCHECKED_DEPTH_MAX) return true;
  if (to > DEPTH_MAX) return false;
  while (routines.length <= to) {
    routines.push(NATIVE);
    positions.push(0);
  }
  hostStack ??= new Array(HOST_STACK_BYTES / 8);
  return from >> CHECK_INTERVAL_BITS === to >> CHECK_INTERVAL_BITS || fitsOnStack(hostStack);
}

export const positionAt = (depth: number): number => (positions[depth] < 0 ? ~positions[depth] : positions[depth]);

function skipPadding(start: number): number {
  let depth = start;
  while (routines[depth] === PADDING) depth -= positionAt(depth);
  return depth;
}

export const innermostDepth = (): number => skipPadding(machine.depth);
/** The depth of a frame's caller, or 0 below the outermost frame. */
export const depthBelow = (depth: number): number => skipPadding(depth - routines[depth].size);

/** The function `level` calls up, and the instruction that it is at. Level 1 is the innermost frame. */
export function frameAt(level: number): { routine: Routine; pc: number } {
  let depth = skipPadding(machine.depth);
  let callee = NATIVE;
  for (let up = 1; up < level && depth > 0; up++) {
    callee = routines[depth];
    depth = skipPadding(depth - callee.size);
  }
  const isReplaced = positions[depth] < 0 && callee.prototype !== undefined;
  return { routine: isReplaced ? LOST_TO_TAIL_CALL : routines[depth], pc: positionAt(depth) };
}

/** The line that the innermost Lua function is at, or -1 if none is running. */
export function currentLine(): number {
  const { routine, pc } = innermostLuaFrame();
  return routine.prototype?.lineinfo[pc] ?? -1;
}

/** The innermost frame that runs Lua code, or a native one if there is none. */
export function innermostLuaFrame(): { routine: Routine; pc: number } {
  let depth = skipPadding(machine.depth);
  while (depth > 0 && !routines[depth].prototype) depth = skipPadding(depth - routines[depth].size);
  return { routine: routines[depth], pc: positionAt(depth) };
}
