import { err, SYNTAX } from "../../base/protocol/errors.js";
import { StreamEditor } from "../../data/types/stream/editor.js";
import type { StreamId } from "../../data/types/stream/id.js";
import { isReferenced, type ReferencePolicy } from "../../data/types/stream/references.js";
import type { ReadonlyStream } from "../../data/types/stream/stream.js";
import type { Client } from "../../lane/dispatch/client.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { countedIds, idArg } from "./arguments.js";
import { journalIds } from "./journalling.js";
import { acceptPolicy, dropReferences, POLICY_SYNTAX } from "./references.js";

const DELETION_SYNTAX = `${POLICY_SYNTAX} IDS numids id...`;

/** What XDELEX and XACKDEL say of each ID. */
const NOT_FOUND = -1;
const DELETED = 1;
const STILL_REFERENCED = 2;

function parseDeletion(options: Options): { policy: ReferencePolicy; idTexts: string[] } {
  let policy: ReferencePolicy | undefined;
  let idTexts: string[] | undefined;
  while (options.remaining > 0) {
    if (options.remaining > 1 && options.accept("ids")) {
      idTexts = countedIds(
        options,
        "Number of IDs must be a positive integer",
        "The `numids` parameter must match the number of arguments",
      );
    } else {
      policy = policy === undefined ? acceptPolicy(options) : undefined;
      if (policy === undefined) throw SYNTAX;
    }
  }
  if (idTexts === undefined) throw err("IDS option is required");
  return { policy: policy ?? "keepref", idTexts };
}

/** Deletes entries under a policy, and journals that as commands which every Redis has. */
class Deletion {
  private readonly met: StreamId[] = [];
  private readonly deleted: StreamId[] = [];

  constructor(
    private readonly client: Client,
    private readonly key: string,
    private readonly stream: StreamEditor,
    private readonly policy: ReferencePolicy,
  ) {}

  delete(id: StreamId): number {
    if (this.policy === "acked" && isReferenced(this.stream.current as ReadonlyStream, id)) return STILL_REFERENCED;
    this.met.push(id);
    if (!this.stream.delete(id)) return NOT_FOUND;
    this.deleted.push(id);
    return DELETED;
  }

  finish(): void {
    const { client, key, stream, deleted } = this;
    if (this.policy === "delref") dropReferences(client, key, stream, this.met);
    journalIds(client, "XDEL", [key], deleted);
    if (deleted.length > 0) stream.finish("xdel");
  }
}

function xdelex(client: Client, args: string[]): number[] {
  const stream = new StreamEditor(client.db, args[0]);
  const { policy, idTexts } = parseDeletion(new Options(args, 1));
  if (stream.current === undefined) return idTexts.map(() => NOT_FOUND);
  const ids = idTexts.map((text) => idArg(text));
  const deletion = new Deletion(client, args[0], stream, policy);
  const outcomes = ids.map((id) => deletion.delete(id));
  deletion.finish();
  return outcomes;
}

function xackdel(client: Client, args: string[]): number[] {
  const [key, groupName] = args;
  client.db.countRead(key);
  const stream = new StreamEditor(client.db, key);
  const { policy, idTexts } = parseDeletion(new Options(args, 2));
  const group = stream.current?.groups.get(groupName);
  if (group === undefined) return idTexts.map(() => NOT_FOUND);
  const ids = idTexts.map((text) => idArg(text));
  const deletion = new Deletion(client, key, stream, policy);
  const acknowledged: StreamId[] = [];
  const outcomes = ids.map((id) => {
    if (!stream.acknowledge(group, id)) return NOT_FOUND;
    acknowledged.push(id);
    // An entry that was pending counts as deleted even if it had gone before.
    return deletion.delete(id) === STILL_REFERENCED ? STILL_REFERENCED : DELETED;
  });
  journalIds(client, "XACK", [key, groupName], acknowledged);
  deletion.finish();
  return outcomes;
}

export const streamDeleteCommands = defineCommands("stream", [
  {
    name: "xdel",
    summary: "Deletes entries of a stream.",
    syntax: "key id...",
    arity: -3,
    flags: ["write", "fast"],
    keys: oneKey("RW delete"),
    run({ db }, args) {
      const stream = new StreamEditor(db, args[0]);
      if (stream.current === undefined) return 0;
      const ids = args.slice(1).map((text) => idArg(text));
      const deleted = ids.filter((id) => stream.delete(id));
      stream.finish("xdel");
      return deleted.length;
    },
  },
  {
    name: "xdelex",
    summary:
      "Deletes entries of a stream, and can take them off pending lists or spare those that a group still needs.",
    syntax: `key ${DELETION_SYNTAX}`,
    arity: -5,
    flags: ["write", "fast"],
    keys: oneKey("RW delete"),
    run: xdelex,
  },
  {
    name: "xackdel",
    summary: "Acknowledges entries for one group, and deletes them as XDELEX does.",
    syntax: `key group ${DELETION_SYNTAX}`,
    arity: -6,
    flags: ["write", "fast"],
    keys: oneKey("RW update delete"),
    run: xackdel,
  },
]);
