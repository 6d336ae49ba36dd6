import { clip } from "../../../base/protocol/errors.js";
import { parseLenientDouble } from "../../../base/text/doubles.js";
import { failure } from "../errors.js";
import type { Field, FieldOf, Schema } from "../schema/schema.js";
import type { Pattern } from "../text/patterns.js";
import { Scanner, unescaped } from "../text/scanner.js";

export interface QueryContext {
  readonly schema: Schema;
  readonly dialect: number;
  readonly parameters: ReadonlyMap<string, string>;
  readonly stopWords: ReadonlySet<string>;
}

/** A character of a word. A backslash makes one of any punctuation or blank. */
const LETTER = String.raw`(?:[\w\x80-\xff]|\\[^\da-zA-Z\x80-\xff])`;
const SYMBOLS = String.raw`"$%()*\-:;@[\]{|}~`;
/** Punctuation that means nothing only parts words. In dialect 2, a few more symbols can mean something. */
const IGNORED_1 = new RegExp(`(?:(?!${LETTER}|=>)[^${SYMBOLS}])*`, "y");
const SINGLE_QUOTED = String.raw`'(?:[^'\\]|\\[^])*'`;
const IGNORED_2 = new RegExp(String.raw`(?:(?!${LETTER}|=>|${SINGLE_QUOTED}|\+\$)[^${SYMBOLS}])*`, "y");

/** A number is one word, with its sign and its point. */
export const WORD = new RegExp(String.raw`-?\d+\.\d+(?:[eE]-?\d+)?|-\d+(?!${LETTER})|${LETTER}+`, "y");
export const PARAMETER = new RegExp(String.raw`\$${LETTER}+`, "y");
export const QUOTED = new RegExp(String.raw`"(?:[^"\\]|\\[^])*"|${SINGLE_QUOTED}`, "y");
const WILDCARD = new RegExp(`w${SINGLE_QUOTED}`, "y");
/** LangChain leaves the dots in its fields' names unescaped. */
export const FIELD_NAME = new RegExp(String.raw`${LETTER}+(?:\.${LETTER}+)*`, "y");
const STAR = /\*/y;
const STARRED = new RegExp(String.raw`\*(?=${LETTER}|[$"'])`, "y");
const BLANKS = /[\s,]*/y;
const NUMBER = /[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?)(?![\w\x80-\xff])/iy;

/** A field's name as a query has it, with its place for an error to point at. */
export interface Mention {
  readonly name: string;
  readonly at: number;
}

/** Reads the small parts of a query: words, numbers, parameters and the names of fields. */
export class QueryReader extends Scanner {
  readonly isFirstDialect: boolean;

  constructor(
    text: string,
    readonly context: QueryContext,
  ) {
    super(text, context.dialect === 1 ? IGNORED_1 : IGNORED_2);
    this.isFirstDialect = context.dialect === 1;
  }

  /** Takes `$name`, and returns its value. */
  parameter(): string | undefined {
    const token = this.isFirstDialect ? undefined : this.take(PARAMETER);
    return token && this.fillIn(unescaped(token.slice(1)), this.context.parameters);
  }

  /** Takes a word or a parameter. */
  term(): string | undefined {
    const written = this.take(WORD) ?? this.parameter();
    return written && unescaped(written);
  }

  requireTerm(): string {
    const term = this.term();
    if (term === undefined) throw this.error();
    return term;
  }

  /** Takes `text*`, `*text`, `*text*` or `w'text'`. */
  pattern(): Pattern | undefined {
    const wildcard = this.isFirstDialect ? undefined : this.take(WILDCARD)?.slice(2, -1);
    if (wildcard !== undefined) {
      return {
        form: "wildcard",
        text: wildcard.startsWith("$") ? this.fillIn(wildcard.slice(1), this.context.parameters) : wildcard,
      };
    }
    const { at, filledBytes } = this;
    const isOpenAtStart = this.take(STARRED) !== undefined;
    const quoted = this.isFirstDialect ? undefined : this.take(QUOTED);
    const text = quoted === undefined ? this.term() : unescaped(quoted.slice(1, -1));
    const isOpenAtEnd = text !== undefined && this.takeAdjacent(STAR) !== undefined;
    if (text !== undefined && isOpenAtStart) return { form: isOpenAtEnd ? "infix" : "suffix", text };
    if (text !== undefined && isOpenAtEnd) return { form: "prefix", text };
    this.at = at;
    this.filledBytes = filledBytes;
    return undefined;
  }

  /** Takes a number, or a parameter that holds one. A point at its start is part of it, and not punctuation. */
  number(): number {
    this.takeAdjacent(BLANKS);
    const written = this.takeAdjacent(NUMBER) ?? this.take(NUMBER);
    if (written !== undefined) return parseLenientDouble(written) as number;
    const sign = this.take(/[+-](?=\$)/y) === "-" ? -1 : 1;
    const start = this.at;
    const text = this.parameter();
    if (text === undefined) throw this.error();
    const value = parseLenientDouble(text);
    const name = this.text.slice(start + 1, this.at);
    if (value === undefined) throw failure(`Invalid numeric value (${clip(text)}) for parameter \`${name}\``);
    return sign * value;
  }

  /** Takes `@name`. */
  mention(): Mention {
    this.expect("@");
    const at = this.at - 1;
    const name = this.takeAdjacent(FIELD_NAME);
    if (name === undefined) throw this.error("Syntax error", at);
    return { name: unescaped(name), at };
  }

  /** A field that is unknown, or of another type, is an error. In dialect 1 it only matches nothing. */
  field<Type extends Field["type"]>({ name, at }: Mention, type?: Type): FieldOf<Type> | undefined {
    const field = this.context.schema.fields.get(name);
    if (field !== undefined && (type ?? field.type) === field.type) return field as FieldOf<Type>;
    if (this.isFirstDialect) return undefined;
    throw this.error(field === undefined ? "Unknown field" : `Expected a ${type} field`, at, name);
  }
}
