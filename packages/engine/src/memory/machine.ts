import { machineMemoryBytes } from "@onelane/lua";

export { shareHeapFlags } from "@onelane/lua";
export { machineMemoryBytes };

const MIB = 2 ** 20;
/** What the rest of the process needs: Node itself, the other threads and their buffers. */
const PROCESS_BYTES = 128 * MIB;
const MACHINE_SHARE = 0.85;

export const HEAP_BYTES_MIN = 32 * MIB;

/** The largest heap that this machine can give an engine. */
export const engineShareBytes = () => Math.max((machineMemoryBytes() - PROCESS_BYTES) * MACHINE_SHARE, HEAP_BYTES_MIN);
