// The Lua call stack. Calls are plain JavaScript calls; these records beside them give errors their positions, and
// stop deep recursion while the real stack still has room for whatever the host does in a native function.
import type { Prototype } from "../compiler/bytecode.js";
import { CALL_DEPTH_MAX } from "../limits.js";

/** What a frame runs. */
export interface Routine {
  /** Absent in the frame that stands for native code calling back into Lua. */
  readonly prototype?: Prototype;
  readonly chunkName: string;
  /** An upper estimate of the JavaScript stack that one call takes. */
  readonly stackBytes: number;
  /** What one call is charged: its instructions. */
  readonly steps: number;
}

export const NATIVE: Routine = { prototype: undefined, chunkName: "=[C]", stackBytes: 1024, steps: 10 };
const LOST_TO_TAIL_CALL: Routine = { ...NATIVE, chunkName: "=(tail call)" };

/** Counters that translated code updates in place. */
export const machine = {
  /** The index of the innermost frame. */
  depth: 0,
  /** The arguments of the latest call whose instruction does not give their number. */
  argumentCount: 0,
  /** Steps left until the next checkpoint. */
  fuel: 0,
};

const FRAMES = CALL_DEPTH_MAX + 8;
export const routines = new Array<Routine>(FRAMES).fill(NATIVE);
/** The instruction that each frame is at, complemented while it makes a tail call. */
export const positions = new Int32Array(FRAMES);
/** The stack in use up to and including each frame. */
export const stackBytesUsed = new Int32Array(FRAMES);

const KIB = 1024;
const HOST_STACK_BYTES = 192 * KIB;

function hasStackRoom(bytes: number): boolean {
  try {
    Reflect.apply(hasStackRoom.valueOf, hasStackRoom, new Array(bytes / 8));
    return true;
  } catch {
    return false;
  }
}

/** Node gives a worker 4 MiB of stack, and the main thread 984 KiB, or 864 KiB on arm64. */
export const STACK_BYTES_MAX = ([3712 * KIB, 896 * KIB, 800 * KIB].find(hasStackRoom) ?? 384 * KIB) - HOST_STACK_BYTES;

export const positionAt = (depth: number): number => (positions[depth] < 0 ? ~positions[depth] : positions[depth]);

/** Where the function `level` calls up is: level 1 is the innermost frame. The line is -1 outside Lua code. */
export function locate(level: number): { chunkName: string; line: number } {
  const depth = Math.max(machine.depth + 1 - level, 0);
  const isReplaced = level > 1 && positions[depth] < 0 && routines[depth + 1] !== NATIVE;
  const { chunkName, prototype } = isReplaced ? LOST_TO_TAIL_CALL : routines[depth];
  return { chunkName, line: prototype?.lineinfo[positionAt(depth)] ?? -1 };
}
