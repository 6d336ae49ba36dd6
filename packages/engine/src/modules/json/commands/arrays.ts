import { err } from "../../../base/protocol/errors.js";
import type { Reply } from "../../../base/protocol/reply.js";
import { isKeyword } from "../../../base/text/bytes.js";
import { parseInt64 } from "../../../base/text/integers.js";
import { integerArg } from "../../../commands/arguments.js";
import { defineCommands } from "../../../commands/define.js";
import type { Client } from "../../../lane/dispatch/client.js";
import { oneKey } from "../../../lane/table/key-specs.js";
import { fromEnd, type Match } from "../path/select.js";
import { SLOT_BYTES, sizeOf } from "../values/size.js";
import { cloneJson, type Json } from "../values/value.js";
import { JsonAccess, writeReply } from "./access.js";
import { formatArg, formatted, NOT_ON_RESP2 } from "./replies.js";

const OUT_OF_BOUNDS = err("index out of bounds");
const NOT_AN_ARRAY = " or not an array";
/** V8 grows an array by copying it into one 1.5 times as large. From this length on, room is reserved for that. */
const LONG_ARRAY_ITEMS = 2 ** 20;
const ARRAY_GROWTH = 1.5;

const arrayOf = ({ value }: Match) => value as Json[];
const clamp = (index: number, array: readonly Json[]) =>
  Math.max(Math.min(fromEnd(index, array.length), array.length - 1), 0);

function findArrays(access: JsonAccess, key: string, pathText: string | undefined) {
  const path = access.path(pathText);
  const document = access.require(key);
  const matches = access.targets(document, path);
  return {
    path,
    document,
    arrays: matches.filter(({ value }) => Array.isArray(value)),
    reply: (results: ReadonlyMap<Match, Reply>) => writeReply(path, matches, results, NOT_AN_ARRAY),
  };
}

/** V8 does not say when an array is full, so a client's write needs room for a copy each time. */
function reserveGrowth(access: JsonAccess, arrays: readonly Match[]): void {
  let items = 0;
  for (const target of arrays) items += arrayOf(target).length;
  if (items >= LONG_ARRAY_ITEMS && !access.client.isReplaying) access.reserve(ARRAY_GROWTH * items * SLOT_BYTES);
}

/** Inserts at the end if there is no index. */
function insert(client: Client, event: string, args: string[], texts: string[], index?: number): Reply {
  const [key, pathText] = args;
  const access = new JsonAccess(client);
  const values = texts.map((text) => access.parse(text));
  const { path, document, arrays, reply } = findArrays(access, key, pathText);
  const startIn = (array: Json[]) => fromEnd(index ?? array.length, array.length);
  if (arrays.map(arrayOf).some((array) => startIn(array) < 0 || startIn(array) > array.length)) throw OUT_OF_BOUNDS;
  access.checkRoom(document, arrays, sizeOf(values), values, values.length);
  reserveGrowth(access, arrays);
  return reply(
    access.edit({ key, path, event, operands: args.slice(2) }, document, arrays, (editor, target) => {
      const array = arrayOf(target);
      editor.splice(array, startIn(array), 0, arrays.length === 1 ? values : values.map(cloneJson));
      return array.length;
    }),
  );
}

export const jsonArrayCommands = defineCommands("json", [
  {
    name: "json.arrappend",
    summary: "Adds values to the end of the arrays at a path.",
    syntax: "key path json...",
    arity: -4,
    flags: ["write", "denyoom"],
    keys: oneKey("RW insert"),
    run: (client, args) => insert(client, "json.arrappend", args, args.slice(2)),
  },
  {
    name: "json.arrinsert",
    summary: "Adds values before an index of the arrays at a path.",
    syntax: "key path index json...",
    arity: -5,
    flags: ["write", "denyoom"],
    keys: oneKey("RW insert"),
    run: (client, args) => insert(client, "json.arrinsert", args, args.slice(3), integerArg(args[2])),
  },
  {
    name: "json.arrpop",
    summary: "Removes and gives an element, by default the last, of the arrays at a path.",
    syntax: "key [FORMAT <STRINGS | EXPAND1 | EXPAND>] [path [index]]",
    arity: -2,
    flags: ["write"],
    keys: oneKey("RW access delete"),
    run(client, args) {
      const hasFormat = args.length > 2 && isKeyword(args[1], "format");
      const format = hasFormat ? formatArg(args[2], "strings") : "text";
      if (hasFormat && client.protocol === 2) throw NOT_ON_RESP2;
      const [pathText = ".", indexText = ""] = args.slice(hasFormat ? 3 : 1);
      // RedisJSON uses the default for an index that is not an integer.
      const index = parseInt64(indexText) ?? -1;
      const access = new JsonAccess(client);
      const { path, document, arrays, reply } = findArrays(access, args[0], pathText);
      // The replies come first, since making one may fail for want of room.
      const popped = new Map<Match, Reply>();
      for (const target of arrays) {
        const array = arrayOf(target);
        popped.set(target, array.length === 0 ? null : formatted(access, array[clamp(Number(index), array)], format));
      }
      const filled = arrays.filter((target) => arrayOf(target).length > 0);
      // The format decides only the reply, and would be refused in a replay, which speaks RESP2.
      const change = { key: args[0], path, event: "json.arrpop", operands: [String(index)], isRewritten: hasFormat };
      access.edit(change, document, filled, (editor, target) =>
        editor.splice(arrayOf(target), clamp(Number(index), arrayOf(target)), 1),
      );
      return reply(popped);
    },
  },
  {
    name: "json.arrtrim",
    summary: "Keeps only a range of the arrays at a path.",
    syntax: "key path start stop",
    arity: 5,
    flags: ["write"],
    keys: oneKey("RW delete"),
    run(client, [key, pathText, startText, stopText]) {
      const access = new JsonAccess(client);
      const [first, last] = [integerArg(startText), integerArg(stopText)];
      const { path, document, arrays, reply } = findArrays(access, key, pathText);
      const change = { key, path, event: "json.arrtrim", operands: [startText, stopText] };
      const lengths = access.edit(change, document, arrays, (editor, target) => {
        const array = arrayOf(target);
        const end = Math.min(clamp(last, array) + 1, array.length);
        const start = Math.min(Math.max(fromEnd(first, array.length), 0), end);
        if (end < array.length) editor.splice(array, end, array.length - end);
        if (start > 0) editor.splice(array, 0, start);
        return array.length;
      });
      return reply(lengths);
    },
  },
]);
