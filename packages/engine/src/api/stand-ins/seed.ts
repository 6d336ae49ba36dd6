import { types } from "node:util";
import { invalidOption } from "../../base/coded-error.js";
import type { EngineCore } from "../../border/index.js";
import type { CommandCall } from "../engine/session.js";
import { type Argument, toWord } from "../engine/values.js";

type StreamEntry = readonly [id: string, fields: readonly Argument[]];

/** A key's value, in the shapes of ioredis-mock: a string, list, stream, set, sorted set or hash. */
export type SeedValue =
  | Argument
  | null
  | readonly Argument[]
  | readonly StreamEntry[]
  | ReadonlySet<Argument>
  | ReadonlyMap<Argument, number | { readonly score: number | string }>
  | Readonly<Record<string, Argument | null>>;

export type SeedData = Readonly<Record<string, SeedValue>>;

const isEntry = (item: unknown): item is StreamEntry => Array.isArray(item) && Array.isArray(item[1]);

/** As in ioredis, a boolean becomes text, and null the empty string. An object is surely a mistake. */
const toArgument = (value: unknown) => (typeof value === "boolean" ? String(value) : ((value ?? "") as Argument));

/** A key or a field that is null is left out, so that reading it gives null, as it does with ioredis-mock. */
const isAbsent = (value: unknown): value is null | undefined => value === null || value === undefined;

/** Each element gets its own command, to keep calls small. `instanceof` would fail in Jest's separate realm. */
function commandsFor(key: string, value: SeedValue): CommandCall[] {
  if (isAbsent(value)) return [];
  if (typeof value !== "object" || ArrayBuffer.isView(value)) return [["SET", key, toArgument(value)]];
  if (Array.isArray(value)) {
    return value.map((item) => (isEntry(item) ? ["XADD", key, item[0], ...item[1]] : ["RPUSH", key, toArgument(item)]));
  }
  if (types.isSet(value)) return Array.from(value as Set<unknown>, (member) => ["SADD", key, toArgument(member)]);
  if (types.isMap(value)) {
    const scores = value as ReadonlyMap<Argument, number | { readonly score: Argument }>;
    return Array.from(scores, ([member, item]) => ["ZADD", key, typeof item === "object" ? item.score : item, member]);
  }
  return Object.entries(value).flatMap(([field, item]) =>
    isAbsent(item) ? [] : [["HSET", key, field, toArgument(item)]],
  );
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
