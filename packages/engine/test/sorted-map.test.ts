import { expect, test } from "vitest";
import { SortedMap } from "../src/base/structures/sorted-map.js";
import { seededRandom } from "./support/harness.js";

test("a sorted map agrees with a sorted array while it grows to three levels and empties again", () => {
  const random = seededRandom(1);
  const map = new SortedMap();
  const model = new Set();
  const pick = () => Math.floor(random() * 12_000);
  const compare = () => {
    const sorted = [...model].sort((a, b) => a - b);
    const probe = pick();
    expect([map.size, map.first, map.last]).toEqual([sorted.length, sorted[0], sorted.at(-1)]);
    expect(map.floor(BigInt(probe))).toBe(sorted.findLast((n) => n <= probe));
    expect(map.get(BigInt(probe))).toBe(model.has(probe) ? probe : undefined);
    expect([...map.ascending(BigInt(probe))].join()).toBe(sorted.filter((n) => n >= probe).join());
  };
  const remove = (n) => {
    map.delete(BigInt(n));
    model.delete(n);
  };
  for (let round = 0; round < 40; round++) {
    for (const n of Array.from({ length: 600 }, pick)) {
      map.set(BigInt(n), n);
      model.add(n);
    }
    for (let n = pick(), end = n + 300; n < end; n++) remove(n);
    compare();
  }
  for (let n = 0; n < 12_000; n++) {
    remove(n);
    if (n % 1000 === 999) compare();
  }
});
