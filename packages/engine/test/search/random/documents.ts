// The two indexes of the random test, the writes to their keys, and the scan that reads those keys back.
import { blobOf, times } from "../support.js";

/** Each word, with its English stem. */
export const STEMS = new Map(
  ["run runs running", "jump jumps jumped", "cat cats", "cart carts", "art", "tar", "star stars", "dog", "x7"].flatMap(
    (family) => family.split(" ").map((word, _, [stem]) => [word, stem]),
  ),
);
export const WORDS = [...STEMS.keys()];
export const STOP_WORD = "the";
export const UNSTEMMED_FIELD = "t1";
export const TAGS = ["red", "rose", "dark red", "blue", "green"];

/** An index tells up to 12 text fields apart in a cheap way, so the first has more. */
export const INDEXES = [
  { name: "h", isOnJson: false, textFields: times(14, (n) => `t${n}`) },
  { name: "j", isOnJson: true, textFields: times(3, (n) => `t${n}`) },
];

/** These crowd the fields that the index cannot tell apart cheaply: 0 and 12, and 1 and 13. */
export const textFieldOf = (chance, { isOnJson }) => `t${chance.pick(isOnJson ? [0, 1, 2] : [0, 1, 2, 12, 13])}`;

function fieldOf({ isOnJson }, name, type) {
  const path = name === "v" ? "$.v[*]" : `$.${name}`;
  return [...(isOnJson ? [path, "AS"] : []), name, ...type.split(" ")];
}

export const creationOf = (index, name = index.name) => [
  ...["FT.CREATE", name, "ON", index.isOnJson ? "JSON" : "HASH", "PREFIX", "1", `${index.name}:`, "SCHEMA"],
  ...index.textFields.flatMap((field) => fieldOf(index, field, field === UNSTEMMED_FIELD ? "TEXT NOSTEM" : "TEXT")),
  ...fieldOf(index, "tag", "TAG INDEXMISSING"),
  ...fieldOf(index, "kind", "TAG SORTABLE"),
  ...fieldOf(index, "n", "NUMERIC INDEXMISSING"),
  ...fieldOf(index, "g", "GEO"),
  ...fieldOf(index, "v", "VECTOR FLAT 6 TYPE FLOAT32 DIM 2 DISTANCE_METRIC L2"),
];

/** Documents have the field `late` from the start, but an index only once it has been altered. */
export const alterationOf = (index) => ["FT.ALTER", index.name, "SCHEMA", "ADD", ...fieldOf(index, "late", "TAG")];

export const numberOf = (chance) => (chance.below(60) - 20) / 2;
export const placeOf = (chance) => [13 + chance.below(5) / 10, 38 + chance.below(5) / 10];
export const vectorOf = (chance) => times(2, () => chance.below(9) - 4);

function itemOf(chance, field) {
  const recased = (text) => (chance.oneIn(8) ? text.toUpperCase() : text);
  if (field === "n") return chance.oneIn(30) ? "many" : numberOf(chance);
  if (field === "g") return placeOf(chance).join();
  if (field === "v") return vectorOf(chance);
  if (field === "kind") return chance.pick(TAGS);
  if (field === "tag" || field === "late") return recased(chance.pick(TAGS));
  return chance.some(5, () => recased(chance.pick([...WORDS, STOP_WORD]))).join(chance.pick([" ", ", ", "-"]));
}

function fieldValueOf(chance, { isOnJson }, field) {
  const item = () => itemOf(chance, field);
  if (isOnJson) return field === "v" || (field !== "kind" && chance.oneIn(2)) ? chance.some(3, item) : item();
  if (field === "tag") return chance.some(3, item).join(chance.pick([",", " , "]));
  return field === "v" ? blobOf(...item()) : String(item());
}

const OTHER_FIELDS = ["tag", "kind", "late", "n", "g", "v"];

/** A write of a whole document. */
export function documentWrite(chance, index, key) {
  const fields = [...chance.some(3, () => textFieldOf(chance, index)), ...OTHER_FIELDS.filter(() => !chance.oneIn(5))];
  const entries = fields.map((field) => [field, fieldValueOf(chance, index, field)]);
  if (index.isOnJson) return ["JSON.SET", key, "$", JSON.stringify(Object.fromEntries(entries))];
  return ["HSET", key, ...entries.flat()];
}

/** Any write to the keys, which are numbered below `keyCount`. It may fail, as when its key has another type. */
export function anyWrite(chance, keyCount) {
  const index = chance.pick(INDEXES);
  const keyOf = () => `${chance.oneIn(8) ? chance.pick(["h", "j", "x"]) : index.name}:${chance.below(keyCount)}`;
  const [key, ms] = [keyOf(), chance.pick(["5", "20", "200"])];
  const field = chance.oneIn(3) ? textFieldOf(chance, index) : chance.pick(OTHER_FIELDS);
  const [value, path] = [fieldValueOf(chance, index, field), `$.${field}`];
  const ofHashes = [
    ["HSET", key, field, value],
    ["HDEL", key, field],
    ["HINCRBY", key, "n", "3"],
    ["HPEXPIRE", key, ms, "FIELDS", "2", field, "n"],
    ["HSETEX", key, "PX", ms, "FIELDS", "1", field, value],
    ["HPERSIST", key, "FIELDS", "1", field],
  ];
  const ofJson = [
    ["JSON.SET", key, path, JSON.stringify(value)],
    ["JSON.MERGE", key, "$", JSON.stringify({ [field]: value })],
    ["JSON.DEL", key, path],
    ["JSON.NUMINCRBY", key, "$.n", "3"],
    ["JSON.ARRAPPEND", key, path, JSON.stringify(itemOf(chance, field))],
    ["JSON.ARRPOP", key, path],
  ];
  const ofKeys = [
    ["DEL", key],
    ["SET", key, "text"],
    ["RENAME", key, keyOf()],
    ["COPY", key, keyOf(), "REPLACE"],
    ["MOVE", key, "1"],
    ["PEXPIRE", key, ms],
    ["PEXPIRE", key, ms],
    ["PERSIST", key],
  ];
  if (chance.oneIn(3)) return documentWrite(chance, index, key);
  return chance.pick(chance.oneIn(2) ? ofKeys : index.isOnJson ? ofJson : ofHashes);
}

function readHash(words) {
  const document = {};
  for (let at = 0; at < words.length; at += 2) {
    const [field, text] = [words[at], words[at + 1]];
    if (field === "n") document.n = [text === "many" ? text : Number(text)];
    else if (field === "v") document.v = [[0, 4].map((offset) => Buffer.from(text, "latin1").readFloatLE(offset))];
    else document[field] = field === "tag" ? text.split(/ *, */) : [text];
  }
  return document;
}

const readJson = (text) =>
  Object.fromEntries(Object.entries(JSON.parse(text)).map(([field, value]) => [field, [value].flat()]));

/** Reads what the index should hold, with ordinary commands. Each field of a document is a list of its values. */
export function scan(call, { name, isOnJson }) {
  const keys = call("KEYS", `${name}:*`).filter((key) => call("TYPE", key) === (isOnJson ? "ReJSON-RL" : "hash"));
  const read = (key) => (isOnJson ? readJson(call("JSON.GET", key)) : readHash(call("HGETALL", key)));
  // A hash whose fields have all expired is listed until it is deleted. A value that does not fit keeps a document out.
  return keys
    .map((key) => ({ key, ...read(key) }))
    .filter((document) => (isOnJson || Object.keys(document).length > 1) && !document.n?.includes("many"));
}
