import { err, NO_SUCH_KEY, SYNTAX, wrongArity } from "../../base/protocol/errors.js";
import { OK } from "../../base/protocol/reply.js";
import type { Int64 } from "../../base/text/integers.js";
import { contentId } from "../../data/types/stream/content-id.js";
import { StreamEditor } from "../../data/types/stream/editor.js";
import { firstIdAt, formatId, ID_MAX, ID_MIN, msOf, type StreamId } from "../../data/types/stream/id.js";
import { NODE_BYTES_MAX, textBytesOf } from "../../data/types/stream/node.js";
import type { MessageName } from "../../data/types/stream/producers.js";
import type { ReadonlyStream } from "../../data/types/stream/stream.js";
import type { Trim } from "../../data/types/stream/trim.js";
import type { Client } from "../../lane/dispatch/client.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { int64Arg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { idArg } from "./arguments.js";
import { acceptSender, remember, type Sender } from "./idempotence.js";
import { POLICY_SYNTAX } from "./references.js";
import { exactTrim, TrimOptions, trimStream } from "./trimming.js";

const TRIM_SYNTAX = "<MAXLEN [= | ~] count | MINID [= | ~] id> [LIMIT count]";
const ID_NOT_ABOVE_TOP = err("The ID specified in XADD is equal or smaller than the target stream top item");

/** The ID argument of XADD. If it has a `*`, then `id` is only a lower bound for the new ID. */
interface WantedId {
  readonly id: StreamId;
  readonly free: "nothing" | "sequence" | "all";
}

function wantedIdArg(text: string): WantedId {
  if (text.endsWith("-*")) return { id: idArg(`${text.slice(0, -1)}0`), free: "sequence" };
  return { id: idArg(text), free: "nothing" };
}

function nextId(lastId: StreamId, { id, free }: WantedId): StreamId {
  if (lastId === ID_MAX) throw err("The stream has exhausted the last possible ID, unable to add more items");
  if (id > lastId) return id;
  const next = lastId + 1n;
  if (free === "all" || (free === "sequence" && msOf(next) === msOf(id))) return next;
  throw ID_NOT_ABOVE_TOP;
}

/**
 * If an idempotent XADD is a duplicate, returns the ID of the original entry. A replay must not read the clock, so it
 * goes by the ID: Redis logs a duplicate with its `*` left in, and our journal gives it the ID of the original.
 */
function originalOf({ role, lane }: Client, stream: ReadonlyStream, name: MessageName, wanted: WantedId) {
  if (role !== "replay") return stream.producers?.find(name, lane.nowMs);
  if (wanted.free !== "all") return wanted.id > stream.history.lastId ? undefined : wanted.id;
  return stream.producers?.find(name, 0) ?? stream.history.lastId;
}

/**
 * Journals a duplicate as an XADD with the original's ID, so that replaying it counts but adds no entry. If XSETID has
 * since lowered the last ID below the original's, a replay would add one, so that duplicate is not counted.
 */
function countDuplicate(client: Client, key: string, stream: StreamEditor, name: MessageName, id: StreamId): string {
  const idText = formatId(id);
  const { producers, history } = stream.current as ReadonlyStream;
  if (producers === undefined || id > history.lastId || id === ID_MIN) return idText;
  stream.countMessage("duplicates");
  client.journalAs("XADD", [key, "IDMP", name.producerId, name.idempotentId, idText, "", ""]);
  return idText;
}

function parseAddition(client: Client, args: string[]) {
  const options = new Options(args, 1);
  const trimOptions = new TrimOptions();
  let mayCreate = true;
  let sender: Sender | undefined;
  let wanted: WantedId | undefined;
  while (wanted === undefined && options.remaining > 0) {
    // `*` is tested first, because it is the most common argument here.
    if (options.accept("*")) {
      wanted = { id: firstIdAt(client.lane.nowMs), free: "all" };
    } else if (options.accept("nomkstream")) {
      mayCreate = false;
    } else if (!trimOptions.accept(options)) {
      const named = acceptSender(options, sender);
      if (named === undefined) wanted = wantedIdArg(options.next());
      else sender = named;
    }
  }
  if (sender !== undefined && wanted !== undefined && wanted.free !== "all" && client.role !== "replay") {
    throw err("syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs");
  }
  const trim = trimOptions.resolve(client, false);
  const pairs = options.rest();
  if (wanted === undefined || pairs.length === 0 || pairs.length % 2 !== 0) throw wrongArity("xadd");
  if (wanted.id === ID_MIN && wanted.free === "nothing") throw err("The ID specified in XADD must be greater than 0-0");
  const name = sender && { producerId: sender.producerId, idempotentId: sender.idempotentId ?? contentId(pairs) };
  return { mayCreate, trim, name, wanted, pairs };
}

function xadd(client: Client, args: string[]): string | null {
  const { db, lane } = client;
  const [key] = args;
  const { mayCreate, trim, name, wanted, pairs } = parseAddition(client, args);
  const stream = new StreamEditor(db, key);
  const { current } = stream;
  if (current === undefined && !mayCreate) return null;
  if (name !== undefined && current !== undefined) {
    const originalId = originalOf(client, current, name, wanted);
    if (originalId !== undefined) return countDuplicate(client, key, stream, name, originalId);
  }
  const id = nextId(current?.history.lastId ?? ID_MIN, wanted);
  if (textBytesOf(pairs) > NODE_BYTES_MAX) throw err("Elements are too large to be stored");

  const { "stream-node-max-entries": entriesMax, "stream-node-max-bytes": bytesMax } = lane.settings.values;
  stream.append({ id, pairs }, { entriesMax, bytesMax });
  stream.finish("xadd");
  // A KEEPREF trim is journalled within the XADD, unless a receipt must be recorded before the trim removes its entry.
  const trimsWithin = trim?.policy === "keepref" && name === undefined;
  const isTrimmed = trimsWithin && stream.trim(trim) > 0;
  if (isTrimmed) stream.finish("xtrim");
  const idText = formatId(id);
  const effect = isTrimmed ? [key, ...exactTrim(stream), idText] : [key, idText];
  for (let at = 0; at < pairs.length; at++) effect.push(pairs[at]);
  client.journalAs("XADD", effect);
  if (name !== undefined) remember(client, key, stream, name, id);
  if (trim !== undefined && !trimsWithin) trimStream(client, key, stream, trim);
  return idText;
}

function xsetid({ db }: Client, args: string[]) {
  const lastId = idArg(args[1]);
  const options = new Options(args, 2);
  let entriesAdded: Int64 | undefined;
  let maxDeletedId = ID_MIN;
  while (options.remaining > 0) {
    if (options.accept("entriesadded")) entriesAdded = int64Arg(options.next());
    else if (options.accept("maxdeletedid")) maxDeletedId = idArg(options.next());
    else throw SYNTAX;
    if (entriesAdded !== undefined && entriesAdded < 0) throw err("entries_added must be positive");
    if (lastId < maxDeletedId) throw smallerThan("the provided max_deleted_entry_id");
  }
  const stream = new StreamEditor(db, args[0]);
  if (stream.current === undefined) throw NO_SUCH_KEY;
  const { history, lastEntry, size } = stream.current;
  if (lastId < history.maxDeletedId) throw smallerThan("current max_deleted_entry_id");
  if (lastEntry !== undefined && lastId < lastEntry.id) throw smallerThan("the target stream top item");
  if (entriesAdded !== undefined && entriesAdded < size) {
    throw err("The entries_added specified in XSETID is smaller than the target stream length");
  }
  stream.setHistory({
    lastId,
    maxDeletedId: maxDeletedId === ID_MIN ? history.maxDeletedId : maxDeletedId,
    entriesAdded: entriesAdded ?? history.entriesAdded,
  });
  stream.finish("xsetid");
  return OK;
}

const smallerThan = (what: string) => err(`The ID specified in XSETID is smaller than ${what}`);

export const streamWriteCommands = defineCommands("stream", [
  {
    name: "xadd",
    summary: "Appends an entry to a stream, unless its producer has sent it before, and can trim the stream's old end.",
    syntax: `key [NOMKSTREAM] ${POLICY_SYNTAX} [IDMPAUTO pid | IDMP pid iid] [${TRIM_SYNTAX}] <* | id> <field value>...`,
    arity: -5,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW update"),
    run: xadd,
  },
  {
    name: "xtrim",
    summary: "Removes a stream's oldest entries, down to a length or an ID.",
    syntax: `key ${TRIM_SYNTAX} ${POLICY_SYNTAX}`,
    arity: -4,
    flags: ["write"],
    keys: oneKey("RW delete"),
    run(client, args) {
      const options = new Options(args, 1);
      const trimOptions = new TrimOptions();
      while (options.remaining > 0) if (!trimOptions.accept(options)) throw SYNTAX;
      const trim = trimOptions.resolve(client, true) as Trim;
      return trimStream(client, args[0], new StreamEditor(client.db, args[0]), trim);
    },
  },
  {
    name: "xsetid",
    summary: "Sets a stream's last ID, and its record of what was added and deleted.",
    syntax: "key id [ENTRIESADDED count] [MAXDELETEDID id]",
    arity: -3,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW update"),
    run: xsetid,
  },
]);
