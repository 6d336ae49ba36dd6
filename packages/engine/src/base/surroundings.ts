// The engine reads no clock and writes no log of its own. Its host gives it these.

export interface Clock {
  /** Real time that never steps, for durations and time limits. */
  monotonicMs(): number;
  /** Converts a fresh reading of `monotonicMs` to Unix time, with a fraction. */
  unixMs(monotonicMs: number): number;
}

export type LogLevel = "debug" | "verbose" | "notice" | "warning";

export interface Logger {
  /** `message` is a byte string. */
  log(level: LogLevel, message: string): void;
}
