import { expect, test } from "vitest";
import { Doorbell } from "../src/channel/doorbell.js";
import { createGateMemory, ReplyGate } from "../src/channel/reply-gate.js";

function newGate() {
  const doorbells = [new Doorbell(), new Doorbell()];
  const gate = new ReplyGate({
    replyGate: createGateMemory(),
    io: doorbells.map(({ memory }) => ({ doorbell: memory })),
  });
  return { gate, rung: () => doorbells.map(({ hasRung }) => hasRung) };
}

test.each([
  ["the AOF passes it", (gate) => gate.noteAppended(20), { released: 20, abandoned: 0 }],
  ["the store passes it", (gate) => gate.noteStored(10, 0), { released: 10, abandoned: 0 }],
  ["its commit fails", (gate) => gate.noteStored(0, 10), { released: 0, abandoned: 10 }],
])("a thread with a waiting reply is woken when %s", (_, move, state) => {
  const { gate, rung } = newGate();
  gate.wakeOnChange();
  move(gate);
  expect(rung()).toEqual([true, true]);
  expect({ released: gate.released, abandoned: gate.abandoned }).toEqual(state);
});

test("the gate never moves back, and wakes nobody while no reply waits", () => {
  const { gate, rung } = newGate();
  gate.noteStored(30, 0);
  gate.noteAppended(20);
  gate.noteStored(10, 0);
  expect([gate.released, rung()]).toEqual([30, [false, false]]);
});
