import { expect, test } from "vitest";
import { blobOf, counted, cursorOf, found, sessionAfter, times } from "./support.js";

/** Ann has the keys under `ann:`. Those under `bo:` are nearer to the vector 0. */
function twoUsers(rules = "~ann:*") {
  const { send: admin, connect } = sessionAfter([
    "FT.CREATE idx SCHEMA text TEXT tag TAG n NUMERIC v VECTOR FLAT 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2",
    `ACL SETUSER ann on nopass +@all ${rules}`,
  ]);
  for (const [n, key] of ["bo:1", "bo:2", "ann:1", "ann:2"].entries())
    admin("HSET", key, "text", "note", "tag", `shared,${key.slice(0, -2)}`, "n", n, "v", blobOf(n));
  const { send: ann } = connect();
  ann("AUTH ann any");
  return { admin, ann, connect };
}

const NEAR_ZERO = ["PARAMS", 2, "v", blobOf(0), "DIALECT", 2];

test.each(["*", "note", "-absent", "@tag:{shared}", "@n:[0 9]"])("%s finds and counts only readable keys", (query) => {
  const { ann } = twoUsers();
  expect([found(ann, query), counted(ann, query)]).toEqual([["ann:1", "ann:2"], 2]);
});

test.each([
  ["%R~ann:* %W~bo:*", ["ann:1", "ann:2"]],
  ["~ann:1 (+@all %R~bo:2)", ["ann:1", "bo:2"]],
  ["%W~*", []],
  ["%R~*", ["ann:1", "ann:2", "bo:1", "bo:2"]],
])("a user with %s finds %j", (rules, keys) => {
  const { admin, ann } = twoUsers("");
  admin("ACL", "SETUSER", "ann", ...rules.match(/\(.*\)|\S+/g));
  expect(found(ann, "*")).toEqual(keys);
});

test("a selector that cannot run a reading command shows no keys", () => {
  const { admin, ann } = twoUsers();
  admin("ACL", "SETUSER", "ann", "(+expire ~bo:*)");
  expect(ann("HGETALL bo:1")).toMatch(/^-NOPERM/);
  expect(found(ann, "*")).toEqual(["ann:1", "ann:2"]);
});

test("INKEYS, a script and a transaction reach no other key", () => {
  const { ann } = twoUsers();
  expect(found(ann, "*", "INKEYS", 2, "ann:1", "bo:1")).toEqual(["ann:1"]);
  expect(ann("EVAL", "return redis.call('FT.SEARCH', 'idx', '@tag:{bo}')", 0)).toBe("[:0]");
  expect(["MULTI", "FT.SEARCH idx @tag:{bo}", "EXEC"].map((line) => ann(line)).at(-1)).toBe("[[:0]]");
});

test("a change of a user's keys holds for its next query", () => {
  const { admin, ann } = twoUsers();
  found(ann, "*");
  admin("ACL SETUSER ann resetkeys ~bo:1");
  expect(found(ann, "*")).toEqual(["bo:1"]);
});

test("an aggregation takes in only readable keys", () => {
  expect(twoUsers().ann("FT.AGGREGATE idx * GROUPBY 0 REDUCE SUM 1 @n AS sum")).toBe('[:1, ["sum", "5"]]');
});

test("KNN gives the nearest of the readable keys, and VECTOR_RANGE no others", () => {
  const { ann } = twoUsers();
  expect(found(ann, "*=>[KNN 1 @v $v]", ...NEAR_ZERO)).toEqual(["ann:1"]);
  expect(found(ann, "@v:[VECTOR_RANGE 4 $v]", ...NEAR_ZERO)).toEqual(["ann:1"]);
});

test("FT.TAGVALS lists only the tags of readable keys", () => {
  expect(twoUsers().ann("FT.TAGVALS idx tag")).toBe('["ann", "shared"]');
});

test("FT.INFO shows an indexing error only to a user who may read its key", () => {
  const { admin, ann } = twoUsers();
  admin("HSET bo:3 n secret");
  expect(admin("FT.INFO idx")).toMatch(/secret.*bo:3/);
  expect(ann("FT.INFO idx")).not.toMatch(/secret|bo:3/);
  admin("HSET ann:3 n own");
  expect(ann("FT.INFO idx")).toMatch(/own.*ann:3/);
});

test("a cursor belongs to its user, on any connection", () => {
  const { admin, ann, connect } = twoUsers();
  const id = cursorOf(admin("FT.AGGREGATE idx * LOAD 1 @__key WITHCURSOR COUNT 1"));
  expect(ann("FT.CURSOR", "READ", "idx", id)).toBe("-Cursor not found");
  expect(ann("FT.CURSOR", "DEL", "idx", id)).toBe("-Cursor does not exist");
  expect(connect().send("FT.CURSOR", "READ", "idx", id)).toContain("bo:2");
});

test.each([
  ["resetkeys ~ann:1", /^-Cursor not found$/],
  [">secret", /ann:2/],
])("after its user is given %s, a cursor answers %s", (rules, reply) => {
  const { admin, ann } = twoUsers();
  const id = cursorOf(ann("FT.AGGREGATE idx * LOAD 1 @__key WITHCURSOR COUNT 1"));
  admin(`ACL SETUSER ann ${rules}`);
  expect(ann("FT.CURSOR", "READ", "idx", id)).toMatch(reply);
});

test.each([
  "FT.SEARCH idx plum WITHSCORES NOCONTENT",
  "FT.SEARCH idx plum WITHSCORES NOCONTENT SCORER TFIDF",
  "FT.SEARCH idx plu* WITHSCORES NOCONTENT",
  "FT.AGGREGATE idx plum ADDSCORES",
  "FT.INFO idx",
])("%s does not tell which word a hidden key has", (line) => {
  const answers = ["plum", "plug", "pear"].map((hidden) => {
    const { admin, ann } = twoUsers();
    admin("CONFIG SET search-max-prefix-expansions 1");
    admin(`HSET bo:1 text ${hidden}`);
    ann("HSET ann:1 text plum");
    return ann(line);
  });
  expect(answers[0]).toMatch(/ann:1|__score|num_terms/);
  expect(answers).toEqual(times(3, () => answers[0]));
});

test("a user who may read all of an index's prefixes sees what anyone does", () => {
  const { admin, ann } = twoUsers();
  ann("FT.CREATE own PREFIX 1 ann: SCHEMA text TEXT");
  expect(ann("FT.INFO own")).toBe(admin("FT.INFO own"));
});

test("a new user does not inherit the cursor of a deleted one with the same name", () => {
  const { admin, ann, connect } = twoUsers();
  const id = cursorOf(ann("FT.AGGREGATE idx * LOAD 1 @__key WITHCURSOR COUNT 1"));
  admin("ACL DELUSER ann");
  admin("ACL SETUSER ann on nopass +@all ~other:*");
  const { send } = connect();
  send("AUTH ann any");
  expect(send("FT.CURSOR", "READ", "idx", id)).toBe("-Cursor not found");
});

test.each(["~ann:*", "~ann:* %R~bo:*"])("DD changes nothing for a user with only %s", (rules) => {
  const { admin, ann } = twoUsers(rules);
  expect(ann("FT.DROPINDEX idx DD")).toBe("-NOPERM User ann has no permissions to delete every key of the index");
  expect(counted(admin, "*")).toBe(4);
});

test("a selector that cannot run a deleting command lets DD delete no keys", () => {
  const { admin, ann } = twoUsers();
  admin("ACL", "SETUSER", "ann", "(+get ~bo:*)");
  expect([ann("FT.DROPINDEX idx DD"), admin("DBSIZE")]).toEqual([expect.stringMatching(/^-NOPERM/), ":4"]);
});

test("DD deletes the keys for a user who may delete them all", () => {
  const { admin, ann } = twoUsers("~ann:* %W~bo:*");
  expect([ann("FT.DROPINDEX idx DD"), admin("DBSIZE")]).toEqual(["+OK", ":0"]);
});

test("the category @search holds the commands", () => {
  const { ann } = twoUsers("~* -@search");
  expect(found(ann, "*")).toBe("-NOPERM User ann has no permissions to run the 'ft.search' command");
});

test("an index can be defined only on keys that its user may read, or its FILTER would reveal their values", () => {
  const { ann } = twoUsers("~ann:* ~bo:1 ~bo\\*");
  const create = (prefix) => ann("FT.CREATE", prefix, "PREFIX", 1, prefix, "SCHEMA", "n", "NUMERIC").split(" ")[0];
  expect(["ann:", "ann:1", "ann", "bo:1", "bo*", ""].map(create)).toEqual(["+OK", "+OK", ...times(4, () => "-NOPERM")]);
  expect(ann("FT.ALTER idx SCHEMA ADD secret TAG")).toMatch(/^-NOPERM/);
});
