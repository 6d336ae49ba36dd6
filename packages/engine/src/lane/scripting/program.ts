import { hash } from "node:crypto";
import { compile, type LuaFunction, LuaSyntaxError } from "@onelane/lua";
import { err } from "../../base/protocol/errors.js";
import type { MemoryLimits } from "../memory/memory-limits.js";
import { clipLine } from "./errors.js";
import { type Declaration, withoutShebang } from "./flags.js";
import { SOURCE_BYTES_MAX } from "./limits.js";

export type ProgramKind = "script" | "function";

export const CHUNK_NAMES = { script: "@user_script", function: "@user_function" };

const COMPILE_ERRORS = { script: "Error compiling script (new function)", function: "Error compiling function" };

export const sha1Hex = (bytes: string): string => hash("sha1", Buffer.from(bytes, "latin1"));

/** An upper estimate of compiled size. Dense code took 45 times its source, but a chunk's instructions are capped. */
export const compiledBytes = ({ length }: string): number => 5000 + Math.min(45 * length, 8 * length + 2 ** 27);

/** Compiles a script or a library. */
export function compileSource(memory: MemoryLimits, kind: ProgramKind, source: string): LuaFunction {
  const refusal = (reason: string) => err(`${COMPILE_ERRORS[kind]}: ${clipLine(reason)}`);
  if (source.length > SOURCE_BYTES_MAX) throw refusal(`the source is longer than ${SOURCE_BYTES_MAX} bytes`);
  memory.reserveScratch(compiledBytes(source));
  try {
    // A script is translated lazily, as it may never run. A library is translated now, outside its time limit.
    return compile(withoutShebang(source), CHUNK_NAMES[kind], kind === "script" ? kind : "chunk");
  } catch (error) {
    throw error instanceof LuaSyntaxError ? refusal(error.message) : error;
  }
}

/** What EVAL or FCALL runs, and its counts for INFO. */
export class Program {
  calls = 0;
  failedCalls = 0;
  rolledBackCalls = 0;
  totalMs = 0;
  longestMs = 0;
  /** Where it last failed, and that line as a log may show it. */
  failedLine: { readonly line: number; readonly text: string | undefined } | undefined;

  /** For a script, `name` is its SHA-1. For a function, `source` is that of its whole library. */
  constructor(
    readonly kind: ProgramKind,
    readonly name: string,
    readonly source: string,
    readonly body: LuaFunction,
    readonly declaration: Declaration | undefined,
  ) {}

  recordCall(durationMs: number, hasFailed: boolean): void {
    this.calls++;
    this.totalMs += durationMs;
    if (durationMs > this.longestMs) this.longestMs = durationMs;
    if (hasFailed) this.failedCalls++;
  }

  resetCounts(): void {
    this.calls = this.failedCalls = this.rolledBackCalls = this.totalMs = this.longestMs = 0;
  }
}
