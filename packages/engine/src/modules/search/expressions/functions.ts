// The functions that an expression can call.
import { clip } from "../../../base/protocol/errors.js";
import type { Point } from "../../../data/geo/grid.js";
import { metresBetween } from "../../../data/geo/sphere.js";
import type { Budget } from "../budget.js";
import { failure } from "../errors.js";
import { toLowerCase, toUpperCase } from "../text/letter-case.js";
import { parsePoint } from "../text/points.js";
import { trimmed } from "../text/words.js";
import { type Cell, toNumber, toText } from "./cells.js";
import { formatTime, parseTime, TIME_PARTS } from "./times.js";

interface Definition {
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number];
  call(args: Cell[], budget: Budget): Cell;
}

const SPLIT_PARTS_MAX = 1024;

const define = (min: number, max: number, call: Definition["call"]): Definition => ({ arity: [min, max], call });

const numeric = (calculate: (value: number) => number) => define(1, 1, ([x]) => calculate(toNumber(x) ?? Number.NaN));

const recasing = (convert: (text: string) => string) =>
  define(1, 1, ([text], budget) => {
    if (typeof text !== "string") return null;
    // A letter can take three times the bytes in the other case.
    budget.checkLength(3 * text.length);
    budget.allocate(text.length);
    return convert(text);
  });

const wrongType = (name: string, position: number, wanted: string) =>
  failure(`Invalid type for argument ${position} in function '${name}'. A ${wanted} is expected`);

function textAt(name: string, args: Cell[], position: number, fallback?: string): string {
  const value = position < args.length ? args[position] : fallback;
  if (typeof value !== "string") throw wrongType(name, position, "string");
  return value;
}

function integerAt(name: string, args: Cell[], position: number): number {
  const value = args[position];
  if (typeof value !== "number") throw wrongType(name, position, "number");
  return Math.trunc(value) || 0;
}

/** Matches may overlap. */
function countIn(text: string, part: string, budget: Budget): number {
  if (part === "") return text.length + 1;
  budget.spendOnFinding(part, text);
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1), count++) budget.spend(part.length);
  return count;
}

/** A negative offset counts from the end, and a negative length leaves that much off the end. */
function substring(text: string, offset: number, length: number): string {
  const start = offset < 0 ? text.length + offset : offset;
  if (start < 0) return "";
  return text.slice(start, Math.max(length < 0 ? text.length + length : start + length, start));
}

function format(args: Cell[], budget: Budget): string {
  const template = textAt("format", args, 0);
  let [used, length] = [0, template.length];
  return template.replace(/%(.?)/gs, (_, letter) => {
    if (letter === "%") return "%";
    if (letter === "") throw failure("Bad format string!");
    if (++used === args.length) throw failure("Not enough arguments for format");
    if (letter !== "s") throw failure("Unknown format specifier passed");
    const text = args[used] === null ? "(null)" : toText(args[used]);
    length += text.length;
    budget.checkLength(length);
    budget.allocate(text.length);
    return text;
  });
}

const codesOf = (chars: string) => new Set(Buffer.from(chars, "latin1"));

function split(args: Cell[], budget: Budget): string[] {
  const text = textAt("split", args, 0);
  const [separators, padding] = [codesOf(textAt("split", args, 1, ",")), codesOf(textAt("split", args, 2, " "))];
  const parts: string[] = [];
  for (let start = 0, end = 0; end <= text.length && parts.length < SPLIT_PARTS_MAX; end++) {
    if (end < text.length && !separators.has(text.charCodeAt(end))) continue;
    const part = trimmed(text.slice(start, end), (code) => padding.has(code));
    if (part !== "") parts.push(part);
    start = end + 1;
  }
  budget.allocate(text.length + 48 * parts.length);
  return parts;
}

/** Each point is one text, or two numbers. */
function geoDistance(args: Cell[]): number {
  const rest = [...args];
  function takePoint(isPair: boolean): Point | undefined {
    if (!isPair) return parsePoint(toText(rest.shift() ?? null));
    const [longitude, latitude] = rest.splice(0, 2).map(toNumber);
    return longitude === undefined || latitude === undefined ? undefined : { longitude, latitude };
  }
  const from = takePoint(rest.length === 4 || (rest.length === 3 && toNumber(rest[0]) !== undefined));
  const to = takePoint(rest.length === 2);
  return from && to ? Math.round(metresBetween(from, to) * 100) / 100 : Number.NaN;
}

function numberFrom([cell]: Cell[]): number {
  const value = toNumber(cell);
  if (value === undefined) throw failure(`to_number: cannot convert string '${clip(toText(cell))}'`);
  return value;
}

const timePart = (read: (date: Date) => number) =>
  define(1, 1, ([cell]) => {
    const seconds = toNumber(cell) ?? -1;
    const part = seconds < 0 ? Number.NaN : read(new Date(seconds * 1000));
    return Number.isNaN(part) ? null : part;
  });

export const FUNCTIONS: ReadonlyMap<string, Definition> = new Map(
  Object.entries({
    abs: numeric(Math.abs),
    ceil: numeric(Math.ceil),
    exp: numeric(Math.exp),
    floor: numeric(Math.floor),
    log: numeric(Math.log),
    log2: numeric(Math.log2),
    sqrt: numeric(Math.sqrt),
    lower: recasing(toLowerCase),
    upper: recasing(toUpperCase),
    contains: define(2, 2, (args, budget) => countIn(textAt("contains", args, 0), textAt("contains", args, 1), budget)),
    startswith: define(2, 2, (args) => Number(textAt("startswith", args, 0).startsWith(textAt("startswith", args, 1)))),
    strlen: define(1, 1, (args) => textAt("strlen", args, 0).length),
    substr: define(3, 3, (args) =>
      substring(textAt("substr", args, 0), integerAt("substr", args, 1), integerAt("substr", args, 2)),
    ),
    format: define(1, Infinity, format),
    split: define(1, 3, split),
    to_number: define(1, 1, numberFrom),
    to_str: define(1, 1, ([cell]) => toText(cell)),
    exists: define(1, 1, () => 1),
    geodistance: define(2, 4, geoDistance),
    timefmt: define(1, 2, (args) => formatTime(toNumber(args[0]), textAt("timefmt", args, 1, "%FT%TZ"))),
    parsetime: define(2, 2, (args) => parseTime(textAt("parsetime", args, 0), textAt("parsetime", args, 1))),
    ...Object.fromEntries(Object.entries(TIME_PARTS).map(([name, read]) => [name, timePart(read)])),
  }),
);
