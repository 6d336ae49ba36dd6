// Work and allocation are paid for in steps. When the steps run out, a checkpoint lets the host interrupt the script
// and checks its memory.
import { STRING_BYTES_MAX } from "../limits.js";
import { LuaError } from "./error.js";
import { MemoryGauge, type ScriptHeap } from "./memory.js";
import { machine } from "./stack.js";

export interface RunLimits {
  /** Called about every 100,000 instructions. To stop the script it throws a fatal `LuaError`. It must not run Lua. */
  interrupt(): void;
  /** The most memory that one run may keep alive. */
  readonly memoryBytesMax: number;
  /** Without it nothing is measured, and only a single allocation above `memoryBytesMax` is refused. */
  readonly heap?: ScriptHeap;
  /** Memory that the host holds. What a script adds to it, by storing data, does not count as the script's own. */
  hostBytes?(): number;
}

const STEPS_PER_CHECKPOINT = 100_000;
const BYTES_PER_STEP = 8;
/** Comparing a string up to this length is covered by the price of the instruction. */
export const SHORT_STRING_LENGTH_MAX = 1024;

/** The run in progress. Library state that must not outlive a run is tagged with its `id`. */
export const currentRun: { id: number; limits?: RunLimits; gauge?: MemoryGauge } = {
  id: 0,
  limits: undefined,
  gauge: undefined,
};

function gaugeFor(limits: RunLimits): MemoryGauge {
  currentRun.gauge ??= new MemoryGauge(limits.memoryBytesMax, limits.heap, limits.hostBytes?.bind(limits));
  return currentRun.gauge;
}

/** Fatal, because a script that caught it could go on allocating between checkpoints. */
export const outOfMemory = (): LuaError => new LuaError("not enough memory", true);

export function checkpoint(pendingBytes = 0): void {
  machine.fuel = STEPS_PER_CHECKPOINT;
  const { limits } = currentRun;
  if (!limits) return;
  limits.interrupt();
  if (!gaugeFor(limits).hasRoomFor(pendingBytes)) throw outOfMemory();
}

/** Charges for native work, one step being about one Lua instruction. */
export function spend(steps: number): void {
  if (steps > machine.fuel) checkpoint();
  else machine.fuel -= steps;
}

/** Strings are compared byte by byte, where C Lua compares their addresses. */
export function spendOnComparing({ length }: string): void {
  if (length > SHORT_STRING_LENGTH_MAX) spend(length >> 6);
}

/** Charges for memory that is about to be allocated, and refuses it if it does not fit. */
export function reserve(bytes: number): void {
  const steps = Math.floor(bytes / BYTES_PER_STEP);
  if (steps > machine.fuel) checkpoint(bytes);
  else machine.fuel -= steps;
}

export function checkStringLength(length: number): void {
  if (length > STRING_BYTES_MAX) throw new LuaError("not enough memory");
}

export function reserveString(length: number): void {
  checkStringLength(length);
  reserve(length);
}

/** Roughly what the run has allocated. */
export function grownBytes(): number {
  return currentRun.limits ? gaugeFor(currentRun.limits).grownBytes() : 0;
}
