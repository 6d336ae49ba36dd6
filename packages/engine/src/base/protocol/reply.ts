import type { ScriptFailure } from "./script-failure.js";

/**
 * What a handler returns. RESP2, RESP3, Lua and the in-process API each convert it.
 * A string is a bulk string of bytes, a number or bigint is an integer, and null is the missing value.
 */
export type Reply =
  | string
  | number
  | bigint
  | boolean
  | null
  | Reply[]
  | Status
  | ReplyError
  | Double
  | BigNumber
  | Verbatim
  | LentBytes
  | Aggregate
  | typeof NULL_ARRAY;

export type Protocol = 2 | 3;

/** A line break in a one-line reply would start another reply. */
const oneLine = (text: string) => text.replace(/[\r\n]/g, " ");

export class Status {
  readonly kind = "status";
  readonly text: string;

  constructor(text: string) {
    this.text = oneLine(text);
  }
}

/**
 * A client's mistake, in Redis's words. Handlers throw it, and the lane makes it the reply. It does not extend `Error`,
 * which we keep for our own bugs, and whose stack trace would cost more than the command.
 */
export class ReplyError {
  readonly kind = "error";
  /** Starts with the code, as in "ERR syntax error". */
  readonly message: string;

  /** `script` is for the in-process API, and is never sent to a socket. */
  constructor(
    message: string,
    readonly script?: ScriptFailure,
  ) {
    this.message = oneLine(message);
  }

  get code(): string {
    return this.message.split(" ", 1)[0];
  }
}

/** A command's error that a script has passed on as its own. INFO has counted it already. */
export class RelayedError extends ReplyError {}

export class Double {
  readonly kind = "double";
  /** `spelling` is for the few replies that Redis does not write in the shortest form. */
  constructor(
    readonly value: number,
    readonly spelling?: string,
  ) {}
}

export class BigNumber {
  readonly kind = "bignumber";
  readonly digits: string;

  constructor(digits: string) {
    this.digits = oneLine(digits);
  }
}

export class Verbatim {
  readonly kind = "verbatim";
  constructor(
    readonly text: string,
    readonly format = "txt",
  ) {}
}

/** A bulk string that shares the stored value's memory. Send it only to a connection that `encodesAtOnce`. */
export class LentBytes {
  readonly kind = "lent-bytes";
  constructor(readonly bytes: Buffer) {}
}

/** A list that has its own type in RESP3. Except for "several", RESP2 sends `items` as one flat array. */
export class Aggregate {
  constructor(
    readonly kind: "map" | "set" | "push" | "pairs" | "several",
    readonly items: Reply[],
  ) {}
}

/** `items` alternate between key and value. */
export const mapReply = (items: Reply[]) => new Aggregate("map", items);
/** A map with fixed field names. */
export const recordReply = (fields: Record<string, Reply>) => mapReply(Object.entries(fields).flat());
export const setReply = (items: Reply[]) => new Aggregate("set", items);
export const pushReply = (items: Reply[]) => new Aggregate("push", items);
export const isPush = (reply: Reply): boolean => reply instanceof Aggregate && reply.kind === "push";
/** `items` alternate, as member and score do. RESP3 nests each pair in an array. */
export const pairsReply = (items: Reply[]) => new Aggregate("pairs", items);
/** Any number of whole replies to one command, as SUBSCRIBE sends. */
export const severalReplies = (items: Reply[]) => new Aggregate("several", items);

/** RESP2's `*-1`. RESP3 has only one null. */
export const NULL_ARRAY = { kind: "null-array" } as const;
export const OK = new Status("OK");
export const QUEUED = new Status("QUEUED");
