import { types } from "node:util";
import { invalidOption } from "../../base/coded-error.js";
import type { EngineCore } from "../../border/index.js";
import type { CommandCall } from "../engine/session.js";
import { type Argument, toWord } from "../engine/values.js";

type StreamEntry = readonly [id: string, fields: readonly Argument[]];

/** A key's value, in the shapes of ioredis-mock: a string, list, stream, set, sorted set or hash. */
export type SeedValue =
  | Argument
  | readonly Argument[]
  | readonly StreamEntry[]
  | ReadonlySet<Argument>
  | ReadonlyMap<Argument, number | { readonly score: number | string }>
  | Readonly<Record<string, Argument>>;

export type SeedData = Readonly<Record<string, SeedValue>>;

const isEntry = (item: unknown): item is StreamEntry => Array.isArray(item) && Array.isArray(item[1]);

/** ioredis-mock turns any value into text. We accept booleans too, but an object is surely a mistake. */
const toArgument = (value: unknown) => (typeof value === "boolean" ? String(value) : (value as Argument));

/** Each element gets its own command, to keep calls small. `instanceof` would fail in Jest's separate realm. */
function commandsFor(key: string, value: SeedValue): CommandCall[] {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value))
    return [["SET", key, toArgument(value)]];
  if (Array.isArray(value)) {
    return value.map((item) => (isEntry(item) ? ["XADD", key, item[0], ...item[1]] : ["RPUSH", key, toArgument(item)]));
  }
  if (types.isSet(value)) return Array.from(value as Set<unknown>, (member) => ["SADD", key, toArgument(member)]);
  if (types.isMap(value)) {
    const scores = value as ReadonlyMap<Argument, number | { readonly score: Argument }>;
    return Array.from(scores, ([member, item]) => ["ZADD", key, typeof item === "object" ? item.score : item, member]);
  }
  return Object.entries(value).map(([field, item]) => ["HSET", key, field, toArgument(item)]);
}

/**
 * Writes each key, replacing any key of the same name.
 * @internal
 */
export function seed(core: EngineCore, data: SeedData, db: number, keyPrefix: string): void {
  for (const [name, value] of Object.entries(data)) {
    try {
      const calls: CommandCall[] = [["SELECT", db], ["DEL", keyPrefix + name], ...commandsFor(keyPrefix + name, value)];
      core.testing.run(calls.map((call) => call.map(toWord)));
    } catch (error) {
      throw invalidOption(`The option 'data' has a bad value for the key '${name}': ${(error as Error).message}`);
    }
  }
}
