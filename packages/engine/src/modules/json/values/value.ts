// JSON values, as RedisJSON tells them apart. JavaScript's own would reorder numeric names, round long integers, and
// take 1.0 for 1.
import { Dict } from "../../../base/structures/dict.js";

/**
 * An integer is a `number` while that is exact, and a `bigint` beyond. A float is a `number` too, unless it is whole.
 * Strings and names are byte strings that hold UTF-8.
 */
export type Json = null | boolean | JsonNumber | string | Parent;
export type JsonNumber = number | bigint | WholeFloat;
export type Parent = Json[] | JsonObject;

/** As in RedisJSON, the 128th level of arrays and objects is refused. */
export const NESTING_LIMIT = 128;
/** The most children of one array or object. V8 aborts the process if an array grows a few times longer. */
export const CHILDREN_MAX = 2 ** 24;
/** An object is searched member by member up to this size. A larger one has an index. */
export const SEARCHED_MEMBERS_MAX = 32;

export class WholeFloat {
  constructor(readonly value: number) {}
}

/** Keeps members in the order in which they were added. A member's place stays the same until `compact`. */
export class JsonObject {
  /** A name and then its value, for each place. Both are undefined where a member has been removed. */
  slots: (Json | undefined)[] = [];
  size = 0;
  private places: Dict<number> | undefined;

  get placeCount(): number {
    return this.slots.length >> 1;
  }

  find(name: string): number | undefined {
    if (this.places !== undefined) return this.places.get(name);
    for (let at = 0; at < this.slots.length; at += 2) if (this.slots[at] === name) return at >> 1;
    return undefined;
  }

  get(name: string): Json | undefined {
    const place = this.find(name);
    return place === undefined ? undefined : this.slots[2 * place + 1];
  }

  /** A name that is there already keeps its place. */
  set(name: string, value: Json): void {
    const place = this.find(name);
    if (place === undefined) this.insertAt(this.placeCount, name, value);
    else this.slots[2 * place + 1] = value;
  }

  /** `place` must be the end, or the gap that a removed member has left. */
  insertAt(place: number, name: string, value: Json): void {
    this.slots[2 * place] = name;
    this.slots[2 * place + 1] = value;
    this.size++;
    if (this.places !== undefined) this.places.append(name, place);
    else if (this.placeCount > SEARCHED_MEMBERS_MAX) this.index();
  }

  /** Leaves a gap, so that neither removing a member nor undoing that moves the others. */
  removeAt(place: number): void {
    this.places?.removeAt(this.places.find(this.slots[2 * place] as string));
    this.slots[2 * place] = this.slots[2 * place + 1] = undefined;
    this.size--;
  }

  /** Undoes an `insertAt` at the end. */
  removeLast(): void {
    this.removeAt(this.placeCount - 1);
    this.slots.length -= 2;
  }

  compact(): void {
    this.slots = this.slots.filter((slot) => slot !== undefined).slice();
    this.places = undefined;
    if (this.size > SEARCHED_MEMBERS_MAX) this.index();
  }

  /** Gives back the room that V8 has left for growth, which is most of a small object's memory. */
  trim(): this {
    this.slots = this.slots.slice();
    return this;
  }

  visitMembers(visit: (value: Json, name: string, place: number) => void): void {
    for (let at = 0; at < this.slots.length; at += 2) {
      if (this.slots[at] !== undefined) visit(this.slots[at + 1] as Json, this.slots[at] as string, at >> 1);
    }
  }

  private index(): void {
    const places = new Dict<number>();
    this.visitMembers((_value, name, place) => places.append(name, place));
    this.places = places;
  }
}

export const isParent = (value: Json | undefined): value is Parent =>
  Array.isArray(value) || value instanceof JsonObject;

export const isInteger = (value: Json | undefined): value is number | bigint =>
  typeof value === "bigint" || Number.isInteger(value);

export const isNumber = (value: Json | undefined): value is JsonNumber =>
  typeof value === "number" || typeof value === "bigint" || value instanceof WholeFloat;

export const toFloat = (value: number): number | WholeFloat =>
  Number.isInteger(value) ? new WholeFloat(value) : value;

/** A value that JavaScript's operators compare exactly. */
export const magnitudeOf = (value: JsonNumber): number | bigint => (value instanceof WholeFloat ? value.value : value);

export const childCount = (parent: Parent): number => (Array.isArray(parent) ? parent.length : parent.size);

/** The array that holds a parent's children. */
export const slotsOf = (parent: Parent): (Json | undefined)[] => (Array.isArray(parent) ? parent : parent.slots);

/** The index in `slotsOf(parent)` of the child at a place. */
export const slotOf = (parent: Parent, place: number): number => (Array.isArray(parent) ? place : 2 * place + 1);

export function forEachChild(parent: Parent, visit: (child: Json, place: number) => void): void {
  if (Array.isArray(parent)) for (let place = 0; place < parent.length; place++) visit(parent[place], place);
  else parent.visitMembers((child, _name, place) => visit(child, place));
}

/** The name that JSON.TYPE gives to a value's type. */
export function jsonTypeOf(value: Json): string {
  if (value === null) return "null";
  if (isNumber(value)) return isInteger(value) ? "integer" : "number";
  return Array.isArray(value) ? "array" : typeof value;
}

/** The levels of arrays and objects in a value. */
export function nestingOf(value: Json): number {
  if (!isParent(value)) return 0;
  let deepest = 0;
  forEachChild(value, (child) => {
    deepest = Math.max(deepest, nestingOf(child));
  });
  return deepest + 1;
}

export function cloneJson(value: Json): Json {
  if (Array.isArray(value)) return value.map(cloneJson);
  if (!(value instanceof JsonObject)) return value;
  const copy = new JsonObject();
  value.visitMembers((child, name) => copy.insertAt(copy.size, name, cloneJson(child)));
  return copy.trim();
}

export interface Likeness {
  /** Whether 1 and 1.0 are equal, as they are in a filter and not for JSON.ARRINDEX. */
  readonly mixesNumbers: boolean;
  /** Is called with the work that a comparison does, so that the caller can limit it. */
  spend(steps: number): void;
}

/** The order of an object's members makes no difference. */
export function isEqualJson(a: Json, b: Json | undefined, likeness: Likeness): boolean {
  likeness.spend(typeof a === "string" ? 1 + (a.length >> 6) : 1);
  if (isNumber(a) && isNumber(b)) {
    const [x, y] = [magnitudeOf(a), magnitudeOf(b)];
    return x <= y && x >= y && (likeness.mixesNumbers || isInteger(a) === isInteger(b));
  }
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, at) => isEqualJson(item, b[at], likeness));
  }
  if (!(a instanceof JsonObject)) return a === b;
  if (!(b instanceof JsonObject) || a.size !== b.size) return false;
  return a.slots.every(
    (name, at) =>
      at % 2 === 1 || name === undefined || isEqualJson(a.slots[at + 1] as Json, b.get(name as string), likeness),
  );
}
