// Builds a library by running its source, which registers its functions.

import { Environment, LuaError, type LuaValue, NO_VALUES, run, spend, strictTable } from "@onelane/lua";
import { err } from "../../base/protocol/errors.js";
import { keyword } from "../../base/text/bytes.js";
import { splitWords } from "../../base/text/words.js";
import type { Lane } from "../../lane/dispatch/lane.js";
import { fatal, messageOf, misuse } from "../../lane/scripting/errors.js";
import { Declaration, hasShebang, shebangLine } from "../../lane/scripting/flags.js";
import { LUA_BYTES_MAX } from "../../lane/scripting/limits.js";
import { compileSource, Program } from "../../lane/scripting/program.js";
import { basicFields } from "../../lane/scripting/redis-table.js";
import { readRegistration } from "./registration.js";

export interface LibraryFunction {
  readonly program: Program;
  readonly description: string | undefined;
}

export interface Library {
  readonly name: string;
  readonly source: string;
  /** The functions, by name in lower case. */
  readonly functions: ReadonlyMap<string, LibraryFunction>;
  /** What it counts towards the limit on all libraries. */
  readonly bytes: number;
}

/** The limit on the size of all libraries together. */
export const LIBRARY_BYTES_MAX = 32 * 2 ** 20;
/** How long a library's top level may run when a client loads it. */
export const LIBRARY_LOAD_MS_MAX = 500;
export const LIBRARIES_FULL = `Function libraries may take at most ${LIBRARY_BYTES_MAX} bytes`;

export const FUNCTION_BYTES = 512;
const NAME = /^\w{1,1024}$/;
/** Redis 7.2 gives this message for a bad function name too. */
const BAD_NAME =
  "Library names can only contain letters, numbers, or underscores(_) and must be at least one character long";

/** Reads and checks the `#!lua name=...` line. */
export function libraryName(source: string): string {
  if (!hasShebang(source)) throw err("Missing library metadata");
  const [shebang, ...options] = splitWords(shebangLine(source) ?? "") ?? [];
  if (shebang === undefined) throw err("Invalid library metadata");
  let name: string | undefined;
  for (const option of options) {
    if (!keyword(option).startsWith("name=")) throw err(`Invalid metadata value given: ${option}`);
    if (name !== undefined) throw err("Invalid metadata value, name argument was given multiple times");
    name = option.slice("name=".length);
  }
  if (name === undefined) throw err("Library name was not given");
  if (!NAME.test(name)) throw err(BAD_NAME);
  if (keyword(shebang) !== "#!lua") throw err(`Engine '${shebang.slice(2)}' not found`);
  return name;
}

function runTopLevel({ host, memory }: Lane, source: string, environment: Environment, limitMs: number): void {
  const body = compileSource(memory, "function", source);
  const deadlineMs = host.clock.monotonicMs() + limitMs;
  const interrupt = () => {
    if (host.clock.monotonicMs() > deadlineMs) throw fatal("FUNCTION LOAD timeout");
  };
  try {
    run(body, NO_VALUES, environment, { interrupt, memoryBytesMax: LUA_BYTES_MAX, heap: memory.policy });
  } catch (error) {
    throw error instanceof LuaError ? err(`Error registering functions: ${messageOf(error.value)}`) : error;
  }
}

/** Runs a library's top level, which can only log and register functions. Throws a ReplyError if it fails. */
export function buildLibrary(lane: Lane, source: string, limitMs: number): Library {
  const name = libraryName(source);
  const functions = new Map<string, LibraryFunction>();
  let bytes = source.length;
  let isLoading = true;

  function register(...args: LuaValue[]) {
    if (!isLoading) throw misuse("redis.register_function can only be called on FUNCTION LOAD command");
    const { name, callback, description, flags = [] } = readRegistration(args);
    spend(FUNCTION_BYTES + flags.length);
    if (!NAME.test(name)) throw misuse(BAD_NAME);
    if (functions.has(keyword(name))) throw misuse("Function already exists in the library");
    bytes += FUNCTION_BYTES + name.length + (description?.length ?? 0);
    if (bytes > LIBRARY_BYTES_MAX) throw fatal(LIBRARIES_FULL);
    const program = new Program("function", name, source, callback, new Declaration(new Set(flags)));
    functions.set(keyword(name), { program, description });
    return NO_VALUES;
  }

  const redis = strictTable({ ...basicFields(lane.host), register_function: register });
  runTopLevel(lane, source, new Environment({ redis }), limitMs);
  isLoading = false;
  if (functions.size === 0) throw err("No functions registered");
  return { name, source, functions, bytes };
}
