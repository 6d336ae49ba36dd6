// For `check: "serial"`: what an order has left behind, and how that differs from what the serial orders leave.
import { isDeepStrictEqual } from "node:util";
import type { KeyContent } from "../../../border/index.js";
import { showValue, showWords } from "./transcript.js";

export interface Outcome {
  readonly keys: ReadonlyMap<string, KeyContent>;
  readonly results: readonly unknown[];
  /** The client that has died. In a serial order, that is one which has not run at all. */
  readonly crashed: number | undefined;
}

export function outcomeOf(
  contents: readonly (KeyContent & { address: string })[],
  results: unknown[],
  crashed: number | undefined,
): Outcome {
  return {
    keys: new Map(contents.map((content) => [`${content.address} ${content.db} ${content.key}`, content])),
    results,
    crashed,
  };
}

function keyDifference(found: KeyContent | undefined, wanted: KeyContent | undefined): string {
  const key = showWords([(found ?? wanted)?.key ?? ""]);
  if (found === undefined) return `${key} is missing`;
  if (wanted === undefined) return `${key} exists`;
  if (found.text === undefined || wanted.text === undefined) return `${key} has other contents`;
  if (found.text === wanted.text) return `${key} differs in whether it expires`;
  return `${key} is ${showWords([found.text])} in place of ${showWords([wanted.text])}`;
}

function differences(found: Outcome, wanted: Outcome): string[] {
  const keys = [...new Set([...found.keys.keys(), ...wanted.keys.keys()])]
    .map((name) => [found.keys.get(name), wanted.keys.get(name)])
    .filter(([ours, theirs]) => ours?.fingerprint !== theirs?.fingerprint)
    .map(([ours, theirs]) => keyDifference(ours, theirs));
  const results = found.results.flatMap((result, at) =>
    at === found.crashed || isDeepStrictEqual(result, wanted.results[at])
      ? []
      : [`client ${at + 1} returned ${showValue(result)} in place of ${showValue(wanted.results[at])}`],
  );
  return [...keys, ...results];
}

const DIFFERENCES_SHOWN = 3;

/** Why no serial order matches, or undefined if one does. A client that has died must have done all or nothing. */
export function mismatch(found: Outcome, serial: readonly Outcome[]): string | undefined {
  let nearest: string[] | undefined;
  for (const wanted of serial) {
    if (wanted.crashed !== undefined && wanted.crashed !== found.crashed) continue;
    const list = differences(found, wanted);
    if (list.length === 0) return undefined;
    if (list.length < (nearest?.length ?? Infinity)) nearest = list;
  }
  const details = nearest ? ` Compared with the nearest, ${nearest.slice(0, DIFFERENCES_SHOWN).join(", and ")}.` : "";
  return `No order in which the functions run one after another ends like this.${details}`;
}
