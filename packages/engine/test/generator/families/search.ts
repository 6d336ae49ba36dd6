import { mostly, pick } from "../arbitraries.js";

/**
 * The commands' own syntaxes leave most options open, so hardly any call made from them would be accepted. These fit the
 * generator's keys. They ask for no ranks, since two engines with the same data may order equal ones differently.
 */
export const SEARCH_SYNTAXES = {
  "ft.create": "index <[PREFIX 1 prefix] SCHEMA <field field-type>... | ON JSON SCHEMA $.a AS field field-type>",
  "ft.alter": "index SCHEMA ADD field field-type",
  "ft.search": "index query LIMIT 0 0",
  "ft.aggregate": "index query <LOAD * SORTBY 1 @__key | GROUPBY 0 REDUCE COUNT 0>",
};

const index = mostly(3, pick("i1"), pick("i2", "alias"));

export const SEARCH_FILLERS = [
  (size) => [
    ["FT.CREATE", "i1", "PREFIX", "1", "h", "SCHEMA", "a", "NUMERIC", "b", "TEXT", "c", "TAG"],
    ["FT.ALIASUPDATE", "alias", "i1"],
    ...Array.from({ length: size >> 5 }, (_, n) => ["HSET", `hm${n}`, "a", String(n), "b", "text", "c", `m${n % 3}`]),
  ],
];

export const SEARCH_WORDS = {
  "search index": index,
  "search field": pick("a", "b", "c", "d", "e"),
  alias: pick("alias", "other"),
  prefix: pick("h", "h1", "j"),
  "field-type": pick("TEXT", "TAG", "NUMERIC"),
  query: pick("*", "text", "-text", "te*", "@a:[0 2]", "@c:{m1 | a}", "@b:text | @a:[(1 +inf]"),
};
