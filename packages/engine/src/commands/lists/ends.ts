import { wrongArity } from "../../base/protocol/errors.js";
import { NULL_ARRAY, type Reply } from "../../base/protocol/reply.js";
import type { End } from "../../base/structures/deque.js";
import type { Database } from "../../data/keyspace/database.js";
import { ListEditor } from "../../data/types/list.js";
import type { Client } from "../../lane/dispatch/client.js";
import { reserveItems } from "../../lane/memory/costs.js";
import { countedKeys, keyRange, oneKey } from "../../lane/table/key-specs.js";
import { Wait } from "../../lane/table/wait.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { multiPopArgs, popCountArg } from "../multi-pop.js";
import { deadlineArg } from "../timeouts.js";

export const ENDS = ["left", "right"] as const;

export const pushEvent = (end: End) => (end === "left" ? "lpush" : "rpush");
export const popEvent = (end: End) => (end === "left" ? "lpop" : "rpop");

export function waitForList(keys: string[], deadlineMs: number, immediate?: Reply): Wait {
  return new Wait({ keys, type: "list", deadlineMs, immediate, onTimeout: () => NULL_ARRAY });
}

const pushCommand = (name: string, end: End, mayCreate: boolean, summary: string): CommandSpec => ({
  name,
  summary,
  syntax: "key element...",
  arity: -3,
  flags: ["write", "denyoom", "fast"],
  keys: oneKey("RW insert"),
  run({ db }, args) {
    const list = new ListEditor(db, args[0]);
    if (!mayCreate && list.size === 0) return 0;
    for (let i = 1; i < args.length; i++) list.push(end, args[i]);
    list.finish(pushEvent(end));
    return list.size;
  },
});

/** Pops one element, or a list of up to `count`. Undefined if there is no such key. */
function popFrom(db: Database, key: string, end: End, count?: number): string | string[] | undefined {
  const list = new ListEditor(db, key);
  if (list.size === 0) return undefined;
  if (count !== undefined) reserveItems(db, Math.min(count, list.size));
  const popped = count === undefined ? list.pop(end) : list.popMany(end, count);
  list.finish(popEvent(end));
  return popped;
}

const popCommand = (name: string, end: End, summary: string): CommandSpec => ({
  name,
  summary,
  syntax: "key [count]",
  arity: -2,
  flags: ["write", "fast"],
  keys: oneKey("RW access delete"),
  run({ db }, args) {
    if (args.length > 2) throw wrongArity(name);
    if (args.length === 1) return popFrom(db, args[0], end) ?? null;
    return popFrom(db, args[0], end, popCountArg(args[1])) ?? NULL_ARRAY;
  },
});

/** Pops from the first of the keys that exists, and replies with that key and what was popped. */
function popFirst(client: Client, keys: string[], end: End, count?: number): Reply | undefined {
  for (const key of keys) {
    const popped = popFrom(client.db, key, end, count);
    if (popped === undefined) continue;
    client.journalAs(end === "left" ? "LPOP" : "RPOP", count === undefined ? [key] : [key, String(popped.length)]);
    return [key, popped];
  }
  return undefined;
}

function popOrWait(client: Client, timeout: string, keys: string[], end: End, count?: number): Reply | Wait {
  const deadlineMs = deadlineArg(client, timeout, "seconds");
  return popFirst(client, keys, end, count) ?? waitForList(keys, deadlineMs);
}

const blockingPopCommand = (name: string, end: End, which: string): CommandSpec => ({
  name,
  summary: `Takes the ${which} element of one of several lists, waiting for one if need be.`,
  syntax: "key... timeout",
  arity: -3,
  flags: ["write", "blocking"],
  keys: [keyRange(1, -2, "RW access delete")],
  run: (client, args) => popOrWait(client, args[args.length - 1], args.slice(0, -1), end),
});

export const listEndCommands = defineCommands("list", [
  pushCommand("lpush", "left", true, "Adds elements to the start of a list."),
  pushCommand("rpush", "right", true, "Adds elements to the end of a list."),
  pushCommand("lpushx", "left", false, "Adds elements to the start of a list that already exists."),
  pushCommand("rpushx", "right", false, "Adds elements to the end of a list that already exists."),
  popCommand("lpop", "left", "Takes elements from the start of a list."),
  popCommand("rpop", "right", "Takes elements from the end of a list."),
  {
    name: "lmpop",
    summary: "Takes elements from the first of several lists that has any.",
    syntax: "numkeys key... <LEFT | RIGHT> [COUNT count]",
    arity: -4,
    flags: ["write"],
    keys: [countedKeys(1, "RW access delete")],
    run(client, args) {
      const { keys, end, count } = multiPopArgs(args, 0, ENDS);
      return popFirst(client, keys, end, count) ?? NULL_ARRAY;
    },
  },
  blockingPopCommand("blpop", "left", "first"),
  blockingPopCommand("brpop", "right", "last"),
  {
    name: "blmpop",
    summary: "Takes elements from one of several lists, waiting for one if need be.",
    syntax: "timeout numkeys key... <LEFT | RIGHT> [COUNT count]",
    arity: -5,
    flags: ["write", "blocking"],
    keys: [countedKeys(2, "RW access delete")],
    run(client, args) {
      const { keys, end, count } = multiPopArgs(args, 1, ENDS);
      return popOrWait(client, args[0], keys, end, count);
    },
  },
]);
