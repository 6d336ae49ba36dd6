// What the JSON commands share: finding a document and the values at a path, and checking that a write fits.

import { clip, err } from "../../../base/protocol/errors.js";
import { type Reply, ReplyError } from "../../../base/protocol/reply.js";
import { STRING_BYTES_MAX } from "../../../base/text/bytes.js";
import type { Client } from "../../../lane/dispatch/client.js";
import { JsonDocument } from "../documents/document.js";
import { JsonEditor } from "../documents/editor.js";
import { REDIS_JSON } from "../path/dialect.js";
import { Effort } from "../path/effort.js";
import { PATH_BYTES_MAX, parsePath } from "../path/parser.js";
import { distinct, type Match, select } from "../path/select.js";
import { STORED } from "../path/stored-dialect.js";
import type { Path } from "../path/syntax.js";
import { COMPACT, formatJson } from "../values/format.js";
import { asStored, type FloatFormat } from "../values/narrow-floats.js";
import { parseJson } from "../values/parse.js";
import { type Size, sizeOf } from "../values/size.js";
import { CHILDREN_MAX, childCount, isParent, type Json, NESTING_LIMIT, nestingOf } from "../values/value.js";
import { type Change, journalPlaces } from "./journalling.js";

/** RedisJSON's errors, of which some have no code. */
const WRONG_TYPE = new ReplyError("Existing key has wrong Redis type");
export const NO_KEY = err("could not perform this operation on a key that doesn't exist");
const TOO_DEEP = err(`recursion limit exceeded: a document must have fewer than ${NESTING_LIMIT} levels`);
const TOO_LONG = err(`A document's text may have ${STRING_BYTES_MAX} bytes`);
export const TOO_WIDE = err(`An array or object may hold ${CHILDREN_MAX} values`);

const TARGETS_MAX = 2 ** 20;
const TOO_MANY_TARGETS = err(`One command may change ${TARGETS_MAX} places of a document`);
/** The memory kept for each target until the command ends: its result, and how to undo its change. */
const TARGET_BYTES = 1024;
/** Walking a value that a path has found costs one step of `Effort` for each this many bytes of its text. */
const TEXT_BYTES_PER_STEP = 8;

export const noPath = ({ text }: Path, orElse = "") => err(`Path '${clip(text)}' does not exist${orElse}`);

/** One command's use of JSON keys. */
export class JsonAccess {
  readonly effort: Effort;
  private readonly allowed = new Set<JsonDocument>();

  constructor(readonly client: Client) {
    this.effort = new Effort(this.reserve, client.lane.host.clock);
    // What was accepted once must not be refused when it is replayed.
    if (client.isReplaying) this.effort.allowFor(Infinity);
  }

  readonly reserve = (bytes: number) => this.client.db.shared.room.reserveScratch(bytes);

  find(key: string): JsonDocument | undefined {
    const value = this.client.db.get(key);
    if (value === undefined || value instanceof JsonDocument) return value;
    throw WRONG_TYPE;
  }

  require(key: string): JsonDocument {
    const document = this.find(key);
    if (document === undefined) throw NO_KEY;
    return document;
  }

  /** A missing path means the root, written as a legacy path, so the command answers with one value. */
  path(text = "."): Path {
    const { isReplaying, isReplayingStore } = this.client;
    // A replay has no limit on length, since the journal spells out the names that a filter has found.
    return parsePath(text, isReplayingStore ? STORED : REDIS_JSON, isReplaying ? Infinity : PATH_BYTES_MAX);
  }

  parse(text: string, format?: FloatFormat): Json {
    const floats = format !== undefined && this.client.isReplayingStore ? asStored(format) : format;
    return parseJson(text, { reserve: this.reserve, floats });
  }

  format(value: Json, layout = COMPACT): string {
    return formatJson(value, layout, this.reserve);
  }

  select(document: JsonDocument, { steps }: Pick<Path, "steps">): Match[] {
    if (!this.allowed.has(document)) this.effort.allowFor(document.size.textBytes);
    this.allowed.add(document);
    return select(document.rootMatch, steps, this.effort);
  }

  /** The places that a write changes, each once. */
  targets(document: JsonDocument, path: Path): Match[] {
    const matches = this.select(document, path);
    if (matches.length < 2) return matches;
    if (matches.length > TARGETS_MAX && !this.client.isReplaying) throw TOO_MANY_TARGETS;
    this.reserve(matches.length * TARGET_BYTES);
    return distinct(matches);
  }

  /** Returns a value's memory, and charges for walking it, since a path can find one large value many times. */
  measure(value: Json): number {
    const { bytes, textBytes } = sizeOf(value);
    this.effort.spend(textBytes / TEXT_BYTES_PER_STEP);
    return bytes;
  }

  /** Throws unless the values fit at every target. With `children`, they are added to each target as children. */
  checkRoom(
    document: JsonDocument,
    targets: readonly Match[],
    size: Size,
    values: readonly Json[],
    children = 0,
  ): void {
    const nesting =
      values.reduce<number>((deepest, value) => Math.max(deepest, nestingOf(value)), 0) + Math.sign(children);
    for (const { depth, value } of targets) {
      if (depth + nesting >= NESTING_LIMIT) throw TOO_DEEP;
      if (isParent(value) && childCount(value) + children > CHILDREN_MAX) throw TOO_WIDE;
    }
    if (document.size.textBytes + targets.length * (size.textBytes + children) > STRING_BYTES_MAX) throw TOO_LONG;
    this.client.db.shared.room.reserveData(targets.length * size.bytes);
  }

  /** Makes a value the whole of a key. Like RedisJSON, it keeps the key's time to live. */
  store(change: Change, root: Json): void {
    const { key, event } = change;
    const { db } = this.client;
    const document = new JsonDocument(root);
    if (document.size.textBytes > STRING_BYTES_MAX) throw TOO_LONG;
    db.shared.room.reserveBuilt(document.bytes);
    journalPlaces(this.client, change, [document.rootMatch]);
    db.set(key, document, "keep");
    db.notify(document.type, event, key);
  }

  /**
   * Changes each target, the deepest first, since a change may take the values below it out of the document.
   * Returns what `apply` gave for each.
   */
  edit<Result>(
    change: Change,
    document: JsonDocument,
    targets: readonly Match[],
    apply: (editor: JsonEditor, target: Match) => Result,
  ): Map<Match, Result> {
    journalPlaces(this.client, change, targets);
    const editor = new JsonEditor(this.client.db, change.key, document);
    const ordered = targets.toSorted((a, b) => b.depth - a.depth);
    const results = new Map(ordered.map((target) => [target, apply(editor, target)]));
    editor.finish(change.event);
    return results;
  }
}

/** A JSONPath gets a reply for each match, null if it had the wrong type. A legacy path gets the last reply. */
export function writeReply(
  path: Path,
  matches: readonly Match[],
  results: ReadonlyMap<Match, Reply>,
  orElse: string,
): Reply {
  if (!path.isLegacy) return matches.map((match) => results.get(match) ?? null);
  const last = matches.findLast((match) => results.has(match));
  if (last === undefined) throw noPath(path, orElse);
  return results.get(last) as Reply;
}
