import { failure } from "../errors.js";
import { type Cell, compareCells, toNumber } from "./cells.js";

export type Operator = (left: Cell, right: Cell) => Cell;

const NOT_A_NUMBER = failure("Could not convert value to a number");

function arithmetic(calculate: (a: number, b: number) => number): Operator {
  return (left, right) => {
    const [a, b] = [toNumber(left), toNumber(right)];
    if (a === undefined || b === undefined) throw NOT_A_NUMBER;
    return calculate(a, b);
  };
}

function comparison(passes: (order: number) => boolean): Operator {
  return (left, right) =>
    Number(!Number.isNaN(left) && !Number.isNaN(right) && passes(compareCells(left, right, true)));
}

/** A text that is no number differs from every number, where ordering the two would be an error. */
function isEqual(left: Cell, right: Cell): boolean {
  const isNumeric = typeof left === "number" || typeof right === "number";
  return isNumeric ? toNumber(left) === toNumber(right) : compareCells(left, right) === 0;
}

/** The operators, starting with those that bind least. All group from the left, in Redis even `^`. */
export const LEVELS: readonly { symbols: RegExp; operators: Record<string, Operator> }[] = [
  {
    symbols: /[=!<>]=|[<>]/y,
    operators: {
      "==": (left, right) => Number(isEqual(left, right)),
      "!=": (left, right) => Number(!isEqual(left, right)),
      "<": comparison((order) => order < 0),
      "<=": comparison((order) => order <= 0),
      ">": comparison((order) => order > 0),
      ">=": comparison((order) => order >= 0),
    },
  },
  { symbols: /[+-]/y, operators: { "+": arithmetic((a, b) => a + b), "-": arithmetic((a, b) => a - b) } },
  {
    symbols: /[*/%]/y,
    operators: { "*": arithmetic((a, b) => a * b), "/": arithmetic((a, b) => a / b), "%": arithmetic((a, b) => a % b) },
  },
  // C gives 1 for some powers of 1 and -1 where JavaScript gives NaN.
  {
    symbols: /\^/y,
    operators: { "^": arithmetic((a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b)) },
  },
];
