import type { Container, Value } from "../keyspace/value.js";
import { ABSENT } from "../structures/dict.js";
import { parseLenientDouble } from "../text/doubles.js";
import { Hash } from "../types/hash.js";
import { List } from "../types/list.js";
import { MemberSet } from "../types/set.js";
import { SortedSet } from "../types/sorted-set.js";
import { readIntset, readZiplist, readZipmap } from "./compact-forms.js";
import { check, RdbError, TYPE } from "./format.js";
import type { Input, Reading } from "./input.js";
import { readListpack } from "./listpack.js";
import { readStream } from "./read-stream.js";

export const MODULE_DATA = "it holds data of a Redis module, and Onelane has no modules";

const PLAIN_NODE = 1;
const PACKED_NODE = 2;
/** A score in text has its length in front, unless that byte is one of these. */
const SPECIAL_SCORES = new Map([
  [253, Number.NaN],
  [254, Infinity],
  [255, -Infinity],
]);

/** One collection that is being filled. */
interface Builder {
  readonly value: Container;
  /** Takes one item's elements from `next`, all of them before it adds anything. */
  add(next: () => string): void;
}

/** One way to lay out a collection's items. It calls `add` for each. */
type Layout = (input: Input, add: Builder["add"]) => Reading<void>;
type Unpacker = (blob: Input) => Iterator<string>;

function listBuilder(): Builder {
  const value = new List();
  return { value, add: (next) => value.push("right", next()) };
}

function setBuilder(): Builder {
  const value = new MemberSet();
  function add(next: () => string) {
    const member = next();
    check(!value.has(member), "a set has the same member twice");
    value.append(member);
  }
  return { value, add };
}

function hashBuilder(): Builder {
  const value = new Hash();
  function add(next: () => string) {
    const field = next();
    check(value.find(field) === ABSENT, "a hash has the same field twice");
    value.append(field, next());
  }
  return { value, add };
}

const parseScore = (text: string) => parseLenientDouble(text) ?? Number.NaN;

/** Without `readScore`, a score is an element like any other. */
const sortedSetBuilder =
  (readScore?: (input: Input) => number) =>
  (input: Input): Builder => {
    const value = new SortedSet();
    function add(next: () => string) {
      const member = next();
      const score = readScore === undefined ? parseScore(next()) : readScore(input);
      check(!Number.isNaN(score), "a sorted set has a score that is not a number");
      check(value.scoreOf(member) === undefined, "a sorted set has the same member twice");
      value.add(member, score);
    }
    return { value, add };
  };

function readTextScore(input: Input): number {
  const length = input.byte();
  return SPECIAL_SCORES.get(length) ?? parseScore(input.text(length));
}

function addAll(elements: Iterator<string>, add: Builder["add"]): void {
  let ahead = elements.next();
  function next(): string {
    check(!ahead.done, "a field or member lacks its value");
    const element = ahead.value;
    ahead = elements.next();
    return element;
  }
  while (!ahead.done) add(next);
}

const plain: Layout = (input, add) => {
  const next = () => input.string();
  return input.counted(() => add(next));
};

const packed =
  (unpack: Unpacker): Layout =>
  (input, add) =>
    input.once(() => addAll(unpack(input.blob()), add));

const ziplistNodes: Layout = (input, add) => input.counted(() => addAll(readZiplist(input.blob()), add));

const listpackNodes: Layout = (input, add) =>
  input.counted(() => {
    const kind = input.length();
    check(kind === PLAIN_NODE || kind === PACKED_NODE, "a list has a node of an unknown kind");
    if (kind === PLAIN_NODE) add(() => input.string());
    else addAll(readListpack(input.blob()), add);
  });

const COLLECTIONS = new Map<number, [(input: Input) => Builder, Layout]>([
  [TYPE.list, [listBuilder, plain]],
  [TYPE.listZiplist, [listBuilder, packed(readZiplist)]],
  [TYPE.listOfZiplists, [listBuilder, ziplistNodes]],
  [TYPE.listOfListpacks, [listBuilder, listpackNodes]],
  [TYPE.set, [setBuilder, plain]],
  [TYPE.setIntset, [setBuilder, packed(readIntset)]],
  [TYPE.setListpack, [setBuilder, packed(readListpack)]],
  [TYPE.hash, [hashBuilder, plain]],
  [TYPE.hashZipmap, [hashBuilder, packed(readZipmap)]],
  [TYPE.hashZiplist, [hashBuilder, packed(readZiplist)]],
  [TYPE.hashListpack, [hashBuilder, packed(readListpack)]],
  [TYPE.zset, [sortedSetBuilder((input) => input.double()), plain]],
  [TYPE.zsetWithTextScores, [sortedSetBuilder(readTextScore), plain]],
  [TYPE.zsetZiplist, [sortedSetBuilder(), packed(readZiplist)]],
  [TYPE.zsetListpack, [sortedSetBuilder(), packed(readListpack)]],
]);

/** Reads a value of the type that its record's first byte gave. Undefined for an empty collection, which no key may hold. */
export function* readValue(input: Input, type: number): Reading<Value | undefined> {
  if (type === TYPE.string) return yield* input.once(() => input.stringValue());
  if (type === TYPE.stream1 || type === TYPE.stream2 || type === TYPE.stream3) return yield* readStream(input, type);
  check(type !== TYPE.module && type !== TYPE.earlyModule, MODULE_DATA);
  const collection = COLLECTIONS.get(type);
  if (collection === undefined) throw new RdbError(`a record has the unknown type ${type}`);
  const [newBuilder, layout] = collection;
  const { value, add } = newBuilder(input);
  yield* layout(input, (next) => {
    add(next);
    input.checkSize(value);
  });
  return value.isExhausted ? undefined : value;
}
