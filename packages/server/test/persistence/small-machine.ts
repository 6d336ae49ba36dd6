import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { BINARY } from "../support/server.js";

const PRELOAD = fileURLToPath(new URL("fixtures/small-machine.cjs", import.meta.url));

/** Only Linux tells a process's peak and mappings, and only it limits the mappings. */
export const IS_LINUX = process.platform === "linux";

/** The start of a command line for a Node that believes in these limits, on every thread. */
export const nodeWithin = (limits: { CONTAINER_MIB?: number; MAPPINGS_MAX?: number }) => [
  "env",
  ...Object.entries(limits).map(([name, value]) => `${name}=${value}`),
  `NODE_OPTIONS=--require ${JSON.stringify(PRELOAD)}`,
  process.execPath,
];

/** Options for `launch`. */
export const inContainer = (mib: number) => ({ command: [...nodeWithin({ CONTAINER_MIB: mib }), BINARY] });

/** A size in a process's status, in MiB, or 0 where the system does not tell. */
function statusMib(pid: number | undefined, field: string): number {
  if (!IS_LINUX) return 0;
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "latin1"))?.[1]) / 1024;
}

/** The most resident memory that a process has had. */
export const peakMib = ({ pid }: { pid: number | undefined }) => statusMib(pid, "VmHWM");

/** The part of that which is Node's own program file. A container that is short of memory drops it, and kills nobody. */
export const programMib = ({ pid }: { pid: number | undefined }) => statusMib(pid, "RssFile");
