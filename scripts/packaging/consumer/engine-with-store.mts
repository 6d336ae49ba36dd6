import assert from "node:assert/strict";
import { Engine } from "@onelane/engine";
import { attach, memoryStore } from "@onelane/persist";

const store = memoryStore();
for (const starts of [1, 2]) {
  const engine = new Engine();
  const persistence = await attach(engine, store);
  assert.equal(engine.session().call("INCR", "starts"), starts);
  await persistence.close();
}
