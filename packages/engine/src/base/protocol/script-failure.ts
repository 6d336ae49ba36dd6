/** Where a script failed. Every part is cut to a bounded length, and a command's passwords are left out. */
export interface ScriptFailure {
  /** The Lua calls that were in progress, as Lua 5.1 prints them. Undefined if the script returned its error. */
  readonly traceback: string | undefined;
  /** The failing line, counted from 1. For an error that was caught and passed on, it is the first, where that is known. */
  readonly line: number;
  /** That line's text. */
  readonly source: string;
  /** The words of the command whose error this is, if it is a command's. */
  readonly command: readonly string[] | undefined;
}
