// An entry of the failure log. It is plain data with the names that FAILLOG GET shows, and its text is byte strings.

/** A command of a transaction, or a call of a script. Positions count from 1. */
export type ListedCommand = [position: number, words: string[], error: string | null];

export type Outcome = "kept" | "undone" | "nothing";

/** Where a script or function failed. The line and its text are null if they are not known. */
export type ScriptPlace = {
  /** A script's SHA-1, or a function's name. */
  readonly script: string;
  readonly line: number | null;
  readonly source: string | null;
};

/** The place is there if the first command that failed ran a script. */
export type TransactionDetails = Partial<ScriptPlace> & {
  readonly "command-count": number;
  readonly "error-count": number;
  readonly commands: ListedCommand[];
};

export type ScriptDetails = ScriptPlace & {
  /** 1 if the script ran in a transaction, which then has a later entry of its own. */
  readonly "in-transaction": number;
  readonly "call-count": number;
  readonly calls: ListedCommand[];
};

export type FailEntry = {
  readonly id: number;
  /** When the request began, in Unix milliseconds. */
  readonly time: number;
  readonly kind: "transaction" | "script" | "function";
  readonly outcome: Outcome;
  /** How many writes had this outcome. */
  readonly writes: number;
  readonly error: string;
  readonly "client-id": number;
  readonly "client-addr": string;
  readonly "client-name": string;
  readonly user: string;
  readonly db: number;
} & (TransactionDetails | ScriptDetails);

/** Whether the entry tells of work that was partly kept. A script in a transaction is part of that one failure. */
export const isHalfway = (entry: FailEntry) =>
  entry.outcome === "kept" && !("in-transaction" in entry && entry["in-transaction"] === 1);
