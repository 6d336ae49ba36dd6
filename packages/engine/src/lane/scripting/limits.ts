// Limits on what scripts can use in the engine. The Lua package has its own, and docs/limits.md lists both.

const MIB = 2 ** 20;

/** The length of the source of one script or library. */
export const SOURCE_BYTES_MAX = 16 * MIB;
export const SHEBANG_BYTES_MAX = 4096;

/** The number and the size of compiled scripts. Past either limit, those that have gone unused are dropped. */
export const COMPILED_SCRIPTS_MAX = 10_000;
export const COMPILED_BYTES_MAX = 256 * MIB;
/** The total size of the sources that SCRIPT LOAD keeps. */
export const LOADED_BYTES_MAX = 256 * MIB;

/** What one run keeps alive in Lua. */
export const LUA_BYTES_MAX = 512 * MIB;
/** What one run adds to the data and the journal. */
export const WRITTEN_BYTES_MAX = 1024 * MIB;
/** The number of changes that may be held in the undo log during a run. */
export const UNDO_STEPS_MAX = 5_000_000;

export const REPLY_BYTES_MAX = 1024 * MIB;
export const REPLY_DEPTH_MAX = 1000;
/** A status, error or log line is cut here. */
export const LINE_BYTES_MAX = MIB;

/** These bound the trace of SCRIPT DEBUG. Further calls are only counted, and longer lines are cut. */
export const TRACE_ENTRIES_MAX = 1000;
export const TRACE_LINE_BYTES_MAX = 512;
/** A debugged script's result is shown up to this length, and only one that fits is kept until the session ends. */
export const TRACE_RESULT_BYTES_MAX = 64 * 1024;

/** These bound the report of a failed script: its message, source line and stack frames, and the failed command. */
export const FAILURE_LINE_BYTES_MAX = 256;
export const FAILED_COMMAND_MAX = { wordsMax: 32, wordBytesMax: 128, totalBytesMax: 1024 };
/** The failed calls that a run remembers, each of which keeps its arguments alive. */
export const FAILED_CALLS_MAX = 4;
