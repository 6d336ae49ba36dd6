// The expressions of APPLY and FILTER. Each is parsed straight into a tree of closures, so no text ever becomes code.
import { clip } from "../../../base/protocol/errors.js";
import { ReplyError } from "../../../base/protocol/reply.js";
import { keyword } from "../../../base/text/bytes.js";
import type { Budget } from "../budget.js";
import { failure } from "../errors.js";
import { Scanner, unescaped } from "../text/scanner.js";
import { type Cell, isTrue, plain } from "./cells.js";
import { FUNCTIONS } from "./functions.js";
import { LEVELS, type Operator } from "./operators.js";

export type Expression<Row> = (row: Row, budget: Budget) => Cell;

/** What the names in an expression stand for. */
export interface Scope<Row> {
  /** Returns a reader for a property. Throws if rows cannot have it. */
  property(name: string): (row: Row) => Cell | undefined;
  /** Whether a test that fails, as one of a missing property does, is false and not an error. */
  readonly isForgiving?: boolean;
  readonly parameters?: ReadonlyMap<string, string>;
  readonly matchedTerms?: (row: Row) => string[];
}

const BLANKS = /\s*/y;
const NUMBER = /[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf\b)/iy;
const PROPERTY = /@(?:[\w\x80-\xff]|\\.|\.(?=[a-z_]))+/iy;
const PARAMETER = /\$\w+/y;
const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/sy;
const NAME = /[a-z]\w*/iy;
const MATCHED_TERMS_MAX = 100;
const NOT = /!(?!=)/y;

const noValue = (name: string) =>
  failure(`Could not find the value for a parameter name, consider using EXISTS if applicable for ${clip(name)}`);

class Parser<Row> {
  constructor(
    private readonly scanner: Scanner,
    private readonly scope: Scope<Row>,
  ) {}

  expression(): Expression<Row> {
    return this.scanner.nested(() => this.logical("||", () => this.logical("&&", () => this.comparison())));
  }

  private logical(symbol: "||" | "&&", operand: () => Expression<Row>): Expression<Row> {
    const operands = [operand()];
    while (this.scanner.accept(symbol)) operands.push(operand());
    if (operands.length === 1) return operands[0];
    const method = symbol === "||" ? "some" : "every";
    return (row, budget) => Number(operands[method]((next) => isTrue(next(row, budget))));
  }

  /** A chain of operators runs in a loop, so that its length takes no stack. */
  private binary(level: number): Expression<Row> {
    if (level === LEVELS.length) return this.operand();
    const { symbols, operators } = LEVELS[level];
    const first = this.binary(level + 1);
    const rest: [Operator, Expression<Row>][] = [];
    for (let symbol = this.scanner.take(symbols); symbol !== undefined; symbol = this.scanner.take(symbols)) {
      rest.push([operators[symbol], this.binary(level + 1)]);
    }
    if (rest.length === 0) return first;
    return (row, budget) => {
      let value = first(row, budget);
      for (const [operator, next] of rest) value = operator(value, next(row, budget));
      return value;
    };
  }

  private comparison(): Expression<Row> {
    const inner = this.binary(0);
    if (!this.scope.isForgiving) return inner;
    return (row, budget) => {
      try {
        return inner(row, budget);
      } catch (error) {
        if (error instanceof ReplyError) return 0;
        throw error;
      }
    };
  }

  private operand(): Expression<Row> {
    const { scanner } = this;
    if (scanner.take(NOT)) {
      const negated = scanner.nested(() => this.comparison());
      return (row, budget) => Number(!isTrue(negated(row, budget)));
    }
    if (scanner.accept("(")) {
      const inner = this.expression();
      scanner.expect(")");
      return inner;
    }
    if (scanner.peek() === "@") return this.property();
    const value = this.constant();
    return value === undefined ? this.call(scanner.require(NAME)) : () => value;
  }

  private constant(): Cell | undefined {
    const { scanner } = this;
    const number = scanner.take(NUMBER);
    if (number !== undefined) return Number(number.replace(/inf/i, "Infinity"));
    const string = scanner.take(STRING);
    if (string !== undefined) return unescaped(string.slice(1, -1));
    const name = scanner.take(PARAMETER)?.slice(1);
    if (name === undefined) return scanner.take(/NULL\b/y) ? null : undefined;
    return scanner.fillIn(name, this.scope.parameters);
  }

  private propertyName(): string {
    return unescaped(this.scanner.require(PROPERTY).slice(1));
  }

  private property(): Expression<Row> {
    const name = this.propertyName();
    const read = this.scope.property(name);
    return (row, budget) => {
      const cell = plain(read(row));
      if (cell === undefined) throw noValue(name);
      if (typeof cell === "string") budget.spend(cell.length >> 1);
      return cell;
    };
  }

  private call(written: string): Expression<Row> {
    const { scanner, scope } = this;
    const name = keyword(written);
    if (!scanner.accept("(")) throw failure(`Unknown symbol '${clip(written)}'`);
    if (name === "exists" && scanner.peek() === "@") return this.exists();
    const args: Expression<Row>[] = [];
    while (!scanner.accept(")")) {
      if (args.length > 0) scanner.expect(",");
      args.push(this.expression());
    }
    const checkArity = (min: number, max: number) => {
      if (args.length >= min && args.length <= max) return;
      const expected = min === max ? min : `between ${min} and ${max}`;
      throw failure(`Function '${name}' expects ${expected} arguments, but got ${args.length}`);
    };
    // These two are not ordinary functions: one evaluates only some of its arguments, and the other needs the row.
    if (name === "case") {
      checkArity(3, 3);
      return (row, budget) => args[isTrue(args[0](row, budget)) ? 1 : 2](row, budget);
    }
    if (name === "matched_terms") {
      checkArity(0, 1);
      return (row, budget) => {
        const terms =
          scope.matchedTerms?.(row).slice(0, Math.max(Number(args[0]?.(row, budget)), 0) || MATCHED_TERMS_MAX) ?? [];
        return terms.length === 0 ? null : terms;
      };
    }
    const known = FUNCTIONS.get(name);
    if (known === undefined) throw failure(`Unknown function name '${clip(written)}'`);
    checkArity(...known.arity);
    return (row, budget) => {
      const values = args.map((arg) => arg(row, budget));
      return known.call(values, budget);
    };
  }

  private exists(): Expression<Row> {
    const read = this.scope.property(this.propertyName());
    this.scanner.expect(")");
    return (row) => Number(read(row) !== undefined);
  }
}

export function parseExpression<Row>(text: string, scope: Scope<Row>): Expression<Row> {
  const scanner = new Scanner(text, BLANKS);
  const expression = new Parser(scanner, scope).expression();
  if (!scanner.isAtEnd) throw scanner.error();
  return (row, budget) => {
    budget.spend(scanner.filledBytes);
    return expression(row, budget);
  };
}
