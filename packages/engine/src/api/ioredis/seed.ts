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

/** ioredis-mock takes whatever has a text, such as a boolean. An object has none that anyone would mean. */
const toArgument = (value: unknown) => (typeof value === "boolean" ? String(value) : (value as Argument));

/** One for each element, so that no call grows with the value. Not `instanceof`, since Jest's tests have their own realm. */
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
 * Puts each key in the place of any that has its name.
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
