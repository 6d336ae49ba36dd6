import { expect, test } from "vitest";
import { releasingPages } from "../src/serving/memory-probe.js";

test("the pages that a heap has emptied are released once, when buffers need their room", () => {
  let use = { heapBytes: 0, externalBytes: 0 };
  let releases = 0;
  const measure = releasingPages(
    () => use,
    () => releases++,
    100,
  );
  function releasesAt(heapBytes: number, externalBytes: number): number {
    use = { heapBytes, externalBytes };
    measure();
    return releases;
  }
  expect([releasesAt(70, 0), releasesAt(5, 0), releasesAt(5, 10)]).toEqual([0, 0, 0]);
  expect([releasesAt(5, 11), releasesAt(5, 70)]).toEqual([1, 1]);
});
