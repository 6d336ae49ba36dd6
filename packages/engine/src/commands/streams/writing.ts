import type { Client } from "../../lane/client.js";
import { err, NO_SUCH_KEY, SYNTAX, wrongArity } from "../../protocol/errors.js";
import { OK } from "../../protocol/reply.js";
import { oneKey } from "../../table/key-specs.js";
import type { Int64 } from "../../text/integers.js";
import { StreamEditor, type Trim } from "../../types/stream/editor.js";
import { firstIdAt, formatId, ID_MAX, ID_MIN, msOf, type StreamId } from "../../types/stream/id.js";
import { NODE_BYTES_MAX, textBytesOf } from "../../types/stream/node.js";
import { int64Arg, integerArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { idArg } from "./arguments.js";

const TRIM_SYNTAX = "<MAXLEN [= | ~] count | MINID [= | ~] id> [LIMIT count]";
const ID_NOT_ABOVE_TOP = err("The ID specified in XADD is equal or smaller than the target stream top item");

/** The options that XADD and XTRIM share. */
class TrimOptions {
  private threshold: Trim["threshold"] | undefined;
  private isApproximate = false;
  private limit: number | undefined;

  /** Takes the next option if it is one of them. */
  accept(options: Options): boolean {
    if (options.remaining < 2) return false;
    if (options.accept("maxlen")) this.threshold = countArg(this.thresholdText(options), "MAXLEN");
    else if (options.accept("minid")) this.threshold = idArg(this.thresholdText(options));
    else if (options.accept("limit")) this.limit = countArg(options.next(), "LIMIT");
    else return false;
    return true;
  }

  resolve({ role, lane }: Client, isRequired: boolean): Trim | undefined {
    const { threshold, isApproximate, limit } = this;
    if (threshold === undefined) {
      if (limit) throw err("syntax error, LIMIT cannot be used without specifying a trimming strategy");
      if (isRequired) throw err("syntax error, XTRIM must be called with a trimming strategy");
    }
    // Redis makes a trim exact for its log and its replicas, but leaves the LIMIT in.
    if (limit !== undefined && !isApproximate && role !== "replay") {
      throw err("syntax error, LIMIT cannot be used without the special ~ option");
    }
    if (threshold === undefined) return undefined;
    const usualLimit = Math.min(100 * lane.settings.values["stream-node-max-entries"] || 10_000, 1_000_000);
    return { threshold, isApproximate, limit: (isApproximate && (limit ?? usualLimit)) || Infinity };
  }

  private thresholdText(options: Options): string {
    if (this.threshold !== undefined) {
      throw err("syntax error, MAXLEN and MINID options at the same time are not compatible");
    }
    this.isApproximate = options.remaining > 1 && options.accept("~");
    if (!this.isApproximate && options.remaining > 1) options.accept("=");
    return options.next();
  }
}

function countArg(text: string, option: string): number {
  const count = integerArg(text);
  if (count < 0) throw err(`The ${option} argument must be >= 0.`);
  return count;
}

/** The ID that XADD is given. With `*` in it, it is only the least that the new ID may be. */
interface WantedId {
  readonly id: StreamId;
  readonly free: "nothing" | "sequence" | "all";
}

function wantedIdArg(text: string, nowMs: number): WantedId {
  if (text === "*") return { id: firstIdAt(nowMs), free: "all" };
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

/** A trim is journalled as the length that it left, since a replica's nodes may be cut differently. */
const exactTrim = (stream: StreamEditor) => ["MAXLEN", String(stream.current?.size)];

function xadd(client: Client, args: string[]): string | null {
  const { db, lane } = client;
  const [key] = args;
  const options = new Options(args, 1);
  const trimOptions = new TrimOptions();
  let mayCreate = true;
  let wanted: WantedId | undefined;
  while (wanted === undefined && options.remaining > 0) {
    if (options.accept("nomkstream")) mayCreate = false;
    else if (!trimOptions.accept(options)) wanted = wantedIdArg(options.next(), lane.nowMs);
  }
  const trim = trimOptions.resolve(client, false);
  const pairs = options.rest();
  if (wanted === undefined || pairs.length === 0 || pairs.length % 2 !== 0) throw wrongArity("xadd");
  if (wanted.id === ID_MIN && wanted.free === "nothing") throw err("The ID specified in XADD must be greater than 0-0");

  const stream = new StreamEditor(db, key);
  if (stream.current === undefined && !mayCreate) return null;
  const id = nextId(stream.current?.history.lastId ?? ID_MIN, wanted);
  if (textBytesOf(pairs) > NODE_BYTES_MAX) throw err("Elements are too large to be stored");

  const { "stream-node-max-entries": entriesMax, "stream-node-max-bytes": bytesMax } = lane.settings.values;
  stream.append({ id, pairs }, { entriesMax, bytesMax });
  stream.finish("xadd");
  const isTrimmed = trim !== undefined && stream.trim(trim) > 0;
  if (isTrimmed) stream.finish("xtrim");
  const idText = formatId(id);
  const effect = isTrimmed ? [key, ...exactTrim(stream), idText] : [key, idText];
  for (let at = 0; at < pairs.length; at++) effect.push(pairs[at]);
  client.journalAs("XADD", effect);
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
    summary: "Appends an entry to a stream, and can trim the stream's old end.",
    syntax: `key [NOMKSTREAM] [${TRIM_SYNTAX}] <* | id> <field value>...`,
    arity: -5,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW update"),
    run: xadd,
  },
  {
    name: "xtrim",
    summary: "Removes a stream's oldest entries, down to a length or an ID.",
    syntax: `key ${TRIM_SYNTAX}`,
    arity: -4,
    flags: ["write"],
    keys: oneKey("RW delete"),
    run(client, args) {
      const options = new Options(args, 1);
      const trimOptions = new TrimOptions();
      while (options.remaining > 0) if (!trimOptions.accept(options)) throw SYNTAX;
      const trim = trimOptions.resolve(client, true) as Trim;
      const stream = new StreamEditor(client.db, args[0]);
      const removed = stream.trim(trim);
      stream.finish("xtrim");
      if (removed > 0) client.journalAs("XTRIM", [args[0], ...exactTrim(stream)]);
      return removed;
    },
  },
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
    name: "xsetid",
    summary: "Sets a stream's last ID, and its record of what was added and deleted.",
    syntax: "key id [ENTRIESADDED count] [MAXDELETEDID id]",
    arity: -3,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW update"),
    run: xsetid,
  },
]);
