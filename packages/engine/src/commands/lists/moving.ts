import type { End } from "../../base/structures/deque.js";
import type { Database } from "../../data/keyspace/database.js";
import { ListEditor } from "../../data/types/list.js";
import type { Client } from "../../lane/dispatch/client.js";
import { keyAt } from "../../lane/table/key-specs.js";
import { choiceArg } from "../arguments.js";
import { defineCommands } from "../define.js";
import { deadlineArg } from "../timeouts.js";
import { ENDS, popEvent, pushEvent, waitForList } from "./ends.js";

const KEYS = [keyAt(1, "RW access delete"), keyAt(2, "RW insert")];

function move(db: Database, [sourceKey, destinationKey]: string[], from: End, to: End): string | null {
  const source = new ListEditor(db, sourceKey);
  if (source.size === 0) return null;
  const destination = new ListEditor(db, destinationKey);
  const { changeCount } = db.shared;
  const element = source.pop(from);
  // The push comes before the source is finished, so that a list of one element rotates without being deleted.
  destination.push(to, element);
  destination.finish(pushEvent(to));
  source.finish(popEvent(from));
  db.shared.countAsOneChange(changeCount);
  return element;
}

/** The last argument is the time-out. The journal gets the others, under the name of the command that does not wait. */
function moveOrWait(client: Client, args: string[], from: End, to: End, journalledName: string) {
  const deadlineMs = deadlineArg(client, args[args.length - 1], "seconds");
  const element = move(client.db, args, from, to);
  if (element === null) return waitForList([args[0]], deadlineMs, null);
  client.journalAs(journalledName, args.slice(0, -1));
  return element;
}

export const listMovingCommands = defineCommands("list", [
  {
    name: "lmove",
    summary: "Moves an element from an end of one list to an end of another.",
    syntax: "source destination <LEFT | RIGHT> <LEFT | RIGHT>",
    arity: 5,
    flags: ["write", "denyoom"],
    keys: KEYS,
    run: ({ db }, args) => move(db, args, choiceArg(args[2], ENDS), choiceArg(args[3], ENDS)),
  },
  {
    name: "rpoplpush",
    summary: "Moves the last element of one list to the start of another.",
    syntax: "source destination",
    arity: 3,
    flags: ["write", "denyoom"],
    keys: KEYS,
    run: ({ db }, args) => move(db, args, "right", "left"),
  },
  {
    name: "blmove",
    summary: "Moves an element between lists, waiting for one if need be.",
    syntax: "source destination <LEFT | RIGHT> <LEFT | RIGHT> timeout",
    arity: 6,
    flags: ["write", "denyoom", "blocking"],
    keys: KEYS,
    run: (client, args) => moveOrWait(client, args, choiceArg(args[2], ENDS), choiceArg(args[3], ENDS), "LMOVE"),
  },
  {
    name: "brpoplpush",
    summary: "Moves the last element of one list to the start of another, waiting for one if need be.",
    syntax: "source destination timeout",
    arity: 4,
    flags: ["write", "denyoom", "blocking"],
    keys: KEYS,
    run: (client, args) => moveOrWait(client, args, "right", "left", "RPOPLPUSH"),
  },
]);
