import { parseInt64 } from "../../base/text/integers.js";

type KeyMode = "RO" | "RW" | "OW" | "RM";
type KeyWrite = "update" | "insert" | "delete";

/**
 * Redis's key flags: whether the key is only read, read and written, overwritten or removed; then whether its
 * content reaches the user ("access"), and how it changes. ACL checks and COMMAND read these.
 */
export type KeyUse =
  KeyMode | `${KeyMode} access` | `${KeyMode} ${KeyWrite}` | `${KeyMode} access ${KeyWrite}` | "RW update delete";

export interface FoundKey {
  /** Position 0 is the command's name, so the key is `args[position - 1]`. */
  readonly position: number;
  readonly use: KeyUse;
}

type KeyFinder = (args: readonly string[]) => FoundKey[];

export type KeySpec =
  | {
      readonly kind: "range";
      readonly first: number;
      readonly last: number;
      readonly step: number;
      readonly use: KeyUse;
    }
  | { readonly kind: "counted"; readonly countAt: number; readonly step: number; readonly use: KeyUse }
  | { readonly kind: "found"; readonly find: KeyFinder; readonly use: KeyUse; readonly fixedAt?: number };

/** A negative `last` counts from the end: -1 is the last argument. */
export const keyRange = (first: number, last: number, use: KeyUse, step = 1): KeySpec => ({
  kind: "range",
  first,
  last,
  step,
  use,
});
export const keyAt = (position: number, use: KeyUse) => keyRange(position, position, use);
/** The keys of a command whose first argument is its only key. */
export const oneKey = (use: KeyUse) => [keyAt(1, use)];
/** A count, followed by that many keys, which are `step` arguments apart. */
export const countedKeys = (countAt: number, use: KeyUse, step = 1): KeySpec => ({
  kind: "counted",
  countAt,
  step,
  use,
});
/** For keys whose place or use depends on options. `use` is the widest use. Give `fixedAt` if only the use varies. */
export const foundKeys = (use: KeyUse, find: KeyFinder, fixedAt?: number): KeySpec => ({
  kind: "found",
  find,
  use,
  fixedAt,
});

function between(first: number, last: number, step: number, use: KeyUse): FoundKey[] {
  const keys: FoundKey[] = [];
  for (let position = first; position <= last; position += step) keys.push({ position, use });
  return keys;
}

/** Returns the keys that one spec finds. If a key count is invalid or exceeds the arguments, there are none. */
export function locateKeys(spec: KeySpec, args: readonly string[]): FoundKey[] {
  if (spec.kind === "found") return spec.find(args);
  if (spec.kind === "range") {
    const last = spec.last < 0 ? args.length + 1 + spec.last : Math.min(spec.last, args.length);
    return between(spec.first, last, spec.step, spec.use);
  }
  const first = spec.countAt + 1;
  const last = first + (Number(parseInt64(args[spec.countAt - 1] ?? "") ?? 0) - 1) * spec.step;
  return last > args.length ? [] : between(first, last, spec.step, spec.use);
}

/** Where the spec's first key is, or may be. */
export function firstPosition(spec: KeySpec): number {
  if (spec.kind === "range") return spec.first;
  return spec.kind === "counted" ? spec.countAt + 1 : (spec.fixedAt ?? 1);
}
