// Random queries. Each comes as its text and as a plain test of one document, which shares no code with the index.
import { blobOf } from "../support.js";
import {
  numberOf,
  placeOf,
  STEMS,
  STOP_WORD,
  TAGS,
  textFieldOf,
  UNSTEMMED_FIELD,
  vectorOf,
  WORDS,
} from "./documents.js";

const EARTH_RADIUS_KM = 6372.8;

const wordsOf = (text) =>
  text
    .toLowerCase()
    .split(/\W+/)
    .filter((word) => word !== STOP_WORD);

/** Whether at most so many edits, of which a swap of neighbours is one, turn one word into the other. */
function isNear(a, b, edits) {
  if (edits < 0) return false;
  if (a === "" || b === "") return a.length + b.length <= edits;
  if (a[0] === b[0]) return isNear(a.slice(1), b.slice(1), edits);
  const cuts = [[1, 0], [0, 1], [1, 1], ...(a[0] === b[1] && a[1] === b[0] ? [[2, 2]] : [])];
  return cuts.some(([fromA, fromB]) => isNear(a.slice(fromA), b.slice(fromB), edits - 1));
}

function kilometresBetween(...places) {
  const [[lon1, lat1], [lon2, lat2]] = places.map((place) => place.map((degrees) => (degrees * Math.PI) / 180));
  const cosine = Math.sin(lat1) * Math.sin(lat2) + Math.cos(lat1) * Math.cos(lat2) * Math.cos(lon1 - lon2);
  return EARTH_RADIUS_KM * Math.acos(Math.min(cosine, 1));
}

/** The squared distance to the nearest of a document's vectors, or Infinity if it has none. */
const distanceTo = ([x, y], { v = [] }) => Math.min(...v.map(([a, b]) => (a - x) ** 2 + (b - y) ** 2));

/** Whether the index holds this word's stem apart from the word itself. */
const isStemmedTo = (stem, word, field) => field !== UNSTEMMED_FIELD && word !== stem && STEMS.get(word) === stem;

/** Makes the clauses of one query. A clause is `{ text, matches }`. */
class Clauses {
  constructor(chance, index, isAltered) {
    this.chance = chance;
    this.index = index;
    this.tagFields = isAltered ? ["tag", "late"] : ["tag"];
    this.dialect = 1 + chance.below(3);
    this.centre = vectorOf(chance);
  }

  /** `scope` lists the text fields that the clause is confined to, if it is. */
  any(depth, scope) {
    const { chance } = this;
    if (depth === 0 || chance.oneIn(4)) return scope || chance.oneIn(2) ? this.textual(scope) : this.condition();
    const [a, b] = [this.any(depth - 1, scope), this.any(depth - 1, scope)];
    return chance.either(
      () => ({ text: `(${a.text}) (${b.text})`, matches: (doc) => a.matches(doc) && b.matches(doc) }),
      () => ({ text: `(${a.text}) | (${b.text})`, matches: (doc) => a.matches(doc) || b.matches(doc) }),
      () => ({ text: `(${a.text}) -(${b.text})`, matches: (doc) => a.matches(doc) && !b.matches(doc) }),
      () => ({ text: `-(${a.text})`, matches: (doc) => !a.matches(doc) }),
      () => ({ text: `(${a.text}) ~(${b.text})`, matches: a.matches }),
      () => (scope ? a : this.scoped(depth - 1)),
    );
  }

  scoped(depth) {
    const fields = [...new Set(this.chance.some(2, () => textFieldOf(this.chance, this.index)))];
    const { text, matches } = this.any(depth, fields);
    return { text: `@${fields.join("|")}:(${text})`, matches };
  }

  textual(fields = this.index.textFields) {
    const { chance } = this;
    const anyValue = (text, test) => ({
      text,
      matches: (doc) => fields.some((field) => doc[field]?.some((value) => test(wordsOf(value), field))),
    });
    const anyWord = (text, test) => anyValue(text, (words, field) => words.some((own) => test(own, field)));
    // As in Redis, a pattern also meets each word's stem, which is spelt with a plus in front.
    const pattern = (text, test) =>
      anyWord(
        text,
        (own, field) => test(own) || (isStemmedTo(STEMS.get(own), own, field) && test(`+${STEMS.get(own)}`)),
      );
    const [word, next, edits] = [chance.pick(WORDS), chance.pick(WORDS), 1 + chance.below(2)];
    const [start, end, marks] = [word.slice(0, 2), word.slice(-2), "%".repeat(edits)];
    const stem = fields.some((field) => field !== UNSTEMMED_FIELD) ? STEMS.get(word) : word;
    const stemmed = anyWord(word, (own, field) => own === word || own === stem || isStemmedTo(stem, own, field));
    const glob = `?${word[1]}*${chance.pick(["", "s", "t?"])}`;
    const globTest = new RegExp(`^${glob.replaceAll("?", ".").replace("*", ".*")}$`);
    return chance.pick([
      stemmed,
      stemmed,
      anyWord(`"${word}"`, (own) => own === word),
      anyValue(`"${word} ${next}"`, (words) => words.some((own, at) => own === word && words[at + 1] === next)),
      pattern(`${start}*`, (own) => own.startsWith(start)),
      pattern(`*${end}`, (own) => own.endsWith(end)),
      pattern(`*${end}*`, (own) => own.includes(end)),
      pattern(marks + word + marks, (own) => isNear(own, word, edits)),
      this.dialect === 1 ? stemmed : pattern(`w'${glob}'`, (own) => globTest.test(own)),
    ]);
  }

  condition() {
    const { chance, centre } = this;
    const anyItem = (field, text, test) => ({
      text: `@${field}${text}`,
      matches: (doc) => doc[field]?.some(test) ?? false,
    });
    const [tagField, tags] = [chance.pick(this.tagFields), chance.some(2, () => chance.pick(TAGS))];
    const [min, max] = [numberOf(chance), numberOf(chance)].sort((a, b) => a - b);
    const [place, km] = [placeOf(chance), chance.pick([1, 10, 16, 25])];
    const [lacked, radius] = [chance.pick(["tag", "n"]), chance.below(20)];
    const inAnyDialect = [
      anyItem(tagField, `:{${tags.join(" | ")}}`, (tag) => tags.includes(tag.toLowerCase())),
      anyItem(tagField, `:{${tags[0].slice(0, 2)}*}`, (tag) => tag.toLowerCase().startsWith(tags[0].slice(0, 2))),
      anyItem("n", `:[${min} ${max}]`, (n) => n >= min && n <= max),
      anyItem("n", `:[(${min} (${max}]`, (n) => n > min && n < max),
      anyItem("n", `:[-inf ${max}]`, (n) => n <= max),
      anyItem("n", ":[-inf +inf]", () => true),
      anyItem("g", `:[${place.join(" ")} ${km} km]`, (own) => kilometresBetween(place, own.split(",")) <= km),
      this.scoped(0),
    ];
    const inLaterDialects = [
      anyItem("n", `>${min}`, (n) => n > min),
      { text: `ismissing(@${lacked})`, matches: (doc) => doc[lacked] === undefined },
      { text: `@v:[VECTOR_RANGE ${radius} $centre]`, matches: (doc) => distanceTo(centre, doc) <= radius },
    ];
    return chance.pick(this.dialect === 1 ? inAnyDialect : [...inAnyDialect, ...inLaterDialects]);
  }
}

/** A document without a value comes last in either direction. */
const byValue = (direction) => (a, b) =>
  a === undefined || b === undefined ? (a === undefined) - (b === undefined) : direction * ((a > b) - (a < b));

/** Documents with equal values may come in any order, so a page is judged by the value at each of its places. */
function page(documents, sortValueOf, [total, ...keys], { direction = 1, offset = 0, count, totalMax = Infinity }) {
  const values = new Map(documents.map((doc) => [doc.key, sortValueOf(doc)]));
  const wanted = [...values.values()].sort(byValue(direction)).slice(offset, offset + count);
  return [
    [total, [...new Set(keys)].map((key) => (values.has(key) ? values.get(key) : `${key} does not match`))],
    [Math.min(values.size, totalMax), wanted],
  ];
}

/** Returns a request, and a function that takes its reply and the scan, and gives what is and what should be. */
export function anyQuery(chance, index, isAltered) {
  const clauses = new Clauses(chance, index, isAltered);
  const { dialect, centre } = clauses;
  const { text, matches } = chance.oneIn(8) ? { text: "*", matches: () => true } : clauses.any(chance.below(4));
  const ask = (command, query, options, compare) => ({
    words: [
      command,
      index.name,
      query,
      ...options.split(" "),
      "DIALECT",
      dialect,
      "PARAMS",
      2,
      "centre",
      blobOf(...centre),
    ],
    compare: (reply, documents) => compare(reply, documents.filter(matches)),
  });
  const [offset, count, direction] = [chance.below(4), 1 + chance.below(8), chance.pick([1, -1])];
  const sortField = chance.pick(["n", "kind"]);

  const whole = ask("FT.SEARCH", text, "NOCONTENT LIMIT 0 10000", ([total, ...keys], documents) => [
    [total, keys.sort()],
    [documents.length, documents.map(({ key }) => key).sort()],
  ]);
  const sorting = `NOCONTENT SORTBY ${sortField} ${direction > 0 ? "ASC" : "DESC"} LIMIT ${offset} ${count}`;
  const sorted = ask("FT.SEARCH", text, sorting, (reply, documents) =>
    page(documents, (doc) => doc[sortField]?.[0], reply, { direction, offset, count }),
  );
  const knn = `(${text})=>[KNN ${count} @v $centre AS d]`;
  const nearest = ask("FT.SEARCH", knn, "NOCONTENT SORTBY d", (reply, documents) =>
    page(
      documents.filter(({ v }) => v?.length > 0),
      (doc) => distanceTo(centre, doc),
      reply,
      { count, totalMax: count },
    ),
  );
  const grouped = ask("FT.AGGREGATE", text, "GROUPBY 1 @kind REDUCE COUNT 0 AS size", ([, ...rows], documents) => {
    // Dialect 3 shows a JSON field as an array.
    const shown = (values) => (index.isOnJson && dialect === 3 ? JSON.stringify(values) : values[0]);
    const kinds = documents.map(({ kind }) => (kind === undefined ? null : shown(kind)));
    const sizeOf = (kind) => String(kinds.filter((other) => other === kind).length);
    return [rows.sort(), [...new Set(kinds)].map((kind) => ["kind", kind, "size", sizeOf(kind)]).sort()];
  });
  return chance.pick([whole, whole, whole, sorted, grouped, dialect === 1 ? whole : nearest]);
}
