import { expect, test, vi } from "vitest";
import { Deque } from "../src/base/structures/deque.js";
import { Freeze, freezePages } from "../src/base/structures/freeze.js";

test("a part is copied before its first change only, and not at all once the freeze has ended", () => {
  const parts = { a: 1, b: 2 };
  const copy = vi.fn((name) => parts[name]);
  const freeze = new Freeze();
  const originals = freeze.add(copy);
  for (const _ of [1, 2]) {
    originals.keep("a");
    parts.a++;
  }
  expect([originals.get("a"), originals.get("b")]).toEqual([1, undefined]);
  freeze.end();
  originals.keep("b");
  expect(originals.get("a")).toBeUndefined();
  expect(copy).toHaveBeenCalledOnce();
});

test("a page that is added during a freeze is not kept", () => {
  const { originals } = freezePages([["old"]], new Freeze());
  const added = ["new"];
  originals.keep(added);
  expect(originals.get(added)).toBeUndefined();
});

test("the end of one freeze does not disturb the next", () => {
  const deque = new Deque();
  const [first, second] = [new Freeze(), new Freeze()];
  deque.push("right", "a");
  deque.freeze(first);
  deque.setAt(0, "b");
  const view = deque.freeze(second);
  first.end();
  deque.setAt(0, "c");
  expect([view.at(0), deque.at(0)]).toEqual(["b", "c"]);
});
