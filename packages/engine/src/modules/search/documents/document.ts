// Hashes and JSON documents, read in one way.
import type { Value } from "../../../data/keyspace/value.js";
import { Hash } from "../../../data/types/hash/hash.js";
import { LiveFields, type ReadonlyHash } from "../../../data/types/hash/live-fields.js";
import { JsonDocument } from "../../json/documents/document.js";
import { Effort } from "../../json/path/effort.js";
import { select } from "../../json/path/select.js";
import { COMPACT, formatJson } from "../../json/values/format.js";
import { toDouble } from "../../json/values/numbers.js";
import { isNumber, isParent, type Json } from "../../json/values/value.js";
import type { Budget } from "../budget.js";
import { type Cell, Spelled } from "../expressions/cells.js";
import type { Location } from "../schema/schema.js";

/** A key's value as search reads it. It is valid until the key next changes. */
export interface Document {
  readonly key: string;
  /** A hash has at most one value at a location, and that is a string. */
  valuesAt(location: Location): readonly Json[];
  /** The value for a reply or an expression. With `showsAll`, a JSONPath is shown as an array of all its matches. */
  cellAt(location: Location, showsAll?: boolean): Cell | undefined;
  /** The names and values that a reply has unless it asks for others. */
  contents(showsAll: boolean): [string, Cell][];
}

class HashDocument implements Document {
  constructor(
    readonly key: string,
    private readonly hash: ReadonlyHash,
    private readonly budget: Budget,
  ) {}

  valuesAt(location: Location): string[] {
    const value = this.cellAt(location);
    return value === undefined ? [] : [value];
  }

  cellAt({ text }: Location): string | undefined {
    this.budget.spend(16);
    return this.hash.get(text);
  }

  contents(): [string, Cell][] {
    const { hash } = this;
    const entries: [string, Cell][] = [];
    this.budget.allocate(128 * hash.size);
    for (let at = 0; at < hash.size; at++) if (hash.isLiveAt(at)) entries.push([hash.keyAt(at), hash.valueAt(at)]);
    return entries;
  }
}

class JsonTree implements Document {
  constructor(
    readonly key: string,
    private readonly json: JsonDocument,
    private readonly budget: Budget,
  ) {}

  valuesAt({ path }: Location): Json[] {
    if (path === undefined) return [];
    const { reserve, clock } = this.budget.resources;
    const effort = new Effort(reserve, clock);
    effort.allowFor(this.json.size.textBytes);
    const matches = select(this.json.rootMatch, path.steps, effort);
    // A path that only names its way down is quick. Any other may have looked at the whole document.
    const isDirect = path.steps.every(({ isRecursive, selectors }) => !isRecursive && selectors[0].kind === "name");
    this.budget.spend(isDirect ? 64 : this.json.size.textBytes);
    return matches.map(({ value }) => value);
  }

  cellAt(location: Location, showsAll = false): Cell | undefined {
    return this.cellOf(this.valuesAt(location), showsAll);
  }

  contents(showsAll: boolean): [string, Cell][] {
    const { root } = this.json;
    return [["$", this.format(showsAll ? [root] : root)]];
  }

  private cellOf(values: Json[], showsAll: boolean): Cell | undefined {
    if (values.length === 0) return undefined;
    const [first] = values;
    if (!showsAll) return this.scalarOf(first);
    return new Spelled(this.scalarOf(Array.isArray(first) ? (first[0] ?? null) : first), this.format(values));
  }

  private scalarOf(value: Json): Cell {
    if (isParent(value)) return this.format(value);
    if (typeof value === "bigint") return new Spelled(Number(value), String(value));
    if (typeof value === "boolean") return Number(value);
    return isNumber(value) ? toDouble(value) : value;
  }

  private format(value: Json): string {
    const text = formatJson(value, COMPACT, this.budget.resources.reserve);
    this.budget.allocate(text.length);
    return text;
  }
}

/** Returns undefined if the value is not of the index's type. A hash's fields that expired before `nowMs` are hidden. */
export function documentOf(key: string, value: Value, isOnJson: boolean, nowMs: number, budget: Budget) {
  if (isOnJson) return value instanceof JsonDocument ? new JsonTree(key, value, budget) : undefined;
  if (!(value instanceof Hash)) return undefined;
  const hash = value.expiries === undefined ? value : new LiveFields(value, value.expiries, nowMs);
  return hash.liveCount === 0 ? undefined : new HashDocument(key, hash, budget);
}

/** The earliest time, from `nowMs` on, at which one of the value's fields expires. */
export function nextFieldExpiryMs(value: Value, nowMs: number): number {
  if (!(value instanceof Hash)) return Infinity;
  const firstMs = value.nextExpiryMs ?? Infinity;
  if (firstMs >= nowMs) return firstMs;
  let nextMs = Infinity;
  for (let at = 0; at < value.size; at++) {
    const atMs = value.expiryOf(value.keyAt(at)) ?? Infinity;
    if (atMs >= nowMs) nextMs = Math.min(nextMs, atMs);
  }
  return nextMs;
}
