import { expect, test } from "vitest";
import { compile, run } from "../src/index.js";
import { environment } from "./support/lua.js";

test("records with the same keys share one layout", () => {
  const source = `local rows = cjson.decode('[{"a":1,"b":2},{"a":3,"b":4},{"a":5,"c":6}]') cjson.encode(rows) return rows`;
  const rows = run(compile(source, "@s"), [], environment, { interrupt() {}, memoryBytesMax: 2 ** 28 });
  const [first, second, other] = rows.sequence().map(({ layout }) => layout);
  expect(first).toBeDefined();
  expect(second).toBe(first);
  expect(other).not.toBe(first);
});
