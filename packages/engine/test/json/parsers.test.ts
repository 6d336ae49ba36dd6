import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ReplyError } from "../../src/base/protocol/reply.js";
import { fromByteString, toByteString } from "../../src/base/text/bytes.js";
import { JsonDocument } from "../../src/modules/json/documents/document.js";
import { Effort } from "../../src/modules/json/path/effort.js";
import { parsePath } from "../../src/modules/json/path/parser.js";
import { select } from "../../src/modules/json/path/select.js";
import { formatJson } from "../../src/modules/json/values/format.js";
import { parseJson } from "../../src/modules/json/values/parse.js";
import { sizeOf } from "../../src/modules/json/values/size.js";
import { runs, SEED } from "../generator/sequences.js";

/** The result, or the client's error. Anything else that is thrown is a fault of ours, and fails the test. */
function attempt(work) {
  try {
    return fromByteString(work());
  } catch (error) {
    if (error instanceof ReplyError) return new Error(error.message);
    throw error;
  }
}

const reformat = (text) => attempt(() => formatJson(parseJson(toByteString(text))));
const query = (text, path) =>
  attempt(() => {
    const { rootMatch } = new JsonDocument(parseJson(toByteString(text)));
    return formatJson(
      select(rootMatch, parsePath(toByteString(path)).steps, new Effort(() => {}, { monotonicMs: () => 0 })).map(
        ({ value }) => value,
      ),
    );
  });

/** Puts one of these marks at a place, in addition to or instead of what is there. */
const damaged = (texts, marks) =>
  fc
    .tuple(texts, fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...marks)), { maxLength: 3 }))
    .map(([text, edits]) =>
      edits
        .reduce(
          (so, [place, cut, mark]) =>
            so.slice(0, place % (so.length + 1)) + mark + so.slice((place % (so.length + 1)) + cut),
          text,
        )
        .toWellFormed(),
    );

describe(`documents (ONELANE_SEED=${SEED})`, () => {
  test.each([
    '{"2":0,"1":0,"__proto__":{"a":1},"constructor":0,"":0}',
    "[1,1.0,-0.0,0.00001,1e-6,1000000000000000.0,1e16,1.2345e300,5e-324]",
    "[9007199254740993,-9223372036854775808,18446744073709551615]",
    '"é😀\\u0001\\"\\\\\\n\x7f"',
  ])("%s comes back as it was", (text) => {
    expect(reformat(text)).toBe(text);
  });

  test.each([
    ['{ "a" : 1,\r\n"b":2, "a":3 }', '{"a":3,"b":2}'],
    ["[-0,1E2,18446744073709551616]", "[-0.0,100.0,1.8446744073709552e19]"],
    ['"\\u00e9\\ud83d\\ude00\\/"', '"é😀/"'],
    ["[1,\n x]", new Error("expected value at line 2 column 2")],
    ["[1,]", new Error("trailing comma at line 1 column 4")],
    ["truex", new Error("trailing characters at line 1 column 5")],
    ["1e999", new Error("number out of range at line 1 column 5")],
    ['"\\ud83d"', new Error("lone leading surrogate in hex escape at line 1 column 7")],
    ["", new Error("EOF while parsing a value at line 1 column 0")],
  ])("%j gives %s", (text, result) => {
    expect(reformat(text)).toEqual(result);
  });

  test("it accepts what JSON.parse does, with the same meaning, and knows the length of its text", () => {
    const marks = ["", ...'{}[],:"\\ \n-+.eE019tu', "\\u", "\\ud800", "null", "\x00", "é"];
    const property = fc.property(damaged(fc.json({ stringUnit: "grapheme" }), marks), (text) => {
      const ours = reformat(text);
      if (ours instanceof Error) {
        if (!/surrogate|out of range/.test(ours.message)) expect(() => JSON.parse(text)).toThrow();
        return;
      }
      expect(JSON.parse(ours)).toEqual(JSON.parse(text));
      expect(reformat(ours)).toBe(ours);
      expect(sizeOf(parseJson(toByteString(text))).textBytes).toBe(Buffer.byteLength(ours));
    });
    fc.assert(property, runs(4000));
  });
});

describe(`paths (ONELANE_SEED=${SEED})`, () => {
  const SHOP =
    '{"a b":0,"$x":1,"min":2,"i":[{"n":"Pen","p":1,"t":[1,2]},{"n":"ink","p":2.0,"x":null},{"n":"é","p":3,"t":[]}]}';
  const PATHS = [
    [`$['a b',"$x"]`, "[0,1]"],
    ["$x", "[1]"],
    ["i[-1].n", '["é"]'],
    ["$.i[-4].n", '["Pen"]'],
    ["$.i[2].t[-4]", "[]"],
    ["$.i[3]", "[]"],
    ["$.i.[1:].p", "[2.0,3]"],
    ["$.i[:9:2].p", "[1,3]"],
    ["$..t.*", "[1,2]"],
    ["$.__proto__", "[]"],
    ["$.i.length", "[]"],
    ["$.i[?(@.x)].p", "[2.0]"],
    ["$.i[?(@.p==2)].n", '["ink"]'],
    ["$.i[?(@.p>=$.min && @.n!='ink' || @.p<2)].p", "[1,3]"],
    ['$.i[?(@.n =~ "(?i)^p\\w")].p', "[1]"],
    ['$.i[?(@.n =~ "^.$")].p', "[3]"],
    ['$.i[?(@.n =~ "^\\\\w$")].p', "[3]"],
    ['$.i[?search(@.n, "\\bink")].p', "[2.0]"],
    ['$.i[?(@.n == "\\u00e9")].p', "[3]"],
    ['$["a\\u0020b"]', "[0]"],
    ["$.i[?!@.t].p", "[2.0]"],
    ["$.i[?length(@.t)].p", "[1,3]"],
    ["$.i[?1 && !first(@.t)].p", "[2.0,3]"],
    ["$.i[?@t[1] == $min].p", "[1]"],
    ["$..t[?@in[1] || @-1 == 1]", "[1,2]"],
    ["$.i[?@.t == [1,2.0]].p", "[1]"],
    ["$.i[?length(@.n) == 1 && count(@.*) == 3].p", "[3]"],
    ["$.i[?match(@.n, 'in') || search(@.n, 'en')].p", "[1]"],
    ["$.i[?(@.p + 1) * 2 in [4,8]].p", "[1,3]"],
    ["$.i[?@.t subsetof [1] && @.t empty true].p", "[3]"],
    ["$.i[?sum(@.t) == 3 && last(@.t) == 2].p", "[1]"],
  ];

  test.each(PATHS)("%s finds %s", (path, found) => {
    expect(query(SHOP, path)).toBe(found);
  });

  test.each([
    ["@.t[*] == 2", "[0,1]"],
    ["2 == @.t[*]", "[0,1]"],
    ["@.t[*] != 2", "[2,3]"],
    ["@.t[*] < 2", "[0]"],
    ["@.t[*] >= 4", "[2]"],
    ["@.t[*] == $[2].t[*]", "[2]"],
    ["@.t[*] > $[0].t[*]", "[0,1,2]"],
    ["@.s[*] =~ '^b'", "[0]"],
    ["'xyz' =~ @.s[*]", "[2]"],
    ["@.t[*] in [1,4]", "[0,2]"],
    ["@.t[*] nin [1,4]", "[1,3]"],
    ["3 in @.t[*]", "[2]"],
    ["@.* anyof [4]", "[2]"],
    ["@.t noneof [2]", "[2,3]"],
    ["@.* size 1", "[1]"],
    ["sum(@.t[*]) == 7", "[2]"],
    ["length(@.s[*]) == 1", "[]"],
    ["@.b > false", "[0]"],
    ["@.b <= null", "[2]"],
  ])("with none or several values on a side, %s finds %s", (filter, found) => {
    const rows = [
      { id: 0, t: [1, 2], s: ["a", "b"], b: true },
      { id: 1, t: [2], b: false },
      { id: 2, t: [3, 4], s: ["c", "y"], b: null },
      { id: 3 },
    ];
    expect(query(JSON.stringify(rows), `$[?${filter}].id`)).toBe(found);
  });

  test.each([
    ['"\\ud83d\\ude00"', "😀"],
    ['"é\\n\\/\\\\n"', "é\n/\\n"],
    [`'\\'\\"'`, `'"`],
  ])("the quoted name %s is %j", (quoted, name) => {
    expect(query(JSON.stringify({ [name]: 1 }), `$[${quoted}]`)).toBe("[1]");
  });

  test.each([
    '$["\\d"]',
    '$["\\u00e"]',
    '$["\\ud83d"]',
    '$[?@ == "\\x41"]',
    "$[?length(@, 1) == 1]",
    "$[?match(@)]",
    "",
    "$.",
    "$..",
    "$[0",
    "$[a]",
    "$[::0]",
    "$.a b",
    "$[?(@.a=1)]",
    "$[?(process.exit())]",
    "$[(@.length-1)]",
  ])("%j is no path", (path) => {
    expect(query(SHOP, path).message).toMatch(/^Error occurred on position \d+/);
  });

  test.each([
    ["[".repeat(100) + "]".repeat(100), "$..*..*..*..*..*", "too many steps"],
    ["[".repeat(100) + "]".repeat(100), `$${"[0,0,0]".repeat(40)}`, "too many steps"],
    [JSON.stringify(["a".repeat(100_000)]), "$[?@ =~ 'a{1000}b']", "takes too long"],
    ['["a"]', `$[?@ =~ '${"[a-z]{1000}".repeat(100)}']`, "repeats written out"],
    ['["a"]', `$[?@ =~ '(${"a".repeat(100)}){1000}']`, "repeats written out"],
    ['["a"]', `$[?@ =~ ${JSON.stringify(`(?x)(${".".repeat(100)}) {1000}`)}]`, "repeats written out"],
    ['["a"]', `$[?@ =~ '${"\\w".repeat(200)}']`, "ranges"],
    [JSON.stringify([Array(2000).fill(1)]), "$[?@[*] < @[*]]", "too many steps"],
    ["[1]", `$[?'a' =~ '${"a".repeat(3000)}']`, "regular expressions may have"],
    ["[1]", `$[?${"(".repeat(5000)}]`, "may nest"],
    ["[1]", `$[?1${" + 1".repeat(5000)}]`, "may nest"],
    ["[1]", "a".repeat(70_000), "may have 65536 bytes"],
  ])("work without bound is refused (%#)", (text, path, complaint) => {
    expect(query(text, path).message).toContain(complaint);
  });

  test("an ordinary pattern goes through many strings", () => {
    const emails = JSON.stringify([...Array(20_000).fill("somebody.with.a.name@example.com"), "a@b.org"]);
    expect(query(emails, '$[?@ =~ "^[a-z0-9.]{1,64}@[a-z-]{1,63}[.]org$"]')).toBe('["a@b.org"]');
  });

  test("repeats that stand side by side do not multiply", () => {
    expect(query('["ab-c","e"]', '$[?@ =~ "^(a|b){1,400}-([c)]|d){1,400}$"]')).toBe('["ab-c"]');
  });

  test("nested filters over a deep document do not overflow the stack", () => {
    const test = Array.from({ length: 20 }).reduce((inner) => `@==1&&$..[?${inner}]`, "1==1");
    expect(query(`${"[".repeat(126)}1${"]".repeat(126)}`, `$..[?${test}]`)).toBe("[1]");
  });

  test("a pattern that backtracking would never finish is simply answered", () => {
    expect(query(JSON.stringify([`${"a".repeat(5000)}!`]), "$[?(@ =~ '^(a+)+$')]")).toBe("[]");
  });

  test("a damaged path gives values or an error, and nothing else", () => {
    const marks = [
      "",
      ..."$@.[]()*?,:'\"\\ !<>=-+/%01é",
      "..",
      "&&",
      "||",
      "=~",
      " in ",
      "null",
      "{}",
      "abs(",
      "count(",
    ];
    const outcomes = { values: 0, errors: 0 };
    const property = fc.property(damaged(fc.constantFrom(...PATHS.map(([path]) => path)), marks), (path) => {
      const result = query(SHOP, path);
      outcomes[result instanceof Error ? "errors" : "values"]++;
      if (!(result instanceof Error)) expect(JSON.parse(result)).toBeInstanceOf(Array);
    });
    fc.assert(property, runs(8000));
    expect(Math.min(outcomes.values, outcomes.errors)).toBeGreaterThan(1000);
  });
});
