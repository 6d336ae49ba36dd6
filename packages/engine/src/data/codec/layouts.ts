// The ways in which RDB lays out the items of a collection, whatever its type.
import type { Container } from "../keyspace/value.js";
import { check } from "./format.js";
import type { Input, Reading } from "./input.js";

export interface Builder {
  readonly value: Container;
  /** Adds one item. It must take all the item's elements from `next` first, since it is retried if bytes run out. */
  add(next: () => string): void;
}

/** One way to lay out a collection's items. It calls `add` for each. */
export type Layout = (input: Input, add: Builder["add"]) => Reading<void>;
type Unpacker = (blob: Input) => Iterator<string>;

export function addAll(elements: Iterator<string>, add: Builder["add"]): void {
  let ahead = elements.next();
  function next(): string {
    check(!ahead.done, "a field or member lacks its value");
    const element = ahead.value;
    ahead = elements.next();
    return element;
  }
  while (!ahead.done) add(next);
}

export const plain: Layout = (input, add) => {
  const next = () => input.string();
  return input.counted(() => add(next));
};

export const packed =
  (unpack: Unpacker): Layout =>
  (input, add) =>
    input.once(() => addAll(unpack(input.blob()), add));

/** Makes the reader of one layout of one type. It gives undefined for an empty collection, which no key may hold. */
export function collection(newBuilder: (input: Input) => Builder, layout: Layout) {
  return function* read(input: Input): Reading<Container | undefined> {
    const { value, add } = newBuilder(input);
    yield* layout(input, (next) => {
      add(next);
      input.checkSize(value);
    });
    return value.isExhausted ? undefined : value;
  };
}
