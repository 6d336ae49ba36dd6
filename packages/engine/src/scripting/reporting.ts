import type { InfoFields } from "../lane/info.js";
import type { Lane } from "../lane/lane.js";
import type { Program } from "./program.js";

const micros = (ms: number) => Math.round(ms * 1000);

const countsOf = (program: Program) => ({
  calls: program.calls,
  failed_calls: program.failedCalls,
  rolled_back_calls: program.rolledBackCalls,
  usec: micros(program.totalMs),
  usec_per_call: ((program.totalMs * 1000) / program.calls).toFixed(2),
  max_usec: micros(program.longestMs),
});

const allPrograms = ({ scripts, functions }: Lane) => [...scripts.programs(), ...functions.programs()];

/** Those that have taken the most time come first. */
function programFields(lane: Lane): InfoFields {
  const called = allPrograms(lane).filter(({ calls }) => calls > 0);
  called.sort((a, b) => b.totalMs - a.totalMs);
  return Object.fromEntries(called.map((program) => [`${program.kind}_${program.name}`, countsOf(program)]));
}

/** Puts scripts and functions in INFO and on the memory account. */
export function reportScripts(lane: Lane): void {
  const { info, stats, memory, scripts, functions } = lane;
  memory.addOverhead(() => scripts.bytes + functions.bytes);
  stats.onReset(() => {
    scripts.evictedCount = 0;
    for (const program of allPrograms(lane)) program.resetCounts();
  });
  info.add("scripts", () => programFields(lane));
  info.add("stats", () => ({ evicted_scripts: scripts.evictedCount }));
  info.add("memory", () => ({
    number_of_cached_scripts: scripts.size,
    number_of_functions: functions.functionCount,
    number_of_libraries: functions.libraryCount,
    used_memory_scripts_eval: scripts.bytes,
    used_memory_functions: functions.bytes,
    used_memory_scripts: scripts.bytes + functions.bytes,
  }));
}
