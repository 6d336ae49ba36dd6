// The values that expressions work on, and that fill the rows of a reply.
import { formatSignificant } from "@onelane/lua";
import { formatDouble, parseLenientDouble } from "../../../base/text/doubles.js";
import { failure } from "../errors.js";

export type Cell = null | number | string | readonly Cell[] | Spelled;

/** A value that a reply shows by another text. In dialect 3, a JSON path counts as its first match but shows them all. */
export class Spelled {
  constructor(
    readonly value: Cell,
    readonly text: string,
  ) {}
}

/** Where a row has no value at all, it holds undefined. */
export type Cells = (Cell | undefined)[];

export const isList = (cell: Cell | undefined): cell is readonly Cell[] => Array.isArray(cell);

export const plain = <Other>(cell: Cell | Other): Cell | Other => (cell instanceof Spelled ? cell.value : cell);

const SIGNIFICANT_DIGITS = 12;

/** As in Redis, a whole number is written in full and any other with twelve digits. */
export function formatCellNumber(value: number): string {
  if (!Number.isFinite(value)) return formatDouble(value);
  const isWhole = Number.isInteger(value) && Math.abs(value) < 2 ** 63;
  return isWhole ? BigInt(value).toString() : formatSignificant(value, SIGNIFICANT_DIGITS);
}

export function toNumber(cell: Cell | undefined): number | undefined {
  const value = plain(cell);
  if (typeof value === "string") return value === "" ? 0 : parseLenientDouble(value);
  return typeof value === "number" ? value : undefined;
}

export function toText(cell: Cell): string {
  const value = plain(cell);
  if (typeof value === "number") return formatCellNumber(value);
  return typeof value === "string" ? value : "";
}

export function isTrue(cell: Cell): boolean {
  const value = plain(cell);
  return isList(value) ? value.length > 0 : value !== null && value !== 0 && value !== "";
}

/** An estimate of the memory that a cell keeps alive. */
export function bytesOfCell(cell: Cell | undefined): number {
  if (isList(cell)) return cell.reduce<number>((sum, item) => sum + bytesOfCell(item), 48);
  if (cell instanceof Spelled) return 64 + 2 * cell.text.length;
  return typeof cell === "string" ? 32 + cell.length : 24;
}

const order = <T>(a: T, b: T) => (a < b ? -1 : a > b ? 1 : 0);

/**
 * Null comes first, and a list counts as its first item. A number and a text are compared as numbers. If the text is no
 * number, that is an error with `isStrict`, and otherwise they are compared as texts.
 */
export function compareCells(left: Cell, right: Cell, isStrict = false): number {
  const [a, b] = [plain(left), plain(right)];
  if (a === null || b === null) return order(a !== null, b !== null);
  if (isList(a) || isList(b)) return compareCells(firstOf(a), firstOf(b), isStrict);
  if (typeof a === typeof b) return order(a, b);
  const [x, y] = [toNumber(a), toNumber(b)];
  if (x !== undefined && y !== undefined) return order(x, y);
  if (isStrict) throw failure("Error converting string to number");
  return order(toText(a), toText(b));
}

const firstOf = (cell: Cell) => (isList(cell) ? (cell[0] ?? null) : cell);

/** A text that two cells share only if they are the same value. */
export function identityOf(cell: Cell | undefined): string {
  const value = plain(cell);
  if (isList(value)) return `[${value.map(identityOf).join("")}]`;
  if (typeof value === "string") return `${value.length}:${value}`;
  return typeof value === "number" ? `#${value};` : "-";
}

/** NaN sorts last in either direction, and a missing value after that. */
export function compareSortKeys(a: Cell | undefined, b: Cell | undefined, direction: number): number {
  if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  return direction * (typeof a === "number" && typeof b === "number" ? order(a, b) : compareCells(a, b));
}
