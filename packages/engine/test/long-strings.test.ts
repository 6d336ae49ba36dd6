import { expect, test } from "vitest";
import { viewString } from "../src/data/types/string.js";
import { newSession } from "./support/harness.js";

const LONG = 40_000;

function withLongString() {
  const session = newSession();
  session.send("SET", "k", "a".repeat(LONG));
  return { ...session, buffer: () => viewString(session.client.db, "k").buffer };
}

test("a long string reuses the buffer of one about as long, and shows nothing of that", () => {
  const { send, buffer } = withLongString();
  const first = buffer();
  send("SET", "k", "b".repeat(LONG - 3));
  expect(buffer()).toBe(first);
  send("SETRANGE", "k", LONG - 1, "c");
  expect(send("GETRANGE k -4 -1")).toBe('"b\\x00\\x00c"');
});

test.each([LONG + 1, LONG * 0.85])("a string of %d bytes gets a buffer of its own", (length) => {
  const { send, buffer } = withLongString();
  send("SET", "k", "b".repeat(length));
  expect(buffer()).toHaveLength(length);
});

test("a rollback restores a long string that was replaced", () => {
  const { send } = withLongString();
  send("CLIENT ATOMIC ON");
  send("MULTI");
  send("SET", "k", "b".repeat(LONG));
  send("INCR k");
  expect([send("EXEC").slice(0, 10), send("GETRANGE k 0 1")]).toEqual(["-EXECABORT", '"aa"']);
});

test("a snapshot under way saves the old content of a reused buffer", () => {
  const { send, client } = withLongString();
  const saved = [];
  client.db.beginWalk((row) => saved.push(client.db.table.valueAt(row).slice(0, 2)));
  send("SET", "k", "b".repeat(LONG));
  expect([saved, send("GETRANGE k 0 1")]).toEqual([["aa"], '"bb"']);
});

test.each([[["SET", "GET"]], [["GETSET"]]])("%s answers with the old long string", ([name, ...options]) => {
  const { send, client } = withLongString();
  client.connection.encodesAtOnce = true;
  expect(send(name, "k", "b".repeat(LONG), ...options)).toBe(`"${"a".repeat(LONG)}"`);
});
