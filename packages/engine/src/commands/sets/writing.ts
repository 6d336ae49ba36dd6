import { SYNTAX } from "../../base/protocol/errors.js";
import { setReply } from "../../base/protocol/reply.js";
import { membersOf, readSet, SetEditor } from "../../data/types/set.js";
import type { Client } from "../../lane/dispatch/client.js";
import { reserveItems } from "../../lane/memory/costs.js";
import { keyAt, oneKey } from "../../lane/table/key-specs.js";
import { defineCommands } from "../define.js";
import { popCountArg } from "../multi-pop.js";
import { deleteKey, journalInBatches } from "../storing.js";

function popSome(client: Client, key: string, count: number): string[] {
  const set = new SetEditor(client.db, key);
  const members: string[] = [];
  while (members.length < count && set.size > 0) members.push(set.takeAt(client.db.shared.randomBelow(set.size)));
  set.finish("spop");
  journalInBatches(client, "SREM", key, members);
  return members;
}

function popAll(client: Client, key: string): string[] {
  const { db } = client;
  const members = membersOf(readSet(db, key));
  db.notify("set", "spop", key);
  deleteKey(client, key);
  return members;
}

export const setWriteCommands = defineCommands("set", [
  {
    name: "sadd",
    summary: "Adds members to a set, and counts the new ones.",
    syntax: "key member...",
    arity: -3,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW insert"),
    run({ db }, args) {
      const set = new SetEditor(db, args[0]);
      let added = 0;
      for (let i = 1; i < args.length; i++) {
        if (set.add(args[i])) added++;
      }
      set.finish("sadd");
      return added;
    },
  },
  {
    name: "srem",
    summary: "Removes members from a set.",
    syntax: "key member...",
    arity: -3,
    flags: ["write", "fast"],
    keys: oneKey("RW delete"),
    run({ db }, args) {
      const set = new SetEditor(db, args[0]);
      const removed = args.slice(1).filter((member) => set.delete(member));
      set.finish("srem");
      return removed.length;
    },
  },
  {
    name: "spop",
    summary: "Takes members from a set at random.",
    syntax: "key [count]",
    arity: -2,
    flags: ["write", "fast"],
    keys: oneKey("RW access delete"),
    run(client, args) {
      const [key] = args;
      if (args.length > 2) throw SYNTAX;
      if (args.length === 1) return popSome(client, key, 1)[0] ?? null;
      const count = popCountArg(args[1]);
      const set = readSet(client.db, key);
      reserveItems(client.db, Math.min(count, set?.size ?? 0));
      return setReply(set !== undefined && count >= set.size ? popAll(client, key) : popSome(client, key, count));
    },
  },
  {
    name: "smove",
    summary: "Moves a member from one set to another.",
    syntax: "source destination member",
    arity: 4,
    flags: ["write", "fast"],
    keys: [keyAt(1, "RW access delete"), keyAt(2, "RW insert")],
    run({ db }, [sourceKey, destinationKey, member]) {
      const source = new SetEditor(db, sourceKey);
      if (source.size === 0) return 0;
      const destination = new SetEditor(db, destinationKey);
      if (!source.has(member)) return 0;
      if (sourceKey === destinationKey) return 1;
      source.delete(member);
      source.finish("srem");
      destination.add(member);
      destination.finish("sadd");
      return 1;
    },
  },
]);
