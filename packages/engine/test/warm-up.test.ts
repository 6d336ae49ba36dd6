import { expect, test } from "vitest";
import { warmUp } from "../src/border/warm-up.js";
import { newLane } from "./support/harness.js";

test("the warm-up's sample runs to its end", () => {
  expect(warmUp(newLane().lane.host).at(-1)).toEqual([["sample"], 1, 0, 1, 1]);
});
