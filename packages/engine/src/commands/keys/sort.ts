import { err, SYNTAX, WRONG_TYPE } from "../../base/protocol/errors.js";
import type { Reply } from "../../base/protocol/reply.js";
import { ABSENT } from "../../base/structures/dict.js";
import { keyword, STRING_BYTES_MAX } from "../../base/text/bytes.js";
import { parseDouble } from "../../base/text/doubles.js";
import type { Database } from "../../data/keyspace/database.js";
import type { Value } from "../../data/keyspace/value.js";
import { readHash } from "../../data/types/hash/editor.js";
import { Hash } from "../../data/types/hash/hash.js";
import { List } from "../../data/types/list.js";
import { MemberSet, membersOf } from "../../data/types/set.js";
import { SortedSet } from "../../data/types/sorted-set.js";
import { isString, textOf } from "../../data/types/string.js";
import { slotOfKey } from "../../lane/cluster/slots.js";
import type { Client } from "../../lane/dispatch/client.js";
import { reserveItems, reserveWork } from "../../lane/memory/costs.js";
import type { Command } from "../../lane/table/command.js";
import { type FoundKey, foundKeys, keyAt } from "../../lane/table/key-specs.js";
import { integerArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { journalInBatches, storeResult } from "../storing.js";

const CATEGORIES = ["set", "sortedset", "list", "dangerous"] as const;
const OPERAND_COUNTS = new Map(Object.entries({ limit: 2, get: 1, by: 1, store: 1 }));
/** Each GET multiplies the result, so a short request could otherwise ask for more than an array can hold. */
const FETCHED_VALUES_MAX = 2 ** 25;
const DENIED_IN_CLUSTER =
  "option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.";

/** What a BY or GET pattern gives for an element. */
type Lookup = (element: string) => string | null;

interface Plan {
  by: Lookup;
  isSorted: boolean;
  isAlpha: boolean;
  isDescending: boolean;
  offset: number;
  count: number;
  readonly gets: Lookup[];
  destination?: string;
}

const itself: Lookup = (element) => element;

/** The first `*` stands for the element, and a `->` after it names a field of a hash. */
function lookupFor(db: Database, pattern: string): Lookup {
  const star = pattern.indexOf("*");
  if (star === -1) return pattern === "#" ? itself : () => null;
  const arrow = pattern.indexOf("->", star);
  const field = arrow === -1 ? "" : pattern.slice(arrow + 2);
  const prefix = pattern.slice(0, star);
  const suffix = pattern.slice(star + 1, field === "" ? pattern.length : arrow);
  return (element) => {
    if (prefix.length + element.length + suffix.length > STRING_BYTES_MAX) return null;
    const key = prefix + element + suffix;
    const value = db.get(key);
    if (field !== "") return value instanceof Hash ? (readHash(db, key, value)?.get(field) ?? null) : null;
    return value !== undefined && isString(value) ? textOf(db, value) : null;
  };
}

/** A pattern's keys share one slot if it has no wildcard, or has a whole hash tag before the first one. */
function staysInSlot(pattern: string, key: string): boolean {
  const [fixedPart] = pattern.split(/[*?[\\]/, 1);
  const hasOneSlot = fixedPart === pattern || /^[^{]*\{[^}]+\}/.test(fixedPart);
  return pattern === "#" || (hasOneSlot && slotOfKey(fixedPart) === slotOfKey(key));
}

function parsePlan(client: Client, name: "sort" | "sort_ro", args: string[]): Plan {
  const { user, lane, db, role } = client;
  const mayReadAnyKey = role === "replay" || user.mayReadAnyKey(lane.commands.named(name) as Command, args);
  const permittedLookup = (option: string, pattern: string) => {
    if (lane.isCluster && !staysInSlot(pattern, args[0])) throw err(`${option} ${DENIED_IN_CLUSTER}`);
    if (!mayReadAnyKey) throw err(`${option} option of SORT denied due to insufficient ACL permissions.`);
    return lookupFor(db, pattern);
  };
  const plan: Plan = {
    by: itself,
    isSorted: true,
    isAlpha: false,
    isDescending: false,
    offset: 0,
    count: -1,
    gets: [],
  };
  for (const options = new Options(args, 1); options.remaining > 0; ) {
    const word = options.keyword();
    if (options.remaining < (OPERAND_COUNTS.get(word) ?? 0)) throw SYNTAX;
    switch (word) {
      case "asc":
      case "desc":
        plan.isDescending = word === "desc";
        break;
      case "alpha":
        plan.isAlpha = true;
        break;
      case "limit":
        plan.offset = Math.max(integerArg(options.next()), 0);
        plan.count = integerArg(options.next());
        break;
      case "get":
        plan.gets.push(permittedLookup("GET", options.next()));
        break;
      case "by": {
        const pattern = options.next();
        if (pattern.includes("*")) plan.by = permittedLookup("BY", pattern);
        else plan.isSorted = false;
        break;
      }
      default:
        if (word !== "store" || name === "sort_ro") throw SYNTAX;
        plan.destination = options.next();
    }
  }
  return plan;
}

type Source = List | MemberSet | SortedSet;

function sourceOf(value: Value = new List()): Source {
  if (value instanceof List || value instanceof MemberSet || value instanceof SortedSet) return value;
  throw WRONG_TYPE;
}

/** The elements from `start` up to `end`, in the collection's own order. */
function elementsOf(source: Source, start = 0, end = source.size): string[] {
  if (source instanceof SortedSet) return source.slice(start, end).map(({ member }) => member);
  if (source instanceof MemberSet) return membersOf(source).slice(start, end);
  return Array.from({ length: end - start }, (_, index) => source.at(start + index));
}

/** Reads a weight as C's `strtod` does: blanks may lead, a zero byte ends it, and an empty one is zero. */
function numericWeight(stored: string | null): number {
  const text = stored?.split("\0", 1)[0];
  const weight = text ? parseDouble(text.replace(/^[ \t-\r]+/, "")) : 0;
  if (weight === undefined) throw err("One or more scores can't be converted into double");
  return weight;
}

function compare<T extends string | number>(a: T | null, b: T | null): number {
  if (a === b) return 0;
  return a === null || (b !== null && a < b) ? -1 : 1;
}

/** ALPHA compares bytes, as Redis does in the C locale. Equal numbers are ordered by their elements. */
function sorted(elements: string[], { by, isAlpha, isDescending }: Plan): string[] {
  const weights = elements.map((element) => (isAlpha ? by(element) : numericWeight(by(element))));
  const direction = isDescending ? -1 : 1;
  return elements
    .map((_, index) => index)
    .sort((a, b) => direction * (compare(weights[a], weights[b]) || (isAlpha ? 0 : compare(elements[a], elements[b]))))
    .map((index) => elements[index]);
}

function select({ role, db }: Client, source: Source, plan: Plan): string[] {
  const { size } = source;
  const start = Math.min(plan.offset, size);
  const end = plan.count < 0 ? size : Math.min(start + plan.count, size);
  reserveWork(db, plan.isSorted || source instanceof MemberSet ? size : end - start);
  if (plan.isSorted) return sorted(elementsOf(source), plan).slice(start, end);
  if (!(source instanceof MemberSet)) {
    return plan.isDescending ? elementsOf(source, size - end, size - start).reverse() : elementsOf(source, start, end);
  }
  if (plan.destination === undefined && role !== "script") return elementsOf(source, start, end);
  // A set has no order of its own, so Redis gives it one wherever the result could be stored.
  return sorted(elementsOf(source), { ...plan, by: itself, isAlpha: true }).slice(start, end);
}

/** Journals the result, since the order of equal weights can depend on a set's inner order. */
function store(client: Client, key: string, elements: string[]): number {
  const list = new List();
  for (const element of elements) list.push("right", element);
  if (client.db.locate(key) !== ABSENT) client.journalAs("DEL", [key]);
  storeResult(client.db, key, list, "sortstore");
  journalInBatches(client, "RPUSH", key, elements);
  return list.size;
}

function sort(client: Client, name: "sort" | "sort_ro", args: string[]): Reply {
  const plan = parsePlan(client, name, args);
  const { gets, destination } = plan;
  const elements = select(client, sourceOf(client.db.get(args[0])), plan);
  if (elements.length * gets.length > FETCHED_VALUES_MAX)
    throw err(`SORT may GET at most ${FETCHED_VALUES_MAX} values`);
  reserveItems(client.db, elements.length * gets.length);
  const values = gets.length === 0 ? elements : elements.flatMap((element) => gets.map((get) => get(element)));
  if (destination === undefined) return values;
  const stored = values.map((value) => value ?? "");
  return store(client, destination, stored);
}

/** The last STORE counts. */
function findDestination(args: readonly string[]): FoundKey[] {
  let found: FoundKey[] = [];
  for (let at = 1; at + 1 < args.length; at += 1 + (OPERAND_COUNTS.get(keyword(args[at])) ?? 0)) {
    if (keyword(args[at]) === "store") found = [{ position: at + 2, use: "OW update" }];
  }
  return found;
}

/** The keys that BY and GET read cannot be told from the request. */
const READ_KEYS = [keyAt(1, "RO access"), foundKeys("RO access", () => [])];

export const sortCommands = defineCommands("generic", [
  {
    name: "sort",
    summary: "Sorts the elements of a list, set or sorted set, and returns or stores them.",
    syntax: "key [BY pattern] [LIMIT offset count] [GET pattern]... [ASC | DESC] [ALPHA] [STORE destination]",
    arity: -2,
    flags: ["write", "denyoom"],
    keys: [...READ_KEYS, foundKeys("OW update", findDestination)],
    categories: CATEGORIES,
    run: (client, args) => sort(client, "sort", args),
  },
  {
    name: "sort_ro",
    summary: "Sorts the elements of a list, set or sorted set.",
    syntax: "key [BY pattern] [LIMIT offset count] [GET pattern]... [ASC | DESC] [ALPHA]",
    arity: -2,
    flags: ["readonly"],
    keys: READ_KEYS,
    categories: CATEGORIES,
    run: (client, args) => sort(client, "sort_ro", args),
  },
]);
