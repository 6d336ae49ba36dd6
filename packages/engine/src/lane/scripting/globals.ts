import { Environment, LuaTable, type LuaValue, standardLibrary } from "@onelane/lua";
import type { Dispatcher } from "./dispatcher.js";
import type { ProgramKind } from "./program.js";
import { basicFields, evalFields, runtimeFields } from "./redis-table.js";
import type { ScriptRun } from "./run.js";
import type { Supervision } from "./watchdog.js";

/** The global variables that scripts and functions see. */
export interface Globals {
  readonly environments: Record<ProgramKind, Environment>;
  readonly setKeys: (keys: LuaValue) => void;
  readonly setArgv: (argv: LuaValue) => void;
}

export function makeGlobals<Caller>(
  dispatcher: Dispatcher<Caller>,
  { host, stopwatch }: Supervision,
  currentRun: () => ScriptRun,
): Globals {
  const fields = { ...basicFields(host), ...runtimeFields(dispatcher, stopwatch, currentRun) };
  // Redis counts processor time. A script never waits, so the time that passes is nearly the same thing.
  const clock = () => Math.round(stopwatch.lap() * 1000) / 1e6;
  const library = { ...standardLibrary(), os: LuaTable.fromRecord({ clock }) };
  const script = new Environment({ ...library, redis: LuaTable.fromRecord({ ...fields, ...evalFields(currentRun) }) });
  return {
    environments: { script, function: new Environment({ ...library, redis: LuaTable.fromRecord(fields) }) },
    setKeys: script.variable("KEYS"),
    setArgv: script.variable("ARGV"),
  };
}
