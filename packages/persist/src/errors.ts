import { types } from "node:util";

export type StoreErrorCode =
  "damaged" | "newer-format" | "in-use" | "not-found" | "unavailable" | "refused" | "too-large";

/** A fault of a store or of a request to it. The message is complete enough to show to a user. */
export class StoreError extends Error {
  override readonly name = "StoreError";

  constructor(
    readonly code: StoreErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** A store has no room for something. It is whole, and can be written again once there is room. */
export class DiskFull extends StoreError {
  readonly isDiskFull = true;

  constructor(message = "the disk is full") {
    super("unavailable", message);
  }
}

/** A job was given up on purpose, which is no failure. */
export class Cancelled extends Error {
  constructor() {
    super("it was cancelled");
  }
}

/** By name, since a store module of the user's brings its own copy of the class. */
export const isStoreError = (error: unknown): error is StoreError =>
  (error as Error | undefined)?.name === "StoreError";

export const isDiskFull = (error: unknown): error is DiskFull => (error as DiskFull | undefined)?.isDiskFull === true;

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join("; ");
  return error instanceof Error || types.isNativeError(error) ? error.message : String(error);
}

/** `soundUpTo` is the log position before which everything could be read, if there is one. */
export function damaged(store: string, problem: string, soundUpTo?: number): StoreError {
  const wayOut =
    soundUpTo === undefined
      ? "Restore a backup, or move the store away to start empty"
      : `Restore a backup, or copy what is sound to a new store: onelane restore <store> <new store> --position ${soundUpTo}`;
  return new StoreError("damaged", `The store ${store} is damaged: ${problem}. It was left as it is. ${wayOut}`);
}

/** For a tool that was asked for all of a store whose AOF breaks off. */
export function checkWhole(warning: string | undefined, end: number): void {
  if (warning === undefined) return;
  throw new StoreError(
    "damaged",
    `${warning}. To copy the rest: onelane restore <store> <new store> --position ${end}`,
  );
}

export function checkFormat(store: string, version: number, latest: number): void {
  if (version < 1) throw damaged(store, `it claims to have format ${version}`);
  if (version <= latest) return;
  throw new StoreError(
    "newer-format",
    `The store ${store} has format ${version}, and this release reads up to format ${latest}. It was left as it is. ` +
      "Upgrade Onelane, or export an RDB file with the release that wrote it",
  );
}

export function inUse(store: string, owner?: string): StoreError {
  const who = owner ? `another server, ${owner}` : "another server";
  return new StoreError("in-use", `The store ${store} is in use by ${who}. Stop it, or choose another store`);
}

export function takenOver(store: string): StoreError {
  return new StoreError("in-use", `Another server has taken over the store ${store}. Stop this one`);
}

export function lost(store: string): StoreError {
  return new StoreError("unavailable", `${store} has been removed or replaced`);
}

export const closed = (store: string) => new StoreError("refused", `The store ${store} is closed`);

export function notFound(store: string): StoreError {
  return new StoreError("not-found", `There is no store at ${store}`);
}
