/** Where a script failed. Every part is cut to a bounded length, and a command's passwords are left out. */
export interface ScriptFailure {
  /** The Lua calls that were in progress, as Lua 5.1 prints them. Undefined if the script returned its error. */
  readonly traceback: string | undefined;
  /** The failing line, counted from 1. If the error was caught and raised again, this is where it began, if known. */
  readonly line: number;
  /** The text of the failing line. */
  readonly source: string;
  /** The command that failed, with its arguments, if the error came from a command. */
  readonly command: readonly string[] | undefined;
}
