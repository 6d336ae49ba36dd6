import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findCircle } from "../../../scripts/lint/circles.mjs";

function circleIn(files) {
  const root = mkdtempSync(join(tmpdir(), "onelane-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return findCircle(root);
}

const DOWNWARDS = { "high/a.ts": 'import { b } from "../low/b.js";', "low/b.ts": "export const b = 1;" };

test.each([
  'import type { D } from "../../high/d.js";',
  'export type { D } from "../../high/d.js";',
  'export * from "../../high/d.js";',
  'type D = import("../../high/d.js").D;',
  'await import("../../high/d.js");',
])("the layer check finds a circle of folders, though of no files, that is closed by %s", (line) => {
  expect(circleIn({ ...DOWNWARDS, "low/inner/c.ts": line })).toEqual([
    "high/a.ts imports low/b.ts",
    "low/inner/c.ts imports high/d.ts",
  ]);
});

test("the layer check counts a file at the top as a layer", () => {
  const files = { ...DOWNWARDS, "top.ts": 'import "./high/a.js";', "low/c.ts": 'import "../top.js";' };
  expect(circleIn(files)).toHaveLength(3);
});

test("the layer check passes folders that depend one way, whatever their comments say", () => {
  expect(circleIn({ ...DOWNWARDS, "low/c.ts": '// import { a } from "../high/a.js";' })).toBeUndefined();
});
