import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findCircle } from "../../../scripts/lint/circles.mjs";
import { faultIn } from "../../../scripts/lint/engine-order.mjs";
import { importsIn } from "../../../scripts/lint/imports.mjs";

function circleIn(files, folder) {
  const root = mkdtempSync(join(tmpdir(), "onelane-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return findCircle(importsIn(root), folder);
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

test("the layer check finds a circle inside one layer", () => {
  const files = { "lane/a/x.ts": 'import "../b/x.js";', "lane/b/y.ts": 'import "../a/y.js";' };
  expect([circleIn(files), circleIn(files, "lane/")?.length]).toEqual([undefined, 2]);
});

test.each([
  ["commands/all.ts", "modules/json/module.ts", /layers below it/],
  ["data/rdb/values.ts", "lane/table/command.ts", /layers below it/],
  ["border/core.ts", "modules/json/module.ts", /from the lists/],
  ["api/engine/session.ts", "lane/dispatch/lane.ts", /through border/],
  ["index.ts", "data/keyspace/value.ts", /through border/],
  ["misc/helper.ts", "base/text/bytes.ts", /every folder/],
])("in the engine, %s may not import %s", (file, target, fault) => {
  expect(faultIn(file, target)).toMatch(fault);
});

test.each([
  ["border/create-lane.ts", "modules/all.ts"],
  ["modules/json/module.ts", "commands/define.ts"],
  ["api/engine/session.ts", "border/index.ts"],
])("in the engine, %s may import %s", (file, target) => {
  expect(faultIn(file, target)).toBeUndefined();
});
