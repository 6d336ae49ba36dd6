// No JSONPath library reads RedisJSON's dialect, with its legacy paths and `=~`, or works on our JSON values.
import { clip } from "../../../base/protocol/errors.js";
import { ReplyError } from "../../../base/protocol/reply.js";
import { detach } from "../../../base/text/bytes.js";
import { checkUtf8, JsonParser } from "../values/parse.js";
import { type Calls, callsOf, type Dialect, onSingles, REDIS_JSON } from "./dialect.js";
import { unescapeQuotes } from "./escapes.js";
import { NEGATE, PRODUCTS, SUMS } from "./operations.js";
import { type Expression, mayUndershoot, type Path, type Selector, type Step } from "./syntax.js";

export const PATH_BYTES_MAX = 64 * 1024;
/** How deeply filters, parentheses and operators may nest. Parsing and evaluating both recurse that deep. */
const EXPRESSION_DEPTH_MAX = 128;

// biome-ignore lint/suspicious/noControlCharactersInRegex: A name after a dot cannot hold these.
const NAME = /[^\x00-\x20.,[\]()'"<>=!&|*?]+/y;
const INTEGER = /-?\d+/y;
const WORD = /[a-z]+/y;
const UNDOTTED_START = /[a-z]+|[A-Z_]/y;
const LITERAL_START = /[[{]|-?\d|true|false|null/y;
const COMPARISON = /==|!=|<=|>=|=~|<|>|[a-z]+/y;

const SUM_CALLS = callsOf([onSingles, SUMS]);
const PRODUCT_CALLS = callsOf([onSingles, PRODUCTS]);
const NEGATE_CALL = onSingles(NEGATE);

class PathParser {
  dependsOnDialect = false;
  private at = 0;
  private depth = 0;
  /** Whether the operand that is being read is a regular expression, or a part of one. */
  private isInPattern = false;

  constructor(
    private readonly text: string,
    private readonly dialect: Dialect,
  ) {}

  whole(): Step[] {
    this.at = "$".length;
    const steps = this.steps();
    if (this.at < this.text.length) throw this.expected("'.', '..', '['");
    return steps;
  }

  private steps(): Step[] {
    const steps: Step[] = [];
    for (;;) {
      const isRecursive = this.skip("..");
      const hasDot = isRecursive || this.skip(".");
      if (this.skip("[")) steps.push({ isRecursive, selectors: this.list("]", () => this.selector()) });
      else if (hasDot) steps.push({ isRecursive, selectors: [this.dotted()] });
      else return steps;
    }
  }

  /** In a filter, RedisJSON reads `@a` as `@.a`, unless the text could be an operator, as in `@-1` or `@in[1]`. */
  private undotted(): Step[] {
    UNDOTTED_START.lastIndex = this.at;
    const word = UNDOTTED_START.exec(this.text)?.[0];
    if (word === undefined || this.dialect.comparisons.has(word)) return [];
    return [{ isRecursive: false, selectors: [this.dotted()] }];
  }

  private dotted(): Selector {
    if (this.skip("*")) return { kind: "all" };
    const name = this.take(NAME);
    if (name === undefined) throw this.expected("a name, '*', '['");
    return { kind: "name", name: detach(name) };
  }

  private selector(): Selector {
    if (this.accept("*")) return { kind: "all" };
    if (this.accept("?")) {
      this.dependsOnDialect = true;
      return { kind: "filter", test: this.asTest(this.reading(false, () => this.expression())) };
    }
    const name = this.quoted(false);
    if (name !== undefined) return { kind: "name", name };
    const start = this.integer();
    if (!this.accept(":")) {
      if (start === undefined) throw this.expected("a quoted name, an index, a slice, '*', '?'");
      this.dependsOnDialect ||= mayUndershoot(start);
      return { kind: "index", index: start, isClamped: this.dialect.clampsIndexes };
    }
    const end = this.integer() ?? Infinity;
    const step = (this.accept(":") ? this.integer() : undefined) ?? 1;
    if (step < 1) throw this.expected("a step above 0");
    return { kind: "slice", start: start ?? 0, end, step };
  }

  private expression(): Expression {
    return this.nested(() => this.joined("||", "or", () => this.joined("&&", "and", () => this.negation())));
  }

  private joined(mark: string, kind: "and" | "or", operand: () => Expression): Expression {
    const operands = [operand()];
    while (this.accept(mark)) operands.push(operand());
    return operands.length === 1 ? operands[0] : { kind, operands: operands.map((one) => this.asTest(one)) };
  }

  private negation(): Expression {
    if (this.accept("!")) return { kind: "not", operands: [this.asTest(this.nested(() => this.negation()))] };
    const left = this.sum();
    this.skipBlanks();
    const mark = this.take(COMPARISON);
    if (mark === undefined) return left;
    const call = this.dialect.comparisons.get(mark);
    if (call === undefined) throw this.expected("an operator");
    return { kind: "call", call, operands: [left, this.reading(mark === "=~", () => this.sum())] };
  }

  /** Turns a plain value into a test of its truth. Queries, logic and comparisons are tests already. */
  private asTest(expression: Expression): Expression {
    const { comparisons, truth } = this.dialect;
    const isValue =
      expression.kind === "call"
        ? ![...comparisons.values()].includes(expression.call)
        : expression.kind === "literal" || expression.kind === "count";
    return isValue ? { kind: "call", call: truth, operands: [expression] } : expression;
  }

  private sum(): Expression {
    return this.chain(SUM_CALLS, () => this.chain(PRODUCT_CALLS, () => this.operand()));
  }

  /** Parses a row of operators from left to right. Each counts as nesting, since it makes the tree deeper. */
  private chain(calls: Calls, operand: () => Expression, left = operand()): Expression {
    this.skipBlanks();
    const call = calls.get(this.text[this.at]);
    if (call === undefined) return left;
    this.at++;
    return this.nested(() => this.chain(calls, operand, { kind: "call", call, operands: [left, operand()] }));
  }

  private operand(): Expression {
    if (this.accept("(")) return this.closed(this.expression());
    for (const from of ["@", "$"] as const)
      if (this.accept(from)) return { kind: "query", from, steps: [...this.undotted(), ...this.steps()] };
    const text = this.quoted(this.isInPattern);
    if (text !== undefined) return { kind: "literal", value: text };
    LITERAL_START.lastIndex = this.at;
    if (LITERAL_START.test(this.text)) return this.literal();
    if (this.skip("-")) return { kind: "call", call: NEGATE_CALL, operands: [this.nested(() => this.operand())] };
    const name = this.take(WORD) ?? "";
    if (name === "count" && this.accept("(")) return this.closed({ kind: "count", of: this.expression() });
    const call = this.dialect.functions.get(name);
    if (call === undefined || !this.accept("(")) throw this.expected("'@', '$', a value, a function, '('");
    const takesPattern = name === "match" || name === "search";
    const operands = this.list(")", (place) =>
      this.reading(takesPattern ? place === 1 : this.isInPattern, () => this.expression()),
    );
    if (!this.dialect.mayCall(name, operands.length)) throw this.expected(`another number of arguments for ${name}`);
    return { kind: "call", call, operands };
  }

  private reading(isPattern: boolean, parse: () => Expression): Expression {
    const wasInPattern = this.isInPattern;
    this.isInPattern = isPattern;
    const expression = parse();
    this.isInPattern = wasInPattern;
    return expression;
  }

  private literal(): Expression {
    const parser = new JsonParser(this.text, this.at);
    try {
      const value = parser.value();
      this.at = parser.at;
      return { kind: "literal", value };
    } catch (error) {
      throw error instanceof ReplyError ? this.expected("a JSON value") : error;
    }
  }

  /** Reads a quoted string. A regular expression keeps its own escapes: there, `\b` is not a backspace. */
  private quoted(isPattern: boolean): string | undefined {
    this.skipBlanks();
    const quote = this.text[this.at];
    if (quote !== '"' && quote !== "'") return undefined;
    const start = ++this.at;
    while (this.at < this.text.length && this.text[this.at] !== quote) this.at += this.text[this.at] === "\\" ? 2 : 1;
    if (!this.skip(quote)) throw this.expected("a closing quote");
    const written = this.text.slice(start, this.at - 1);
    if (!written.includes("\\")) return detach(written);
    this.dependsOnDialect = true;
    const text = isPattern ? unescapeQuotes(written) : this.dialect.unescape(written);
    if (text !== undefined) return detach(text);
    this.at = start;
    throw this.expected("a string with only JSON's escapes");
  }

  private integer(): number | undefined {
    this.skipBlanks();
    const digits = this.take(INTEGER);
    return digits === undefined ? undefined : Number(digits) + 0;
  }

  private list<Item>(closer: string, item: (place: number) => Item): Item[] {
    const items = [item(0)];
    while (this.accept(",")) items.push(item(items.length));
    if (!this.accept(closer)) throw this.expected(`',', '${closer}'`);
    return items;
  }

  private closed(expression: Expression): Expression {
    if (!this.accept(")")) throw this.expected("')'");
    return expression;
  }

  private nested(parse: () => Expression): Expression {
    if (++this.depth > EXPRESSION_DEPTH_MAX)
      throw new ReplyError(`ERR A path may nest ${EXPRESSION_DEPTH_MAX} expressions deep`);
    const expression = parse();
    this.depth--;
    return expression;
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const text = pattern.exec(this.text)?.[0];
    this.at += text?.length ?? 0;
    return text;
  }

  private skip(mark: string): boolean {
    if (!this.text.startsWith(mark, this.at)) return false;
    this.at += mark.length;
    return true;
  }

  private accept(mark: string): boolean {
    this.skipBlanks();
    return this.skip(mark);
  }

  private skipBlanks(): void {
    while (this.text[this.at] === " ") this.at++;
  }

  private expected(choices: string): ReplyError {
    const { text, at } = this;
    const place = `${clip(text.slice(Math.max(at - 64, 0), at))} ---->>>> ${clip(text.slice(at))}`;
    return new ReplyError(`Error occurred on position ${at}, "${place}", expected one of the following: ${choices}.`);
  }
}

/** Throws a ReplyError if the text is not a valid path. */
export function parsePath(text: string, dialect = REDIS_JSON, bytesMax = PATH_BYTES_MAX): Path {
  if (text.length > bytesMax) throw new ReplyError(`ERR A path may have ${bytesMax} bytes`);
  checkUtf8(text);
  // A legacy path may start with a dollar sign too, as part of a name.
  const isLegacy = !(text === "$" || text.startsWith("$.") || text.startsWith("$["));
  const full = !isLegacy ? text : text === "." ? "$" : text.startsWith(".") ? `$${text}` : `$.${text}`;
  const parser = new PathParser(full, dialect);
  const steps = parser.whole();
  return { text, isLegacy, steps, dependsOnDialect: parser.dependsOnDialect };
}
