import { err, wrongArity } from "../../../base/protocol/errors.js";
import { type Reply, ReplyError } from "../../../base/protocol/reply.js";
import { keyword } from "../../../base/text/bytes.js";
import { integerArg } from "../../../commands/arguments.js";
import { type CommandSpec, defineCommands } from "../../../commands/define.js";
import { reserveItems } from "../../../lane/memory/costs.js";
import { keyAt, oneKey } from "../../../lane/table/key-specs.js";
import type { Path } from "../path/syntax.js";
import { SLOT_BYTES } from "../values/size.js";
import { isEqualJson, type Json, JsonObject, jsonTypeOf } from "../values/value.js";
import { JsonAccess, NO_KEY, noPath } from "./access.js";

type Outcome = (path: Path, found: Json) => Reply;

/** A question about each value at a path. RedisJSON's commands differ in how they reply when there is no answer. */
interface Question {
  /** Returns undefined for a value of the wrong type. */
  ask(value: Json): Reply | undefined;
  readonly noKey: (path: Path) => Reply;
  /** `noMatch` and `wrongKind` apply only to legacy paths. A JSONPath gets a list, with nulls for wrong types. */
  readonly noMatch: (path: Path) => Reply;
  readonly wrongKind?: Outcome;
}

const nothing = () => null;
const nothingOrNoKey = ({ isLegacy }: Path) => (isLegacy ? null : NO_KEY);
const expected =
  (kind: string): Outcome =>
  (_path, found) =>
    new ReplyError(`WRONGTYPE wrong type of path value - expected ${kind} but found ${jsonTypeOf(found)}`);

function answer(access: JsonAccess, key: string, pathText: string | undefined, question: Question): Reply {
  const path = access.path(pathText);
  const document = access.find(key);
  if (document === undefined) return question.noKey(path);
  const matches = access.select(document, path);
  if (!path.isLegacy) return matches.map(({ value }) => question.ask(value) ?? null);
  if (matches.length === 0) return question.noMatch(path);
  return question.ask(matches[0].value) ?? question.wrongKind?.(path, matches[0].value) ?? null;
}

const asking = (name: string, summary: string, question: (access: JsonAccess) => Question): CommandSpec => ({
  name,
  summary,
  syntax: "key [path]",
  arity: -2,
  flags: ["readonly"],
  keys: oneKey("RO access"),
  run(client, [key, path]) {
    const access = new JsonAccess(client);
    return answer(access, key, path, question(access));
  },
});

function namesOf({ client, effort }: JsonAccess, object: JsonObject): string[] {
  const names: string[] = [];
  effort.spend(object.size);
  reserveItems(client.db, object.size);
  object.visitMembers((_value, name) => names.push(name));
  return names;
}

/** An index beyond either end is clamped to the array, and a `stop` of 0 means its end. */
function indexOf({ effort }: JsonAccess, array: readonly Json[], wanted: Json, start: number, stop: number): number {
  const likeness = { mixesNumbers: false, spend: (steps: number) => effort.spend(steps) };
  const { length } = array;
  const end = stop > 0 ? Math.min(stop, length) : length + stop;
  for (let at = Math.max(start < 0 ? length + start : Math.min(start, length - 1), 0); at < end; at++) {
    if (isEqualJson(wanted, array[at], likeness)) return at;
  }
  return -1;
}

const DEBUG_HELP = ["MEMORY <key> [path] - reports memory usage", "HELP                - this message"];
const TYPE: Question = { ask: jsonTypeOf, noKey: nothing, noMatch: nothing };

export const jsonInspectCommands = defineCommands("json", [
  {
    ...asking("json.type", "Names the types of the values at a path.", () => TYPE),
    run(client, [key, path]) {
      const types = answer(new JsonAccess(client), key, path, TYPE);
      return client.protocol === 3 ? [types] : types;
    },
  },
  asking("json.strlen", "Gives the lengths in bytes of the strings at a path.", () => ({
    ask: (value) => (typeof value === "string" ? value.length : undefined),
    noKey: nothingOrNoKey,
    noMatch: noPath,
    wrongKind: expected("string"),
  })),
  asking("json.arrlen", "Counts the elements of the arrays at a path.", () => ({
    ask: (value) => (Array.isArray(value) ? value.length : undefined),
    noKey: nothingOrNoKey,
    noMatch: noPath,
    wrongKind: (path) => noPath(path, " or not an array"),
  })),
  asking("json.objlen", "Counts the members of the objects at a path.", () => ({
    ask: (value) => (value instanceof JsonObject ? value.size : undefined),
    noKey: (path) => (path.isLegacy ? null : noPath(path, " or not an object")),
    noMatch: nothing,
    wrongKind: expected("object"),
  })),
  asking("json.objkeys", "Lists the names in the objects at a path.", (access) => ({
    ask: (value) => (value instanceof JsonObject ? namesOf(access, value) : undefined),
    noKey: nothingOrNoKey,
    noMatch: nothing,
    wrongKind: (path) => noPath(path, " or not an object"),
  })),
  {
    name: "json.arrindex",
    summary: "Finds a value in the arrays at a path.",
    syntax: "key path json [start [stop]]",
    arity: -4,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run(client, [key, path, json, startText = "0", stopText = "0", extra]) {
      if (extra !== undefined) throw wrongArity("json.arrindex");
      const access = new JsonAccess(client);
      const [wanted, start, stop] = [access.parse(json), integerArg(startText), integerArg(stopText)];
      return answer(access, key, path, {
        ask: (value) => (Array.isArray(value) ? indexOf(access, value, wanted, start, stop) : undefined),
        noKey: noPath,
        noMatch: noPath,
        wrongKind: expected("array"),
      });
    },
  },
  {
    name: "json.debug",
    summary: "Estimates the bytes of memory that the values at a path take.",
    syntax: "<MEMORY key [path] | HELP>",
    arity: -2,
    flags: ["readonly"],
    keys: [keyAt(2, "RO")],
    run(client, [subcommand, key, path]) {
      if (keyword(subcommand) === "help") return DEBUG_HELP;
      if (keyword(subcommand) !== "memory") throw err("unknown subcommand - try `JSON.DEBUG HELP`");
      if (key === undefined) throw wrongArity("json.debug");
      const access = new JsonAccess(client);
      return answer(access, key, path, {
        ask: (value) => SLOT_BYTES + access.measure(value),
        noKey: ({ isLegacy }) => (isLegacy ? 0 : []),
        noMatch: noPath,
      });
    },
  },
]);
