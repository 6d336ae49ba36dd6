import { err, SUBCOMMAND_MISUSED } from "../../base/protocol/errors.js";
import { OK, ReplyError } from "../../base/protocol/reply.js";
import type { Int64 } from "../../base/text/integers.js";
import type { Database } from "../../data/keyspace/database.js";
import { StreamEditor } from "../../data/types/stream/editor.js";
import { type GroupPosition, UNKNOWN } from "../../data/types/stream/group.js";
import { ID_MIN, type StreamId } from "../../data/types/stream/id.js";
import type { Client } from "../../lane/dispatch/client.js";
import { keyAt } from "../../lane/table/key-specs.js";
import { int64Arg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { boundArg, idArg } from "./arguments.js";
import { isFromStore, positionWords } from "./journalling.js";
import { noSuchGroup } from "./replies.js";

const KEY_REQUIRED = err(
  "The XGROUP subcommand requires the key to exist. " +
    "Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.",
);

function parseOptions(args: string[], subcommand: "CREATE" | "SETID") {
  const options = new Options(args, 3);
  let mayCreate = false;
  let entriesRead: Int64 = UNKNOWN;
  while (options.remaining > 0) {
    if (subcommand === "CREATE" && options.accept("mkstream")) mayCreate = true;
    else if (options.remaining > 1 && options.accept("entriesread")) entriesRead = int64Arg(options.next());
    else throw SUBCOMMAND_MISUSED;
    if (entriesRead < UNKNOWN) throw err("value for ENTRIESREAD must be positive or -1");
  }
  return { mayCreate, entriesRead };
}

function editStream(db: Database, key: string, mayCreate = false): StreamEditor {
  const stream = new StreamEditor(db, key);
  if (stream.current === undefined && !mayCreate) throw KEY_REQUIRED;
  return stream;
}

function editGroup(db: Database, [key, name]: string[]) {
  const stream = editStream(db, key);
  const group = stream.current?.groups.get(name);
  if (group === undefined) throw noSuchGroup(key, name);
  return { stream, group };
}

const lastIdOf = (stream: StreamEditor) => stream.current?.history.lastId ?? ID_MIN;

/** Caps ENTRIESREAD at the number of entries added. A count from the store is kept, since reads may have caused it. */
function positionAt(client: Client, stream: StreamEditor, lastDeliveredId: StreamId, count: Int64): GroupPosition {
  const entriesAdded = stream.current?.history.entriesAdded ?? 0;
  return { lastDeliveredId, entriesRead: count > entriesAdded && !isFromStore(client) ? entriesAdded : count };
}

export const streamGroupCommands = defineCommands("stream", [
  {
    name: "xgroup|create",
    summary: "Creates a consumer group that starts after an ID.",
    syntax: "key group <id | $> [MKSTREAM] [ENTRIESREAD count]",
    arity: -5,
    flags: ["write", "denyoom"],
    keys: [keyAt(2, "RW insert")],
    run(client, args) {
      const [key, name, id] = args;
      const { mayCreate, entriesRead } = parseOptions(args, "CREATE");
      const stream = editStream(client.db, key, mayCreate);
      if (args.length > 6) throw SUBCOMMAND_MISUSED;
      const lastDeliveredId = id === "$" ? lastIdOf(stream) : idArg(id);
      if (stream.current?.groups.get(name)) throw new ReplyError("BUSYGROUP Consumer Group name already exists");
      const position = positionAt(client, stream, lastDeliveredId, entriesRead);
      stream.createGroup(name, position);
      stream.finish("xgroup-create");
      if (position.entriesRead !== entriesRead) {
        client.journalAs("XGROUP", ["CREATE", key, name, ...positionWords(position), "MKSTREAM"]);
      }
      return OK;
    },
  },
  {
    name: "xgroup|setid",
    summary: "Moves a consumer group to just after an ID.",
    syntax: "key group <id | $> [ENTRIESREAD count]",
    arity: -5,
    flags: ["write"],
    keys: [keyAt(2, "RW update")],
    run(client, args) {
      const { entriesRead } = parseOptions(args, "SETID");
      const { stream, group } = editGroup(client.db, args);
      if (args.length > 5) throw SUBCOMMAND_MISUSED;
      const lastDeliveredId = args[2] === "$" ? lastIdOf(stream) : boundArg(args[2]);
      const position = positionAt(client, stream, lastDeliveredId, entriesRead);
      stream.setPosition(group, position);
      stream.finish("xgroup-setid");
      client.journalAs("XGROUP", ["SETID", args[0], group.name, ...positionWords(position)]);
      return OK;
    },
  },
  {
    name: "xgroup|destroy",
    summary: "Deletes a consumer group, with its consumers and pending entries.",
    syntax: "key group",
    arity: 4,
    flags: ["write"],
    keys: [keyAt(2, "RW delete")],
    run({ db, lane }, [key, name]) {
      const stream = editStream(db, key);
      const group = stream.current?.groups.get(name);
      if (group === undefined) return 0;
      stream.destroyGroup(group);
      stream.finish("xgroup-destroy");
      // Destroying a group does not count as a change for WATCH, so its blocked consumers must be woken here.
      lane.shared.undo.whenCommitted(() => lane.blocking.keyChanged(db.index, key));
      return 1;
    },
  },
  {
    name: "xgroup|createconsumer",
    summary: "Adds a consumer to a group.",
    syntax: "key group consumer",
    arity: 5,
    flags: ["write", "denyoom"],
    keys: [keyAt(2, "RW insert")],
    run({ db }, args) {
      const { stream, group } = editGroup(db, args);
      if (group.consumers.get(args[2]) !== undefined) return 0;
      stream.createConsumer(group, args[2]);
      stream.finish("xgroup-createconsumer");
      return 1;
    },
  },
  {
    name: "xgroup|delconsumer",
    summary: "Deletes a consumer, and counts the pending entries that go with it.",
    syntax: "key group consumer",
    arity: 5,
    flags: ["write"],
    keys: [keyAt(2, "RW delete")],
    run({ db }, args) {
      const { stream, group } = editGroup(db, args);
      const consumer = group.consumers.get(args[2]);
      if (consumer === undefined) return 0;
      stream.deleteConsumer(group, consumer);
      stream.finish("xgroup-delconsumer");
      return consumer.pending.size;
    },
  },
]);
