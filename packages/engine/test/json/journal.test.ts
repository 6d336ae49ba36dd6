import { describe, expect, test } from "vitest";
import { Replayer } from "../../src/lane/dispatch/replayer.js";
import { newSession } from "../support/harness.js";

/** The commands that a session has journalled since the last look, each as its words. */
function commandsOf(session) {
  const resp = session.takeJournal();
  const commands = [];
  const header = /([*$])(\d+)\r\n/y;
  for (let match = header.exec(resp); match !== null; match = header.exec(resp)) {
    if (match[1] === "*") {
      commands.push([]);
    } else {
      commands.at(-1).push(resp.substr(header.lastIndex, Number(match[2])));
      header.lastIndex += Number(match[2]) + "\r\n".length;
    }
  }
  return commands.filter(([name]) => !["SELECT", "MULTI", "EXEC"].includes(name));
}

/** A store's log has no failures to be told of. An AOF of Redis has. */
function replayed(commands, from = "store") {
  const { lane, send } = newSession();
  const replayer = new Replayer(lane);
  for (const command of commands) replayer.apply(command, from === "store" ? undefined : expect.unreachable);
  return send("JSON.GET k");
}

const setting = (text) => ["JSON.SET", "k", "$", text];
const shown = (text) => replayed([setting(text)]);

describe("a write whose path has a filter, an escape or an index from the end", () => {
  const DOCUMENT = String.raw`{"r":[{"t":[1,2],"v":[[2,1],2]},{"t":[2,3],"v":[5]},{"t":[4],"v":[]}],"a\"\\\n":[true,"s",2]}`;

  function run(document, ...words) {
    const session = newSession();
    session.send(...setting(document));
    session.send("HELLO 3");
    expect(session.send(...words)).not.toMatch(/^-/);
    return { commands: commandsOf(session), after: session.connect().send("JSON.GET k") };
  }

  test.each([
    ["JSON.DEL", "k", "$.r[?@.t[*] != 2]"],
    ["JSON.FORGET", "k", "$..[?@ == 2 || @[*] == 5]"],
    ["JSON.DEL", "k", "$[?@..* == 2]"],
    ["JSON.CLEAR", "k", "$.r[?@.t[*] == 2].v"],
    ["JSON.SET", "k", "$.r[?@.t[*] == 2].t[-1]", "0", "XX"],
    ["JSON.SET", "k", String.raw`$.r[0]["\u00e9"]`, "0", "NX"],
    ["JSON.SET", "k", "$.r[-9].new", "0"],
    ["JSON.DEL", "k", "$.r[*].t[-2]"],
    ["JSON.NUMINCRBY", "k", "$.r[-9].t[-9]", "1"],
    ["JSON.MSET", "k", "$.n", "1", "k", "$.r[?@.t[*] == 3]", "0", "k", "$.r[*].t", "1"],
    ["JSON.MERGE", "k", "$..[?@.t[*] == 2]", '{"t":null,"u":1}'],
    ["JSON.NUMINCRBY", "k", "$..[?@ > 1]", "0.5"],
    ["JSON.TOGGLE", "k", "$.*[?@ > false]"],
    ["JSON.STRAPPEND", "k", String.raw`$["a\"\\\n"][*]`, '"x"'],
    ["JSON.ARRAPPEND", "k", "$..[?@[*] == 2]", "7", "8"],
    ["JSON.ARRINSERT", "k", "$..[?@[*] == 2]", "0", "7"],
    ["JSON.ARRPOP", "k", "FORMAT", "EXPAND", "$..[?@[*] == 2]", "0"],
    ["JSON.ARRTRIM", "k", "$..[?@[*] == 2]", "1", "1"],
    ["JSON.SET", "k", "$", "[8192,0.1]", "FPHA", "FP16"],
    ["JSON.SET", "k", "$.r[*].t", "[8192]", "FPHA", "FP16"],
  ])("is journalled as places that give the same data in any dialect: %s %s %s", (...words) => {
    const { commands, after } = run(DOCUMENT, ...words);
    expect(after).not.toBe(shown(DOCUMENT));
    expect(commands.flat().join()).not.toMatch(/\?|\\u|FPHA/);
    expect([replayed(commands), replayed(commands, "redis")]).toEqual([after, after]);
  });

  test("takes one command for the places that differ in one step", () => {
    const { commands } = run(DOCUMENT, "JSON.SET", "k", "$.r[?@.t[*] == 2].v", "0");
    expect(commands.slice(1)).toEqual([["JSON.SET", "k", '$["r"][1,0]["v"]', "0"]]);
  });

  test.each([
    ["many elements", JSON.stringify(Array.from({ length: 5000 }, (_, n) => n)), "$[?@ % 3 != 0]"],
    ["a name that is longer than a path may be", `{"${"n".repeat(70_000)}":[1,2]}`, "$.*[?@ == 1]"],
  ])("replays when it has found %s", (_what, document, path) => {
    const { commands, after } = run(document, "JSON.DEL", "k", path);
    expect(replayed(commands)).toBe(after);
  });

  test("a path named like ARRPOP's option is replayed as a path", () => {
    const { commands } = run('{"format":[1,2]}', "JSON.ARRPOP", "k", "FORMAT", "EXPAND", "format", "0");
    expect(replayed(commands)).toBe(shown('{"format":[2]}'));
  });
});

test.each([
  ['[["a","b"],["a"],["c"]]', ["JSON.DEL", "k", '$[?@[*] != "a"]'], '[["a"]]', '[["a","b"],["a"]]'],
  ["[1,2]", ["JSON.DEL", "k", "$[-9]"], "[1,2]", "[2]"],
  ["[true,false]", ["JSON.DEL", "k", "$[?@ > false]"], "[true,false]", "[false]"],
  ["[[1],2]", ["JSON.DEL", "k", "$[?length(@)]"], "[[1],2]", "[2]"],
  ["[[1],2,[3]]", ["JSON.DEL", "k", "$[?@ noneof [3]]"], "[2,[3]]", "[[3]]"],
  ['["a","\\u00e9",1]', ["JSON.DEL", "k", '$[?@ =~ "\\\\w"]'], '["\\u00e9",1]', "[1]"],
  ["{}", ["JSON.SET", "k", '$["\\u0061"]', "1"], '{"\\\\u0061":1}', '{"a":1}'],
  ["0", ["JSON.SET", "k", "$", "[8192]", "FPHA", "FP16"], "[8190.0]", "[8192.0]"],
])("on %s, %j gives %s from the log of release 0.2.0, and %s from Redis", (before, command, stored, fromRedis) => {
  const commands = [setting(before), command];
  expect([replayed(commands), replayed(commands, "redis")]).toEqual([shown(stored), shown(fromRedis)]);
});

test("the log of release 0.2.0 may hold what is now an error", () => {
  const command = ["JSON.DEL", "k", '$[?@ =~ "(" || @ == "\\d" || length(@, 1) == 3]'];
  expect(replayed([setting('["\\\\d","abc","b"]'), command])).toBe(shown('["b"]'));
});
