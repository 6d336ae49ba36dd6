// No library reads RedisJSON's dialect, with its older form and its `=~`, or would work on these values.
import { clip } from "../../protocol/errors.js";
import { ReplyError } from "../../protocol/reply.js";
import { detach } from "../../text/bytes.js";
import { checkUtf8, JsonParser } from "../parse.js";
import { COMPARISONS, FUNCTIONS, NEGATE, type Operation, PRODUCTS, SUMS } from "./operations.js";
import type { Expression, Path, Selector, Step } from "./syntax.js";

export const PATH_BYTES_MAX = 64 * 1024;
/** Of filters, parentheses and operators. Parsing and evaluating both recurse that deep. */
const EXPRESSION_DEPTH_MAX = 128;

// biome-ignore lint/suspicious/noControlCharactersInRegex: A name after a dot cannot hold these.
const NAME = /[^\x00-\x20.,[\]()'"<>=!&|*?]+/y;
const INTEGER = /-?\d+/y;
const WORD = /[a-z]+/y;
const LITERAL_START = /[[{]|-?\d|true|false|null/y;
const COMPARISON = /==|!=|<=|>=|=~|<|>|[a-z]+/y;

class PathParser {
  private at = 0;
  private depth = 0;

  constructor(private readonly text: string) {}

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

  private dotted(): Selector {
    if (this.skip("*")) return { kind: "all" };
    const name = this.take(NAME);
    if (name === undefined) throw this.expected("a name, '*', '['");
    return { kind: "name", name: detach(name) };
  }

  private selector(): Selector {
    if (this.accept("*")) return { kind: "all" };
    if (this.accept("?")) return { kind: "filter", test: this.expression() };
    const name = this.quoted();
    if (name !== undefined) return { kind: "name", name };
    const start = this.integer();
    if (!this.accept(":")) {
      if (start === undefined) throw this.expected("a quoted name, an index, a slice, '*', '?'");
      return { kind: "index", index: start };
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
    return operands.length === 1 ? operands[0] : { kind, operands };
  }

  private negation(): Expression {
    if (this.accept("!")) return { kind: "not", operands: [this.nested(() => this.negation())] };
    const left = this.sum();
    this.skipBlanks();
    const mark = this.take(COMPARISON);
    if (mark === undefined) return left;
    const operation = COMPARISONS.get(mark);
    if (operation === undefined) throw this.expected("an operator");
    return { kind: "call", operation, operands: [left, this.sum()] };
  }

  private sum(): Expression {
    return this.chain(SUMS, () => this.chain(PRODUCTS, () => this.operand()));
  }

  /** Each operator makes the tree one deeper. */
  private chain(operations: ReadonlyMap<string, Operation>, operand: () => Expression, left = operand()): Expression {
    this.skipBlanks();
    const operation = operations.get(this.text[this.at]);
    if (operation === undefined) return left;
    this.at++;
    return this.nested(() => this.chain(operations, operand, { kind: "call", operation, operands: [left, operand()] }));
  }

  private operand(): Expression {
    if (this.accept("(")) return this.closed(this.expression());
    for (const from of ["@", "$"] as const) if (this.accept(from)) return { kind: "query", from, steps: this.steps() };
    const text = this.quoted();
    if (text !== undefined) return { kind: "literal", value: text };
    LITERAL_START.lastIndex = this.at;
    if (LITERAL_START.test(this.text)) return this.literal();
    if (this.skip("-")) return { kind: "call", operation: NEGATE, operands: [this.nested(() => this.operand())] };
    const name = this.take(WORD);
    if (name === "count" && this.accept("(")) return this.closed({ kind: "count", of: this.expression() });
    const operation = FUNCTIONS.get(name ?? "");
    if (operation === undefined || !this.accept("(")) throw this.expected("'@', '$', a value, a function, '('");
    return { kind: "call", operation, operands: this.list(")", () => this.expression()) };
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

  /** A backslash escapes a quote or itself. Any other stays, so that a regular expression can say `\d`. */
  private quoted(): string | undefined {
    this.skipBlanks();
    const quote = this.text[this.at];
    if (quote !== '"' && quote !== "'") return undefined;
    const start = ++this.at;
    while (this.at < this.text.length && this.text[this.at] !== quote) this.at += this.text[this.at] === "\\" ? 2 : 1;
    if (!this.skip(quote)) throw this.expected("a closing quote");
    return detach(this.text.slice(start, this.at - 1).replace(/\\([\\'"])/g, "$1"));
  }

  private integer(): number | undefined {
    this.skipBlanks();
    const digits = this.take(INTEGER);
    return digits === undefined ? undefined : Number(digits) + 0;
  }

  private list<Item>(closer: string, item: () => Item): Item[] {
    const items = [item()];
    while (this.accept(",")) items.push(item());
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

  /** Like `skip`, after any blanks. */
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

/** Throws a ReplyError if the text is no path. */
export function parsePath(text: string): Path {
  if (text.length > PATH_BYTES_MAX) throw new ReplyError(`ERR A path may have ${PATH_BYTES_MAX} bytes`);
  checkUtf8(text);
  // A name in the older form may start with a dollar sign too.
  const isLegacy = !(text === "$" || text.startsWith("$.") || text.startsWith("$["));
  const full = !isLegacy ? text : text === "." ? "$" : text.startsWith(".") ? `$${text}` : `$.${text}`;
  return { text, isLegacy, steps: new PathParser(full).whole() };
}
