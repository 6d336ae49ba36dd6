import { describe, expect, test } from "vitest";
import { CommandError, Engine } from "../../src/index.js";
import { Matcher } from "../../src/modules/json/regex/matcher.js";
import { newSession } from "../support/harness.js";

const DOCUMENT = '{"s":"ab","n":1,"f":1.5,"t":true,"z":null,"a":[1,2.0,[3]],"o":{"n":5,"s":"é"}}';

/** Gives each reply as a RESP2 client sees it, with an error as its text after a minus. */
function withDocument(text = DOCUMENT) {
  const session = new Engine().session();
  session.call("JSON.SET", "k", "$", text);
  session.call("SET", "plain", 1);
  const script = `local reply = redis.pcall(unpack(ARGV))
    if type(reply) == 'table' and reply.err then return '-' .. reply.err end return reply`;
  return { session, json: (name, ...args) => session.eval(script, [], [`JSON.${name}`, ...args]) };
}

const words = (line) => line.split(" ");

test.each([
  ["GET k", DOCUMENT],
  ["GET k $..n", "[1,5]"],
  ["GET k ..n", "1"],
  ["GET k n o.n", '{"n":1,"o.n":5}'],
  ["GET k n $.none", '{"n":[1],"$.none":[]}'],
  ["GET k .none", "-ERR Path '.none' does not exist"],
  ["GET k INDENT _ NEWLINE / SPACE ~ o", '{/_"n":~5,/_"s":~"é"/}'],
  ["GET k FORMAT EXPAND $", "-ERR FORMAT argument is not supported on RESP2"],
  ["GET none $", null],
  ["GET plain", "-Existing key has wrong Redis type"],
  ["MGET k plain none $.n", ["[1]", null, null]],
  ["MGET k .none", [null]],
  ["TYPE k $.*", words("string integer number boolean null array object")],
  ["TYPE k a[1]", "number"],
  ["STRLEN k $..s", [2, 2]],
  ["STRLEN k n", "-WRONGTYPE wrong type of path value - expected string but found integer"],
  ["STRLEN none $", "-ERR could not perform this operation on a key that doesn't exist"],
  ["STRLEN none", null],
  ["ARRLEN k $..a", [3]],
  ["OBJLEN k $['o','n']", [2, null]],
  ["OBJKEYS k o", ["n", "s"]],
  ["ARRINDEX k $.a 2.0", [1]],
  ["ARRINDEX k a 2", -1],
  ["ARRINDEX k a [3] 0 -1", -1],
  ["RESP k a", ["[", 1, "2", ["[", 3]]],
  ["RESP k $.o", [["{", "n", 5, "s", "é"]]],
  ["DEBUG MEMORY none", 0],
  ["SET k $.n 2 NX", null],
  ["SET k $.new 2 XX", null],
  ["SET k $.none.new 2", null],
  ["SET k $..new 2", "-Err wrong static path"],
  ["SET k $.a[3] 2", "-ERR array index out of range"],
  ["SET none $.n 2", "-ERR new objects must be created at the root"],
  ["SET k $ {", "-EOF while parsing an object at line 1 column 1"],
  ["MSET k $.n 2 none $.n 2", "-ERR new objects must be created at the root"],
  ["NUMINCRBY k $..n 9223372036854775806", "-ERR numeric overflow"],
  ["NUMMULTBY k f 1.7e308", "-ERR numeric overflow"],
  ["NUMINCRBY k s 1", "-ERR Path 's' does not exist or does not contains a number"],
  ["ARRINSERT k $..* 2 0", "-ERR index out of bounds"],
  ["ARRAPPEND k n 0", "-ERR Path 'n' does not exist or not an array"],
  ["TOGGLE k $.n", [null]],
  ["DEL k $.none", 0],
])("%s gives %j, and changes nothing", (line, reply) => {
  const { json } = withDocument();
  expect([json(...words(line)), json("GET", "k")]).toEqual([reply, DOCUMENT]);
});

test.each([
  ['{"a":1}', "SET k $.b [2]", "OK", '{"a":1,"b":[2]}'],
  ['{"a":{"a":1}}', "SET k $..a {}", "OK", '{"a":{}}'],
  ["1", "MSET k $ {} k $.a 1", "OK", '{"a":1}'],
  [
    '{"a":1,"b":{"c":1},"d":1}',
    'MERGE k $ {"a":null,"b":{"e":{"x":null}},"f":[null]}',
    "OK",
    '{"b":{"c":1,"e":{}},"d":1,"f":[null]}',
  ],
  ['{"a":1,"b":2,"c":3}', "DEL k a", 1, '{"b":2,"c":3}'],
  ["[[0,1],1,2,3,4]", "DEL k $..[3,0,0]", 2, "[1,2,4]"],
  ['{"a":1}', "FORGET k $.a", 1, null],
  ['[[1],{"a":1},2.5,0,"s"]', "CLEAR k $.*", 3, '[[],{},0,0,"s"]'],
  ["[true,1]", "TOGGLE k $.*", [0, null], "[false,1]"],
  ['[1,1.0,"s"]', "NUMINCRBY k $.* 2", "[3,3.0,null]", '[3,3.0,"s"]'],
  ["9007199254740993", "NUMMULTBY k . 2", "18014398509481986", "18014398509481986"],
  ["3", "NUMPOWBY k . 3", "27", "27"],
  ['"a"', 'STRAPPEND k "\\u00e9"', 3, '"aé"'],
  ["[[1],[]]", "ARRAPPEND k $.* {} 2", [3, 2], "[[1,{},2],[{},2]]"],
  ["[1,3]", "ARRINSERT k . -1 2", 3, "[1,2,3]"],
  ["[1,2,3]", "ARRPOP k . -9", "1", "[2,3]"],
  ["[[1,2,3],[4]]", "ARRTRIM k $..* 1 -2", [1, 0, null, null, null, null], "[[2],[]]"],
  ["0", "SET k $ [[1,0.1,2049],1e100] FPHA FP16", "OK", "[[1.0,0.1,2048.0],1e100]"],
  ["0", "SET k $ [8192,65504,-4100,3.14159] FPHA FP16", "OK", "[8192.0,65504.0,-4100.0,3.14]"],
  ["0", "SET k $ [1024,65536,0.3] FPHA BF16", "OK", "[1024.0,65536.0,0.3]"],
  ["0", "SET k $ [2049.00001] FPHA FP16", "OK", "[2048.0]"],
  ["0", "SET k $ [16777216,2147483648,172481.125] FPHA FP32", "OK", "[16777216.0,2147483600.0,172481.12]"],
  ['{"é":1}', 'SET k $["\\u00e9"] 2', "OK", '{"é":2}'],
  ["{}", 'SET k $["a\\tb"] 2', "OK", '{"a\\tb":2}'],
])("on %s, %s gives %j and leaves %s", (before, line, reply, after) => {
  const { json } = withDocument(before);
  expect([json(...words(line)), json("GET", "k")]).toEqual([reply, after]);
});

test("a value that is put in several places can change in each by itself", () => {
  const { json } = withDocument("[0,0]");
  json("SET", "k", "$.*", "[]");
  json("ARRAPPEND", "k", "$.*", "{}");
  json("SET", "k", "$[0][0].a", "1");
  expect(json("GET", "k")).toBe('[[{"a":1}],[{}]]');
});

test("RESP3 has numbers, a list of types, and expanded values", () => {
  const { session } = withDocument();
  expect(session.call("JSON.NUMINCRBY", "k", "$['n','f','s']", 1)).toEqual([2, 2.5, null]);
  expect(session.call("JSON.TYPE", "k")).toEqual(["object"]);
  expect(session.call("JSON.GET", "k", "FORMAT", "EXPAND", "$.o", "$.t")).toEqual([
    [new Map(Object.entries({ n: 5, s: "é" }))],
    [true],
  ]);
  expect(session.call("JSON.ARRPOP", "k", "FORMAT", "EXPAND1", "$.a")).toEqual(["[3]"]);
});

test("the 128th level is refused, whichever way it comes", () => {
  const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);
  const { json } = withDocument(`{"a":${nested(126)},"b":[]}`);
  const replies = [
    json("SET", "k", "$", nested(128)),
    json("SET", "k", "$.a", nested(127)),
    json("SET", "k", "$.new", nested(127)),
    json("MERGE", "k", "$.b", nested(127)),
    json("ARRAPPEND", "k", "$.b", nested(126)),
  ];
  for (const reply of replies) expect(reply).toContain("recursion limit exceeded");
  expect(json("ARRAPPEND", "k", "$.b", nested(125))).toEqual([1]);
});

describe("like any type", () => {
  test("it has a name, a module, a time to live, copies and dumps", () => {
    const { session } = withDocument();
    session.call("EXPIRE", "k", 100);
    session.call("JSON.SET", "k", "$", DOCUMENT);
    session.call("COPY", "k", "copy");
    session.call("RESTORE", "restored", 0, session.callBytes("DUMP", "k"));
    session.call("JSON.CLEAR", "k", "$.o");
    expect(session.call("JSON.MGET", "copy", "restored", ".")).toEqual([DOCUMENT, DOCUMENT]);
    expect([session.call("TYPE", "k"), session.call("TTL", "k")]).toEqual(["ReJSON-RL", 100]);
    expect(session.call("SCAN", 0, "TYPE", "ReJSON-RL")[1]).toHaveLength(3);
    expect(session.call("MODULE", "LIST")[0].get("name")).toBe("ReJSON");
    expect(session.call("HELLO", 3).get("modules")).toEqual(session.call("MODULE", "LIST"));
    expect(session.call("INFO", "modules")).toContain("module:name=ReJSON,ver=80800");
    expect(() => session.call("GET", "k")).toThrow("WRONGTYPE");
  });

  test("a change, and only that, breaks a watch and has an event", () => {
    const { send, connect } = newSession({ settings: { "notify-keyspace-events": "Kd" } });
    const [listener, watcher] = [connect(), connect()];
    send("JSON.SET k $ [1]");
    listener.send("SUBSCRIBE __keyspace@0__:k");
    const watched = (line) => [watcher.send("WATCH k"), send(line), watcher.send("MULTI"), watcher.send("EXEC")].at(-1);
    expect([watched("JSON.TOGGLE k $.*"), listener.read()]).toEqual(["[]", ""]);
    expect([watched("JSON.MSET k $[0] 2 k $ {"), listener.read()]).toEqual(["[]", ""]);
    expect(watched("JSON.NUMINCRBY k $[0] 1")).not.toBe("[]");
    expect(listener.read()).toContain("json.numincrby");
  });

  test("it has an ACL category, and counts towards maxmemory", () => {
    const { session } = withDocument();
    session.call("JSON.SET", "k", "$.big", JSON.stringify("x".repeat(2 ** 20)));
    session.call("CONFIG", "SET", "maxmemory", "1mb");
    expect(() => session.call("JSON.SET", "k", "$.n", 2)).toThrow("OOM");
    session.call("JSON.DEL", "k", "$.big");
    expect(session.call("JSON.SET", "k", "$.n", 2)).toBe("OK");
    session.call("ACL", "SETUSER", "default", "-@json");
    expect(() => session.call("JSON.GET", "k")).toThrow(CommandError);
  });

  test("the log holds a member's change, and not the document", () => {
    const { send, journal } = newSession();
    send("JSON.SET", "k", "$", JSON.stringify({ a: [1], big: "x".repeat(1000) }));
    journal();
    for (const line of ["HELLO 3", "JSON.SET k $.n 1", "JSON.MSET k $.n 2 k $ {", "JSON.ARRPOP k FORMAT EXPAND $.a"])
      send(line);
    expect(journal()).toEqual(["JSON.SET k $.n 1", 'JSON.ARRPOP k $[\\"a\\"] -1']);
  });

  test.each([false, true])("an object whose members come and go does not grow (atomic: %s)", (isAtomic) => {
    const { send, client } = newSession({ settings: { atomic: isAtomic ? "yes" : "no" } });
    send("JSON.SET k $ '{\"first\":0}'");
    for (let n = 0; n < 500; n++)
      for (const line of ["MULTI", `JSON.SET k m${n} 1`, `JSON.DEL k m${n - 40}`, "EXEC"]) send(line);
    expect(client.db.get("k").root.placeCount).toBeLessThan(90);
    expect(JSON.parse(send("JSON.OBJKEYS k")).slice(0, 3)).toEqual(["first", "m460", "m461"]);
  });
});

describe("a path that finds too much", () => {
  const zeros = (count) => JSON.stringify(Array(count).fill(0));
  const often = `$[${Array(10_000).fill(0)}]`;

  test.each([
    ["ARRINDEX", "k", often, 1],
    ["DEBUG", "MEMORY", "k", often],
    ["RESP", "k", often],
  ])("cannot make JSON.%s go through one array again and again", (...words) => {
    expect(withDocument(`[${zeros(10_000)}]`).json(...words)).toContain("too many steps");
  });

  test("changes nothing", () => {
    const { json } = withDocument(zeros(2 ** 20 + 1));
    expect(json("SET", "k", "$[*]", 1)).toBe("-ERR One command may change 1048576 places of a document");
    expect(json("GET", "k", "$[0]")).toBe("[0]");
  });

  test("ends once its regular expression has had its time", () => {
    let nowMs = 0;
    const matcher = new Matcher({ monotonicMs: () => (nowMs += 100) });
    const search = { syntax: "rust", isWhole: false };
    const match = () => matcher.matches("a", "a", search, 0);
    expect([match(), match()]).toEqual([true, true]);
    expect(() => Array.from({ length: 10 }, match)).toThrow(
      expect.objectContaining({ message: expect.stringContaining("takes too long") }),
    );
  });
});
