// Jest gives a test its own `Error` and other globals, which Node's errors are no instances of.
import { mkdtempSync } from "node:fs";
import { Engine } from "onelane/engine";
import { attach } from "onelane/persist";

test("a SQLite store opens again, compacted or not", async () => {
  const dir = mkdtempSync("store-");
  for (const starts of [1, 2, 3]) {
    const engine = new Engine();
    const persistence = await attach(engine, dir);
    expect(engine.session().call("INCR", "starts")).toBe(starts);
    if (starts === 2) await persistence.compact();
    await persistence.close();
  }
});
