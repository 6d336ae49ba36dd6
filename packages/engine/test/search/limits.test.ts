import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Budget } from "../../src/modules/search/budget.js";
import { START_MS } from "../support/harness.js";
import { counted, cursorOf, found, infoField, sessionAfter, times } from "./support.js";

const MIB = 2 ** 20;

/** An index on the keys k0 and up, each with a word, a tag and a number of its own. */
const indexOf = (keyCount, options) =>
  sessionAfter(
    [
      "FT.CREATE idx SCHEMA text TEXT tag TAG n NUMERIC",
      ...times(keyCount, (n) => `HSET k${n} text word${n} tag tag${n} n ${n}`),
    ],
    options,
  );

describe("definitions", () => {
  test("there may be 1024 indexes, and one of them can still be altered", () => {
    const { send } = sessionAfter(times(1024, (n) => `FT.CREATE i${n} SCHEMA n NUMERIC`));
    expect(send("FT.CREATE more SCHEMA n NUMERIC")).toBe("-Maximum number of indexes (1024) reached");
    expect(send("FT.ALTER i0 SCHEMA ADD m NUMERIC")).toBe("+OK");
  });

  test("there may be 1024 aliases, and one of them can still be updated", () => {
    const { send } = sessionAfter(["FT.CREATE idx SCHEMA n NUMERIC", ...times(1024, (n) => `FT.ALIASADD a${n} idx`)]);
    expect(send("FT.ALIASADD more idx")).toBe("-There may be 1024 aliases");
    expect(send("FT.ALIASUPDATE a0 idx")).toBe("+OK");
  });

  test.each([
    ["fields", 1024, (n) => `SCHEMA ${times(n, (at) => `f${at} TAG`).join(" ")}`, "Schema is limited to 1024 fields"],
    ["prefixes", 1024, (n) => `PREFIX ${n} ${"p ".repeat(n)} SCHEMA f TAG`, "An index may have 1024 prefixes"],
    [
      "dimensions",
      32_768,
      (n) => `SCHEMA v VECTOR FLAT 6 TYPE INT8 DIM ${n} DISTANCE_METRIC L2`,
      "Bad arguments for vector similarity FLAT index `DIM`: Value is outside acceptable bounds",
    ],
  ])("an index may have as many %s as %i", (_, max, definitionOf, error) => {
    const { send } = sessionAfter([]);
    expect([max + 1, max].map((n) => send(`FT.CREATE idx ${definitionOf(n)}`))).toEqual([`-${error}`, "+OK"]);
  });

  test("a definition may have 1 MiB, with all that FT.ALTER has added", () => {
    const { send } = sessionAfter([]);
    const error = "-An index's definition may have 1048576 bytes";
    expect(send("FT.CREATE", "idx", "SCHEMA", "a".repeat(MIB), "TAG")).toBe(error);
    expect(send("FT.CREATE", "idx", "SCHEMA", "a".repeat(MIB / 2), "TAG")).toBe("+OK");
    expect(send("FT.ALTER", "idx", "SCHEMA", "ADD", "b".repeat(MIB / 2), "TAG")).toBe(error);
  });
});

describe("queries", () => {
  const asQuery = (send, text) => send("FT.SEARCH", "idx", text, "DIALECT", 2);
  const asExpression = (send, text) => send("FT.AGGREGATE", "idx", "*", "FILTER", text);

  test.each([
    ["a query", asQuery],
    ["an expression", asExpression],
  ])("%s may have 1 MiB", (_, ask) => {
    const { send } = indexOf(0);
    const replies = [MIB, MIB + 1].map((length) => ask(send, `${'"'.padEnd(length - 1, "x")}"`));
    expect(replies).toEqual(["[:0]", "-A query or expression may have 1048576 bytes"]);
  });

  test.each([
    ["(", ")", asQuery],
    ["~", "", asQuery],
    ["(", ")", asExpression],
    ["!", "", asExpression],
    ["abs(", ")", asExpression],
  ])("%s may nest 128 levels deep (%#)", (opening, closing, ask) => {
    const { send } = indexOf(1);
    const nested = (depth) => ask(send, `${opening.repeat(depth - 1)}1${closing.repeat(depth - 1)}`);
    expect(nested(128)).toMatch(/^\[:/);
    expect(nested(129)).toBe("-A query or expression may nest 128 levels deep");
  });

  test.each([
    ["^", asExpression],
    ["&&", asExpression],
    ["|", asQuery],
    [" ", asQuery],
  ])("a long chain of '%s' does not count as nesting", (symbol, ask) => {
    expect(ask(indexOf(1).send, times(10_000, () => "1").join(symbol))).toMatch(/^\[:/);
  });

  test("FT.AGGREGATE may have 256 steps", () => {
    const { send } = indexOf(1);
    const replies = [256, 257].map((count) => send(`FT.AGGREGATE idx * ${"APPLY 1 AS x ".repeat(count)}`));
    expect(replies).toEqual(['[:1, ["x", "1"]]', "-FT.AGGREGATE may have 256 steps"]);
  });

  test.each(["GROUPBY 1 @n", "GROUPBY 0 REDUCE COUNT_DISTINCT 1 @n", "GROUPBY 0 REDUCE TOLIST 1 @n"])(
    "%s holds a limited number of values",
    (step) => {
      // Ten million values would take gigabytes, so each count starts five short of that.
      const { checkCount } = Budget.prototype;
      const spy = vi.spyOn(Budget.prototype, "checkCount").mockImplementation((size) => checkCount(size + 9_999_995));
      onTestFinished(() => spy.mockRestore());
      const { send } = indexOf(6);
      expect(send(`FT.AGGREGATE idx "@n:[0 4]" ${step}`)).toMatch(/^\[:/);
      expect(send(`FT.AGGREGATE idx * ${step}`)).toBe("-A query may hold 10000000 groups or distinct values");
    },
  );

  test.each(["wo*", "*ord*", "w'w*'", "%word9%", "@tag:{ta*}", "word0* | word1* | word2*"])(
    "%s fails if it expands to more than search-max-prefix-expansions",
    (query) => {
      const { send } = indexOf(3, { settings: { "search-max-prefix-expansions": "3", "search-default-dialect": "2" } });
      expect(counted(send, query)).toBe(3);
      send("CONFIG SET search-max-prefix-expansions 2");
      expect(counted(send, query)).toBe("-The query matches more than 2 terms (search-max-prefix-expansions)");
    },
  );

  test("a prefix that is shorter than search-min-prefix matches nothing", () => {
    const { send } = indexOf(1);
    expect([counted(send, "w*"), counted(send, "wo*")]).toEqual([0, 1]);
    send("CONFIG SET search-min-prefix 1");
    expect(counted(send, "w*")).toBe(1);
  });

  test("search-default-dialect holds for a query that names none", () => {
    const { send } = indexOf(1);
    expect(found(send, "@other:word0")).toEqual([]);
    send("CONFIG SET search-default-dialect 2");
    expect(found(send, "@other:word0")).toBe("-Unknown field at offset 0 near other");
    expect(found(send, "@other:word0", "DIALECT", 1)).toEqual([]);
  });

  test("FT.SEARCH cannot be asked for more than search-max-search-results", () => {
    const { send } = indexOf(3, { settings: { "search-max-search-results": "2" } });
    const replies = ["0 2", "0 3", "3 1"].map((limit) => send(`FT.SEARCH idx * NOCONTENT LIMIT ${limit}`));
    expect(replies).toEqual(['[:3, "k0", "k1"]', "-LIMIT exceeds maximum of 2", "-OFFSET exceeds maximum of 2"]);
  });

  test.each(["", "WITHCURSOR COUNT 1"])("more rows than search-max-aggregate-results are an error %s", (options) => {
    const { send } = indexOf(3, { settings: { "search-max-aggregate-results": "2" } });
    expect(send(`FT.AGGREGATE idx "@n:[0 1]" ${options}`)).toMatch(/^\[/);
    expect(send(`FT.AGGREGATE idx * ${options}`)).toBe(
      "-The result has more than 2 rows (search-max-aggregate-results)",
    );
  });
});

describe("a query's time", () => {
  const TIMED_OUT = "-Timeout limit was reached";
  const manyOf = (make) => times(300, make).join(" | ");

  /** Each reading of its clock takes a second. */
  function slowIndex(timeoutMs) {
    let ms = 0;
    const clock = { monotonicMs: () => (ms += 1000), unixMs: () => START_MS };
    return indexOf(200, { host: { clock }, settings: { "search-timeout": String(timeoutMs) } });
  }

  test.each([
    ["infixes", ["FT.SEARCH", "idx", manyOf((n) => `*x${n}*`)]],
    ["fuzzy words", ["FT.SEARCH", "idx", manyOf((n) => `%%ward${n}%%`)]],
    ["ranges", ["FT.SEARCH", "idx", manyOf(() => "@n:[0 999]")]],
    ["negations", ["FT.SEARCH", "idx", manyOf(() => "(-word1)")]],
    ["expressions", ["FT.AGGREGATE", "idx", "*", "LOAD", 1, "@n", "FILTER", times(300, () => "@n").join("+")]],
  ])("that goes on %s ends in an error, and not in part of the answer", (_, words) => {
    expect(slowIndex(500).send(...words)).toBe(TIMED_OUT);
  });

  const SLOW = manyOf(() => "@n:[0 999]");

  test("has no limit if search-timeout is 0, unless TIMEOUT sets one", () => {
    const { send } = slowIndex(0);
    expect([counted(send, SLOW), found(send, SLOW, "TIMEOUT", 500)]).toEqual([200, TIMED_OUT]);
  });

  test.each([0, 1e9])("is not lengthened by TIMEOUT %i", (ms) => {
    expect(found(slowIndex(500).send, SLOW, "TIMEOUT", ms)).toBe(TIMED_OUT);
  });
});

describe("a cursor", () => {
  const OPEN = "FT.AGGREGATE idx * LOAD 1 @n WITHCURSOR COUNT 1";
  const GONE = "-Cursor not found";
  const read = (send, id, ...options) => send("FT.CURSOR", "READ", "idx", id, ...options);

  test("gives the answer as it was at first, and then ends", () => {
    const { send } = indexOf(3);
    const id = cursorOf(send(OPEN));
    for (const line of ["DEL k1", "HSET k2 n 7", "HSET k3 n 3", "FT.ALTER idx SCHEMA ADD m TAG"]) send(line);
    expect([read(send, id, "COUNT", 9), read(send, id)]).toEqual(['[[:3, ["n", "1"], ["n", "2"]], :0]', GONE]);
  });

  test.each([
    ["MAXIDLE 50", 50],
    ["", 300_000],
    ["MAXIDLE 999999", 300_000],
  ])("with '%s' ends %i ms after its last use", (option, idleMs) => {
    const { send, advanceMs } = indexOf(9);
    const id = cursorOf(send(`${OPEN} ${option}`));
    const isOpenAfter = (ms) => {
      advanceMs(ms);
      return read(send, id) !== GONE;
    };
    expect([idleMs, idleMs, idleMs + 1].map(isOpenAfter)).toEqual([true, true, false]);
  });

  test("is one of at most 128 for its index", () => {
    const { send } = indexOf(3);
    send("FT.CREATE other SCHEMA n NUMERIC");
    const ids = times(128, () => cursorOf(send(OPEN)));
    expect(send(OPEN)).toBe("-Too many cursors allocated for index");
    expect(send(OPEN.replace("idx", "other"))).toMatch(/^\[/);
    send("FT.CURSOR", "DEL", "idx", ids[0]);
    expect(ids).not.toContain(cursorOf(send(OPEN)));
  });

  test.each(["FT.DROPINDEX idx", "FLUSHALL"])("ends with %s", (line) => {
    const { send } = indexOf(3);
    const id = cursorOf(send(OPEN));
    send(line);
    send("FT.CREATE idx SCHEMA n NUMERIC");
    expect(read(send, id)).toBe(GONE);
  });

  test("counts as memory until it has ended", () => {
    const { send, advanceMs } = indexOf(100);
    counted(send, "*");
    const bytes = infoField(send, "used_memory");
    send(OPEN);
    expect(infoField(send, "used_memory")).toBeGreaterThan(bytes + 10_000);
    advanceMs(300_001);
    expect(infoField(send, "used_memory")).toBe(bytes);
  });
});

describe("a small request cannot make much work", () => {
  const withText = (text, options) =>
    sessionAfter(["FT.CREATE idx SCHEMA text TEXT tag TAG", `HSET k text "${text}" tag "${text}"`], options);
  const TOO_LONG = /^-A text that a query builds may have/;

  test("by repeating a parameter", () => {
    const { send } = withText("x");
    const parameters = ["PARAMS", 2, "p", "x".repeat(MIB / 4), "DIALECT", 2];
    expect(send("FT.SEARCH", "idx", "$p $p $p", ...parameters)).toBe("[:0]");
    for (const words of [
      ["FT.SEARCH", "idx", "@tag:{$p $p $p $p}"],
      ["FT.AGGREGATE", "idx", "*", "FILTER", "$p || $p || $p || $p"],
    ])
      expect(send(...words, ...parameters)).toBe(`-A query or expression may have ${MIB} bytes`);
  });

  test("by repeating a long text in its answer", () => {
    const { send } = withText("x ".repeat(1000));
    const long = "y".repeat(MIB);
    expect(send("FT.SEARCH", "idx", "x", "HIGHLIGHT", "TAGS", long, "")).toMatch(TOO_LONG);
    send("HSET", "k", "long", long);
    const names = times(600, (n) => `@a${n}`);
    const loads = names.flatMap((name) => ["long", "AS", name.slice(1)]);
    expect(send("FT.AGGREGATE", "idx", "*", "LOAD", 1800, ...loads, "GROUPBY", 600, ...names)).toMatch(TOO_LONG);
  });

  test("by looking for a long pattern in a long text", () => {
    const { send } = withText("a".repeat(200_000));
    const part = "a".repeat(10_000);
    for (const words of [
      ["FT.SEARCH", "idx", `@tag:{w'*${part}b*'}`],
      ["FT.SEARCH", "idx", `*${part}b${part}*`],
      ["FT.AGGREGATE", "idx", "*", "LOAD", 1, "text", "FILTER", `contains(@text, "${part}b${part}")`],
    ])
      expect(send(...words, "DIALECT", 2)).toBe("-A pattern is too long for a text of this length");
  });

  test("by nesting optional clauses under SLOP", () => {
    const query = `${"~(~absent ".repeat(40)}x${")".repeat(40)}`;
    expect(found(withText("x").send, query, "SLOP", 0, "DIALECT", 2)).toEqual(["k"]);
  });
});

test("a key with more than 32 MiB of text is left out, and FT.INFO says why", () => {
  const { send } = indexOf(1);
  send("HSET", "large", "text", " ".repeat(32 * MIB));
  expect(found(send, "*")).toEqual(["k0"]);
  expect(send("FT.INFO idx")).toContain(`A key may have ${32 * MIB} bytes of text and tags`);
});

test("an index's FILTER may have 16 KiB, and counts as memory", () => {
  const { send } = sessionAfter([]);
  const create = (bytes) => send("FT.CREATE", "idx", "FILTER", "1".padEnd(bytes), "SCHEMA", "n", "TAG");
  expect([create(16_385), create(16_384)]).toEqual(["-FILTER may have 16384 bytes", "+OK"]);
  expect(infoField(send, "search_used_memory_indexes")).toBeGreaterThan(MIB);
});

test("all the indexes together may have 4,096 prefixes", () => {
  const { send } = sessionAfter([]);
  const create = (n) => send("FT.CREATE", `i${n}`, "PREFIX", 1024, ...times(1024, String), "SCHEMA", "n", "TAG");
  expect(times(5, create).slice(3)).toEqual(["+OK", "-All indexes may have 4096 prefixes"]);
});
