import { expect, test } from "vitest";
import { DeadlineHeap } from "../src/base/structures/deadline-heap.js";
import { ABSENT, Dict } from "../src/base/structures/dict.js";
import { seededRandom } from "./support/harness.js";

test("a dict agrees with a Map as it grows over several pages and shrinks to nothing", () => {
  const random = seededRandom(7);
  const dict = new Dict();
  const model = new Map();
  let disagreements = 0;
  for (let step = 0; step < 200_000; step++) {
    const key = `key:${Math.floor(random() * 20_000)}`;
    const row = dict.find(key);
    if (dict.get(key) !== model.get(key)) disagreements++;
    if (row === ABSENT && step < 60_000) model.set(key, dict.valueAt(dict.append(key, step)));
    if (row !== ABSENT && (step >= 60_000 || random() < 0.2)) {
      dict.removeAt(row);
      model.delete(key);
    }
  }
  expect(disagreements).toBe(0);
  expect(dict.size).toBe(model.size);
  while (dict.size > 0) dict.removeAt(0);
  expect(dict.find("again")).toBe(ABSENT);
  expect(dict.append("again", 1)).toBe(dict.find("again"));
});

test("restoreAt undoes removeAt, order included", () => {
  const dict = new Dict();
  for (const key of "abcde") dict.append(key, key);
  dict.removeAt(1);
  dict.restoreAt(1, "b", "b");
  expect([..."abcde"].map((key) => dict.find(key))).toEqual([0, 1, 2, 3, 4]);
});

test("a deadline heap yields times in order after removals from its middle", () => {
  const random = seededRandom(3);
  const slots = new Map();
  const heap = new DeadlineHeap((id, slot) => slots.set(id, slot));
  const times = Array.from({ length: 500 }, () => Math.floor(random() * 1000));
  for (const [id, time] of times.entries()) heap.add(time, id);
  for (let id = 0; id < 500; id += 2) heap.removeAt(slots.get(id));
  const drained = [];
  for (; heap.size > 0; heap.removeAt(0)) drained.push(heap.earliestMs);
  expect(drained).toEqual(times.filter((_, id) => id % 2 === 1).sort((a, b) => a - b));
});
