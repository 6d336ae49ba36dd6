import { expect, test } from "vitest";
import { Hits } from "../../src/modules/search/index/hits.js";
import { FREQUENCY_MAX, Postings } from "../../src/modules/search/index/postings.js";
import { Chance, forSeeds } from "./random/chance.js";
import { times } from "./support.js";

// An index would need millions of keys to reach the widest gaps between ids, so the postings are tested alone.
test.each([
  ["common", 2000],
  ["rare", 300_000],
  ["very rare", 8_000_000],
])("the postings of a %s term hold what a map holds, as they grow and shrink", (_, idLimit) =>
  forSeeds((seed) => {
    const chance = new Chance(seed);
    const [postings, model, hits] = [new Postings(), new Map(), new Hits()];
    const pool = times(900, () => chance.below(idLimit));
    for (let round = 0; round < 24; round++) {
      for (const id of times(400, () => chance.pick(pool))) {
        const isGrowing = round % 12 < 4;
        if (chance.oneIn(12) === isGrowing) expect(postings.remove(id)).toBe(model.delete(id));
        else if (!model.has(id)) {
          const frequency = 1 + chance.below(chance.pick([3, 40, FREQUENCY_MAX]));
          model.set(id, { frequency, fields: 1 + chance.below(chance.pick([7, 4095])) });
          postings.add(id, frequency, model.get(id).fields);
        }
      }
      postings.tabulate(idLimit);
      const mask = 1 + chance.below(4095);
      const matches = (id) => (model.get(id)?.fields & mask) !== 0;
      expect([...postings.ids(mask)]).toEqual([...model.keys()].filter(matches).sort((a, b) => a - b));
      const among = Int32Array.from(new Set(chance.some(600, () => chance.pick(pool)))).sort();
      postings.intersect(hits.lookAmong(among, idLimit), mask);
      expect(times(hits.count, (hit) => [among[hits.positions[hit]], hits.frequencies[hit]])).toEqual(
        [...among].filter(matches).map((id) => [id, model.get(id).frequency]),
      );
    }
  }),
);
