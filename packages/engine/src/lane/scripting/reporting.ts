import type { Info, InfoFields } from "../monitoring/info.js";
import type { Libraries } from "./libraries.js";
import type { Program } from "./program.js";
import type { ScriptCache } from "./script-cache.js";

const micros = (ms: number) => Math.round(ms * 1000);

const countsOf = (program: Program) => ({
  calls: program.calls,
  failed_calls: program.failedCalls,
  rolled_back_calls: program.rolledBackCalls,
  usec: micros(program.totalMs),
  usec_per_call: ((program.totalMs * 1000) / program.calls).toFixed(2),
  max_usec: micros(program.longestMs),
});

const allPrograms = (scripts: ScriptCache, functions: Libraries) => [...scripts.programs(), ...functions.programs()];

/** Those that have taken the most time come first. */
function programFields(programs: readonly Program[]): InfoFields {
  const called = programs.filter(({ calls }) => calls > 0);
  called.sort((a, b) => b.totalMs - a.totalMs);
  return Object.fromEntries(called.map((program) => [`${program.kind}_${program.name}`, countsOf(program)]));
}

export function resetScriptCounts(scripts: ScriptCache, functions: Libraries): void {
  scripts.evictedCount = 0;
  for (const program of allPrograms(scripts, functions)) program.resetCounts();
}

/** Puts scripts and functions in INFO. */
export function reportScripts(info: Info, scripts: ScriptCache, functions: Libraries): void {
  info.add("scripts", () => programFields(allPrograms(scripts, functions)));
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
