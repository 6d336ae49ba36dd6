import { mostly, pick } from "../arbitraries.js";

export const JSON_DATA = [
  ["JSON.SET", "j1", "$", '{"a":1,"b":[1,2.5,[3],{"a":"x"}],"c":{"a":true,"b":[]},"7":"s"}'],
  ["JSON.SET", "j2", "$", '[{"a":[0,1],"c":false},"t",9223372036854775807,[[]]]'],
];

/** An object that has an index, and an array of many objects. */
export const JSON_FILLERS = [
  (size) => [
    [
      "JSON.SET",
      "j1",
      "$.c",
      JSON.stringify(Object.fromEntries(Array.from({ length: size >> 2 }, (_, n) => [`m${n}`, n]))),
    ],
  ],
  (size) => [["JSON.SET", "j2", "$", JSON.stringify(Array.from({ length: size >> 3 }, (_, n) => ({ a: n, b: [n] })))]],
];

const path = mostly(
  12,
  pick(
    ...[
      "$",
      "$.a",
      "$.b",
      "$.c",
      "$.d",
      "$.c.a",
      "$.c.m3",
      "$.b[0]",
      "$[-1]",
      "$[0].a",
      "$.*",
      "$.c.*",
      "$..a",
      "$..b",
      "$..*",
    ],
    ...[
      "$[0,0,2]",
      "$.b[1:]",
      "$..[0]",
      "$..[?(@>4)]",
      "$[?(@.a)]",
      "$..[?(@.*==1)]",
      "$[?(@..*!=true)].a",
      '$["\\u0064"]',
      ".",
      "a",
      ".b",
      "..a",
      "[1]",
      '$["7"]',
      "$.__proto__",
    ],
  ),
  pick("$[", "$..", "a b"),
);

const json = mostly(
  12,
  pick(
    "1",
    "2.0",
    "1e300",
    "true",
    "null",
    '"\xc3\xa9\\n"',
    "[]",
    "{}",
    "[1,[2]]",
    '{"a":null,"m3":null,"d":{"a":[1]}}',
    '{"c":{"a":2}}',
  ),
  pick("{", '"\xff"', "[".repeat(126) + "]".repeat(126)),
);

export const JSON_WORDS = {
  path,
  json,
  "json-string": mostly(6, pick('"x"', '""', '"\\""'), json),
  number: mostly(6, pick(1, -2, 0.5, 0, "1e308", "9223372036854775807"), json),
  indent: pick("", " "),
  newline: pick("", "\n"),
  space: pick("", " "),
};
