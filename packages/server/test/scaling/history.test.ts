import { randomBytes } from "node:crypto";
import { newSettings } from "@onelane/engine/border";
import { expect, test } from "vitest";
import { ReplicationState } from "../../src/replication/state.js";

function newHistory(backlogBytes) {
  const settings = newSettings();
  settings.set("repl-backlog-size", backlogBytes);
  const history = new ReplicationState(settings);
  history.begin();
  return history;
}

test("the backlog gives exactly the bytes that were missed, and keeps little more than its size", () => {
  const history = newHistory(200_000);
  let stream = Buffer.alloc(0);
  for (const size of [1, 16_383, 16_384, 250_000, 7, 40_000, 900_000, 5]) {
    const bytes = randomBytes(size);
    history.append(bytes);
    stream = Buffer.concat([stream, bytes]);
    for (const from of [stream.length, stream.length - 1, Math.max(stream.length - 200_000, 0)]) {
      expect(Buffer.concat([...history.since(history.id, from)]).equals(stream.subarray(from))).toBe(true);
    }
    expect(history.since(history.id, stream.length - 220_000)).toBeUndefined();
  }
});

test("after a promotion, the former ID holds only up to the fork", () => {
  const history = newHistory(1000);
  const { id } = history;
  history.append(Buffer.from("shared"));
  history.shiftId();
  history.append(Buffer.from("own"));
  expect([...history.since(id, 6)].join("")).toBe("own");
  expect(history.since(id, 7)).toBeUndefined();
  expect(history.since(history.id, 10)).toBeUndefined();
});
