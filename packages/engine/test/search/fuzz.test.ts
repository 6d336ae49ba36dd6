import { describe, expect, test } from "vitest";
import { FUNCTIONS } from "../../src/modules/search/expressions/functions.js";
import { SEED, TIMEOUT_MS } from "../generator/sequences.js";
import { newSession } from "../support/harness.js";
import { Chance, forSeeds } from "./random/chance.js";
import { creationOf, documentWrite, INDEXES } from "./random/documents.js";
import { anyQuery } from "./random/queries.js";
import { blobOf, times } from "./support.js";

const wordsOf = (text) => text.trim().split(/\s+/);

const ODD_WORDS = [
  ...["", " ", "\x00", "\r\n", "\xff", "\xc3", "\xc3\xa9", "\xf0\x9f\x98\x80", "x".repeat(300)],
  ...wordsOf("0 1 2 3 -1 -0 .5 1e308 1e999 inf -inf nan 4294967296 9007199254740993 __proto__ constructor __key"),
];

const QUERY_MARKS = wordsOf(
  `( ) [ ] { } | - ~ * % " ' \\ @ : ; , $ => w' == != <= > + . the @t0: @tag: @n: @g: @v: $centre`,
);
const QUERIES = [
  "(run cat)=>{$slop: 1; $inorder: true; $weight: 0.5;} dog=>{$phonetic: false}",
  "@v:[VECTOR_RANGE 9 $centre]=>{$yield_distance_as: d; $epsilon: 0.1}",
  "*=>[KNN $k @v $centre EF_RUNTIME 4]=>{$yield_distance_as: d}",
  `@tag:{"red" | $word | w'r?d' | *ed | dark\\ red} @tag:({red}|{blue})`,
  "@n:[$k] | @n!=-$k | @g:[13 38 $k km] | %$word% | $word* | w'$word'",
  `'run cat' | "" | %%%running%%% | @t0|@t1:(-3.5 ~"jump"*)`,
];
const PARAMETERS = ["PARAMS", 6, "centre", blobOf(1, 2), "k", 3, "word", "red"];

const LOAD_ALL = wordsOf("LOAD 6 @n @t0 @tag @g @v @__key");
const OPERATORS = wordsOf("+ - * / % ^ == != < <= > >= && ||");
const EXPRESSION_MARKS = [...OPERATORS, ...wordsOf(`( ) , ! @ $ " ' \\ . e`)];
const OPERANDS = wordsOf(`
  @n @t0 @tag @g @v @kind @__key @none $k $word null 0 1 -1 2.5 1e18 1e308 inf -inf 0/0 "" "a,b" "13,38" "2024-02-30"
  "%s" "%s%s%" "%F%T%c%z%j%U" "%Y-%m-%d" "%-%_" split(@tag) exists(@n) matched_terms()`);

function expressionOf(chance, depth) {
  if (depth === 0) return chance.pick(OPERANDS);
  const inner = () => expressionOf(chance, chance.below(depth));
  const [name, { arity }] = chance.pick([...FUNCTIONS, ["case", { arity: [3] }], ["matched_terms", { arity: [0] }]]);
  const call = () => `${name}(${times(arity[0] + (chance.oneIn(3) ? chance.below(3) : 0), inner).join(", ")})`;
  return chance.either(
    call,
    call,
    () => `${inner()} ${chance.pick(OPERATORS)} ${inner()}`,
    () => `!(${inner()})`,
  );
}

/** Splits a list of options, which have semicolons between them. */
const optionsOf = (text) => text.split(";").map(wordsOf);

const QUERY_OPTIONS = optionsOf(`
  VERBATIM; NOSTOPWORDS; INORDER; SLOP 1; TIMEOUT 0; LANGUAGE german; DIALECT 2; DIALECT 3; LIMIT 1 3; LIMIT 0 0;
  SCORER TFIDF; SCORER TFIDF.DOCNORM; SCORER BM25; SCORER BM25STD.NORM; SCORER DISMAX; SCORER DOCSCORE;
  SCORER HAMMING PAYLOAD ab; INKEYS 2 h:1 j:1; INFIELDS 2 t0 n; FORMAT STRING`);
const SEARCH_OPTIONS = optionsOf(`
  NOCONTENT; WITHSCORES; WITHPAYLOADS; WITHSORTKEYS; RETURN 4 t0 $..n AS all; RETURN 2 v g; SORTBY n DESC; SORTBY t0;
  SORTBY v; FILTER n (0 +inf; GEOFILTER g 13 38 20 km; HIGHLIGHT; HIGHLIGHT FIELDS 1 t0 TAGS < >; SUMMARIZE;
  SUMMARIZE FIELDS 1 t0 FRAGS 2 LEN 2 SEPARATOR /`);
const AGGREGATE_OPTIONS = optionsOf(`
  LOAD *; LOAD 4 @n $.tag AS tag; ADDSCORES; APPLY split(@tag) AS tag; APPLY @n/0 AS n; FILTER exists(@n);
  SORTBY 4 @n DESC @tag ASC MAX 3; WITHCURSOR COUNT 2 MAXIDLE 1; GROUPBY 2 @tag @n; GROUPBY 0 REDUCE COUNT 0 AS n;
  GROUPBY 1 @tag REDUCE QUANTILE 2 @n 0.5 AS n REDUCE STDDEV 1 @n REDUCE AVG 1 @t0 REDUCE MIN 1 @n;
  GROUPBY 1 @n REDUCE TOLIST 1 @tag AS tag REDUCE COUNT_DISTINCT 1 @t0 REDUCE RANDOM_SAMPLE 2 @g 2;
  GROUPBY 1 @kind REDUCE FIRST_VALUE 4 @tag BY @n DESC AS tag REDUCE SUM 1 @n AS n`);
const INDEX_OPTIONS = optionsOf(`
  ON HASH; PREFIX 2 h: j:; FILTER @n>1; FILTER startswith(@__key,"h"); LANGUAGE french; LANGUAGE_FIELD kind; SCORE 0.5;
  SCORE_FIELD n; PAYLOAD_FIELD kind; STOPWORDS 1 cat; STOPWORDS 0; NOOFFSETS; NOFREQS; NOFIELDS; NOHL; MAXTEXTFIELDS;
  SKIPINITIALSCAN`);
const FIELDS = optionsOf(`
  t0 TEXT WEIGHT 2 SORTABLE; t1 TEXT NOSTEM INDEXEMPTY PHONETIC dm:en; t2 TEXT NOINDEX; n NUMERIC SORTABLE UNF;
  tag TAG SEPARATOR , CASESENSITIVE WITHSUFFIXTRIE; kind TAG INDEXMISSING; g GEO SORTABLE; late GEO;
  v VECTOR HNSW 8 TYPE FLOAT32 DIM 2 DISTANCE_METRIC COSINE M 4; v VECTOR FLAT 6 TYPE FLOAT16 DIM 4 DISTANCE_METRIC IP;
  v VECTOR FLAT 6 TYPE INT8 DIM 8 DISTANCE_METRIC L2; v VECTOR FLAT 6 TYPE FLOAT64 DIM 1 DISTANCE_METRIC L2`);

/** Makes up to two edits to a list, each of which removes, adds or replaces an item. */
function damaged(chance, items, spares) {
  const result = [...items];
  for (let edits = chance.below(3); edits > 0; edits--) {
    const added = chance.oneIn(4) ? [] : [chance.pick(chance.oneIn(2) ? spares : ODD_WORDS)];
    result.splice(chance.below(result.length + 1), chance.below(2), ...added);
  }
  return result;
}

const damagedText = (chance, text, marks) => damaged(chance, text.match(/\w+|./gs), marks).join("");
const damagedOptions = (chance, options) =>
  damaged(chance, chance.some(4, () => chance.pick(options)).flat(), options.flat());

/** Calls `attempt` many times on an engine with a few documents. It returns a reply, of which some must be errors. */
const fuzz = (count, attempt) =>
  forSeeds((seed) => {
    const [chance, session] = [new Chance(seed), newSession()];
    function send(...words) {
      try {
        const reply = session.send(...words);
        if (reply === "" || reply.includes("\n") || session.logs.length > 0) throw new Error(session.logs[0] ?? reply);
        return reply;
      } catch (cause) {
        throw new Error(`${JSON.stringify(words)} did not get one reply`, { cause });
      }
    }
    for (const index of INDEXES) {
      send(...creationOf(index));
      for (let n = 0; n < 6; n++) send(...documentWrite(chance, index, `${index.name}:${n}`));
    }
    send("HELLO", 2 + (seed % 2));
    const replies = times(count, () => attempt({ ...session, send }, chance, chance.pick(INDEXES)));
    const refusedShare = replies.filter((reply) => reply.startsWith("-")).length / count;
    expect(refusedShare, "the share of errors").toSatisfy((share) => share > 0.05 && share < 0.95);
  });

describe(`every input gets a reply or an error (ONELANE_SEED=${SEED})`, { timeout: TIMEOUT_MS }, () => {
  test.each([1, 2, 3])("a query in dialect %i", (dialect) =>
    fuzz(300, ({ send }, chance, index) => {
      const query = chance.either(
        () => anyQuery(chance, index, false).words[2],
        () => chance.pick(QUERIES),
        () => chance.some(8, () => chance.pick([...QUERY_MARKS, "run"])).join(""),
      );
      const text = damagedText(chance, query, QUERY_MARKS);
      return send("FT.SEARCH", index.name, text, "HIGHLIGHT", "RETURN", 1, "t0", "DIALECT", dialect, ...PARAMETERS);
    }),
  );

  test("an expression", () =>
    fuzz(500, ({ send }, chance, { name }) => {
      const sound = expressionOf(chance, 3);
      const text = chance.oneIn(2) ? sound : damagedText(chance, sound, EXPRESSION_MARKS);
      const step = chance.oneIn(4) ? ["FILTER", text] : ["APPLY", text, "AS", "x", "GROUPBY", 1, "@x"];
      return send(
        "FT.AGGREGATE",
        name,
        "~run",
        ...LOAD_ALL,
        ...step,
        "SORTBY",
        1,
        step.length > 2 ? "@x" : "@n",
        ...PARAMETERS,
      );
    }));

  test.each([
    ["FT.SEARCH", SEARCH_OPTIONS],
    ["FT.AGGREGATE", AGGREGATE_OPTIONS],
  ])("the options of %s", (command, own) =>
    fuzz(300, ({ send, advanceMs }, chance, { name }) => {
      advanceMs(1);
      const query = chance.pick(["*", "run|cats|st*", "~run ~cart -dog"]);
      const loading = own === AGGREGATE_OPTIONS && !chance.oneIn(4) ? LOAD_ALL : [];
      return send(command, name, query, ...loading, ...damagedOptions(chance, [...QUERY_OPTIONS, ...own, ...own]));
    }),
  );

  test("a definition, which changes nothing if it is refused", () =>
    fuzz(150, ({ send, lane, takeJournal }, chance, { isOnJson }) => {
      const stateOf = () => [lane.modules.save(), send("FT.INFO f"), lane.memory.usedBytes];
      function define(...words) {
        takeJournal();
        const before = stateOf();
        const reply = send(...words);
        if (reply !== "+OK") expect([takeJournal(), stateOf()], words.join(" ")).toEqual(["", before]);
        return reply;
      }
      const fields = isOnJson ? FIELDS.map((field) => [`$.${field[0]}`, "AS", ...field]) : FIELDS;
      const options = [
        ...(chance.oneIn(2) ? damagedOptions(chance, INDEX_OPTIONS) : []),
        "ON",
        isOnJson ? "JSON" : "HASH",
      ];
      const reply = define("FT.CREATE", "f", ...options, "SCHEMA", ...damagedOptions(chance, fields));
      if (reply !== "+OK") return reply;
      define("FT.ALTER", "f", "SCHEMA", "ADD", ...damagedOptions(chance, fields));
      expect(send("FT.SEARCH", "f", "~run", "WITHSCORES", "WITHPAYLOADS")).not.toMatch(/^-/);
      return send("FT.DROPINDEX f");
    }));
});

test("no text of a query or an expression is run as JavaScript, or names a part of an object", () => {
  const { send } = newSession();
  send("FT.CREATE idx SCHEMA __proto__ TAG SORTABLE constructor TEXT");
  send("HSET k __proto__ a constructor toString");
  const apply = (expression) => send("FT.AGGREGATE", "idx", "@__proto__:{a} tostring", "APPLY", expression, "AS", "x");
  expect(apply(`'"+(1+1)+"\`+(1+1)+\`'`)).toBe('[:1, ["x", "\\"+(1+1)+\\"`+(1+1)+`"]]');
  expect(apply("constructor('return 1')")).toBe("-Unknown function name 'constructor'");
  expect(apply("$toString")).toBe("-No such parameter `toString`");
  expect(apply("@__proto__")).toBe('[:1, ["__proto__", "a", "x", "a"]]');
});
