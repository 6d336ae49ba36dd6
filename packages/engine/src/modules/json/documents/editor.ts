import type { Database } from "../../../data/keyspace/database.js";
import { Editor } from "../../../data/keyspace/editor.js";
import { childMatch, type Match } from "../path/select.js";
import { Size, sizeOf } from "../values/size.js";
import { cloneJson, type Json, JsonObject, type Parent, slotOf, slotsOf } from "../values/value.js";
import { JsonDocument } from "./document.js";

/** Beyond this many, the arguments of `splice` could overflow the stack. */
const SPREAD_ITEMS_MAX = 10_000;

/** Like `Array.prototype.splice`, for any number of items. */
function splice(array: Json[], start: number, count: number, items: readonly Json[]): Json[] {
  if (items.length <= SPREAD_ITEMS_MAX) return array.splice(start, count, ...items);
  const tail = array.splice(start);
  for (const item of items) array.push(item);
  for (let at = count; at < tail.length; at++) array.push(tail[at]);
  return tail.slice(0, count);
}

/**
 * Changes an existing document. The cost of a change or its undoing depends on the values added and removed, not on the
 * document's size. A value passed in becomes part of the document, so it must not be used anywhere else.
 */
export class JsonEditor extends Editor<JsonDocument> {
  /** The objects that have lost members. */
  private readonly sparse = new Set<JsonObject>();

  constructor(
    db: Database,
    key: string,
    readonly document: JsonDocument,
  ) {
    super(db, key, JsonDocument, document);
  }

  replace({ parent, place }: Match, value: Json): void {
    const slot = slotOf(parent, place);
    const old = slotsOf(parent)[slot] as Json;
    const put = (child: Json) => () => {
      slotsOf(parent)[slot] = child;
    };
    this.change(parent, sizeOf(value).addValue(old, -1), put(value), put(old));
  }

  addMember(object: JsonObject, name: string, value: Json): void {
    const growth = new Size().addMember(name, value).addGrowth(object, 1);
    this.change(
      object,
      growth,
      () => object.insertAt(object.placeCount, name, value),
      () => object.removeLast(),
    );
  }

  removeMember(object: JsonObject, place: number): void {
    const [name, value] = object.slots.slice(2 * place, 2 * place + 2) as [string, Json];
    const growth = new Size().addMember(name, value, -1).addGrowth(object, -1);
    this.change(
      object,
      growth,
      () => object.removeAt(place),
      () => object.insertAt(place, name, value),
    );
    this.sparse.add(object);
  }

  /** Takes `count` elements out, and puts others in their place. */
  splice(array: Json[], start: number, count: number, items: readonly Json[] = []): void {
    const growth = new Size().addGrowth(array, items.length - count);
    for (const item of items) growth.addValue(item);
    for (let at = start; at < start + count; at++) growth.addValue(array[at], -1);
    this.rearrange(array, start, count, items, growth);
  }

  /** Removes any number of elements in one pass. The places must be in ascending order. */
  removeElements(array: Json[], places: readonly number[]): void {
    const growth = new Size().addGrowth(array, -places.length);
    const kept: Json[] = [];
    for (const [at, place] of places.entries()) {
      growth.addValue(array[place], -1);
      for (let other = place + 1; other < places[at + 1]; other++) kept.push(array[other]);
    }
    this.rearrange(array, places[0], places.length + kept.length, kept, growth);
  }

  /** Merges a patch as RFC 7396 describes. The document gets copies of the patch's values. */
  merge(match: Match, patch: Json): void {
    const target = match.value;
    if (!(patch instanceof JsonObject && target instanceof JsonObject))
      return void this.replace(match, withoutNulls(patch));
    patch.visitMembers((value, name) => {
      const place = target.find(name);
      if (place === undefined && value !== null) this.addMember(target, name, withoutNulls(value));
      else if (place !== undefined && value === null) this.removeMember(target, place);
      else if (place !== undefined) this.merge(childMatch(match, place), value);
    });
  }

  /** Objects are compacted only after the commit, since matches and undo steps refer to members by position. */
  override finish(event: string): void {
    super.finish(event);
    const { document, sparse } = this;
    if (sparse.size === 0) return;
    this.db.shared.undo.whenCommitted(() => {
      for (const object of sparse) {
        if (2 * object.size >= object.placeCount) continue;
        document.prepare(object);
        object.compact();
      }
    });
  }

  private rearrange(array: Json[], start: number, count: number, items: readonly Json[], growth: Size): void {
    const { length } = items;
    let removed: Json[];
    const apply = () => {
      removed = splice(array, start, count, items);
    };
    this.change(array, growth, apply, () => splice(array, start, length, removed));
  }

  private change(parent: Parent, { bytes, textBytes }: Size, apply: () => void, undo: () => void): void {
    const document = this.open();
    const step = (action: () => void, sign: number) => {
      document.prepare(parent);
      action();
      document.size.add(bytes, textBytes, sign);
    };
    step(apply, 1);
    this.changed(this.isUndoable && (() => step(undo, -1)));
  }
}

/** Copies a patch without its null members, which is the result of merging it into a missing value. */
function withoutNulls(patch: Json): Json {
  if (!(patch instanceof JsonObject)) return cloneJson(patch);
  const object = new JsonObject();
  patch.visitMembers((value, name) => value !== null && object.insertAt(object.size, name, withoutNulls(value)));
  return object.trim();
}
