// The call stack in the words of Lua 5.1's `debug.traceback`.
import { chunkLabel, nameOfCallee } from "../compiler/names.js";
import { DIRECT_TAIL_CALL_DEPTH_MAX } from "./calls.js";
import { depthBelow, innermostDepth, positionAt, positions, routines } from "./stack.js";

/** Of a deeper stack, Lua 5.1 shows this many frames at each end. */
const INNER_FRAMES_MAX = 12;
const OUTER_FRAMES_MAX = 10;

function nameAtCallSite(depth: number): string | undefined {
  const caller = depthBelow(depth);
  const { prototype } = routines[caller];
  // Deep in a chain of tail calls one frame takes the place of another, so the call below may be of a different function.
  const mayBeReplacement = depth > DIRECT_TAIL_CALL_DEPTH_MAX && positions[depth] < 0 && positions[caller] < 0;
  return caller > 0 && prototype && !mayBeReplacement ? nameOfCallee(prototype, positionAt(caller))?.name : undefined;
}

function describeFrame(depth: number): string {
  const { prototype, chunkName } = routines[depth];
  const label = chunkLabel(chunkName);
  const place = prototype ? `${label}:${prototype.lineinfo[positionAt(depth)]}` : label;
  const name = nameAtCallSite(depth);
  if (name !== undefined) return `${place}: in function '${name}'`;
  if (!prototype) return `${place}: ?`;
  return `${place}: in ${prototype.linedefined === 0 ? "main chunk" : `function <${label}:${prototype.linedefined}>`}`;
}

/**
 * A line for each frame, innermost first. A native function has a frame only while it calls back into Lua.
 * Names come from the script, so they may have any length and any bytes.
 */
export function traceback(): string[] {
  const depths: number[] = [];
  for (let depth = innermostDepth(); depth > 0; depth = depthBelow(depth)) depths.push(depth);
  if (depths.length <= INNER_FRAMES_MAX + OUTER_FRAMES_MAX) return depths.map(describeFrame);
  const [inner, outer] = [depths.slice(0, INNER_FRAMES_MAX), depths.slice(-OUTER_FRAMES_MAX)];
  return [...inner.map(describeFrame), "...", ...outer.map(describeFrame)];
}

/** The line that the innermost function of one chunk is at, if any is running. */
export function currentLineIn(chunkName: string): number | undefined {
  for (let depth = innermostDepth(); depth > 0; depth = depthBelow(depth)) {
    const routine = routines[depth];
    if (routine.chunkName === chunkName) return routine.prototype?.lineinfo[positionAt(depth)];
  }
  return undefined;
}
