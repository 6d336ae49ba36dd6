// The structure of a query. The two grammars differ in what binds more tightly:
//
//   dialect 1   a b | c d   is  (a b) | (c d), but only because a run of plain words is one item. Other items bind less
//                           tightly than `|`. A minus takes all that follows it, and a field's name takes a whole union.
//   dialect 2   Items bind more tightly than `|`. A minus and a field's name each take one item.
import { clip } from "../../../base/protocol/errors.js";
import { failure } from "../errors.js";
import type { TextField } from "../schema/schema.js";
import { toLowerCase } from "../text/letter-case.js";
import { unescaped } from "../text/scanner.js";
import { Words } from "../text/words.js";
import { readAttributes } from "./attributes.js";
import { checkIndexesEmpty, readBrackets, readComparison, readTags } from "./conditions.js";
import { FIELD_NAME, type Mention, QUOTED, type QueryContext, QueryReader, WORD } from "./reader.js";
import { ALL, type Clause, combine, NOTHING, type Query } from "./syntax.js";
import { readNearest } from "./vectors.js";

const END_OF_ITEMS = /[)|]|=>|$/y;
const EVERYTHING = /\*(?=\s*(?:=>|\)|$))/y;
const FUZZY_DISTANCE_MAX = 3;

class Parser {
  /** The text fields that the item being read is confined to. */
  private scope: readonly TextField[] | undefined;

  constructor(private readonly reader: QueryReader) {}

  /** Returns undefined if there are only stop words. */
  expression(): Clause | undefined {
    return this.reader.isFirstDialect
      ? this.sequence(() => this.union(() => this.item()))
      : this.union(() => this.sequence(() => this.item()));
  }

  private sequence(part: () => Clause | undefined): Clause | undefined {
    const parts = [part()];
    while (!this.reader.sees(END_OF_ITEMS)) parts.push(part());
    return combine("and", parts);
  }

  private union(part: () => Clause | undefined): Clause | undefined {
    const parts = [part()];
    while (this.reader.accept("|")) parts.push(part());
    return combine("or", parts);
  }

  private item(): Clause | undefined {
    return this.reader.nested(() => {
      const clause = this.bareItem();
      const attributes = readAttributes(this.reader);
      return clause && attributes ? { ...clause, ...attributes } : clause;
    });
  }

  private bareItem(): Clause | undefined {
    const { reader } = this;
    if (reader.accept("(")) {
      const inner = this.expression();
      reader.expect(")");
      return inner;
    }
    if (reader.peek() === "@") return this.fieldItem();
    if (this.scope === undefined && reader.take(EVERYTHING)) return ALL;
    if (!reader.isFirstDialect && reader.take(/ismissing\s*\((?=\s*@)/iy)) return this.missing();
    const sign = reader.sees(WORD) ? undefined : reader.take(/[-~]/y);
    if (sign === undefined) return this.textItem();
    const clause = reader.isFirstDialect ? this.expression() : this.item();
    return clause && { kind: sign === "-" ? "not" : "optional", clause };
  }

  private missing(): Clause {
    const { reader } = this;
    const mention = reader.mention();
    const field = reader.field(mention);
    reader.expect(")");
    if (field?.flags.has("INDEXMISSING")) return { kind: "missing", field };
    throw failure(`'ismissing' requires defining the field with 'INDEXMISSING': ${clip(mention.name)}`);
  }

  private fieldItem(): Clause | undefined {
    const { reader } = this;
    if (this.scope !== undefined && !reader.isFirstDialect) throw reader.error();
    const mentions = [reader.mention()];
    const comparison = readComparison(reader, mentions[0]);
    if (comparison !== undefined) return comparison;
    while (reader.accept("|")) {
      reader.accept("@");
      mentions.push({ at: reader.at, name: unescaped(reader.require(FIELD_NAME)) });
    }
    reader.expect(":");
    if (mentions.length > 1) return this.within(mentions);
    if (reader.peek() === "{") return readTags(reader, mentions[0]);
    if (reader.peek() === "[") return readBrackets(reader, mentions[0]);
    return reader.take(/\((?=\s*\{)/y) ? this.tagGroups(mentions[0]) : this.within(mentions);
  }

  /** LangChain writes a choice of tags as `@field:({a}|{b})`. */
  private tagGroups(mention: Mention): Clause | undefined {
    const clause = this.union(() => readTags(this.reader, mention));
    this.reader.expect(")");
    return clause;
  }

  private within(mentions: readonly Mention[]): Clause | undefined {
    const { reader, scope } = this;
    const fields = mentions.flatMap((mention) => reader.field(mention, "TEXT") ?? []);
    this.scope = fields;
    const clause = reader.isFirstDialect ? this.union(() => this.item()) : this.item();
    this.scope = scope;
    return clause && { kind: "within", fields, clause };
  }

  private textItem(): Clause | undefined {
    const { reader } = this;
    const pattern = reader.pattern();
    if (pattern !== undefined) return { kind: "pattern", pattern: { ...pattern, text: toLowerCase(pattern.text) } };
    if (reader.peek() === "%") return this.fuzzy();
    if (reader.peek() === '"' || reader.sees(QUOTED)) return this.phrase();
    const words = [this.word(reader.requireTerm())];
    while (reader.isFirstDialect && this.seesPlainWord()) words.push(this.word(reader.requireTerm()));
    return combine("and", words);
  }

  private seesPlainWord(): boolean {
    const { reader } = this;
    const { at } = reader;
    const isPlain = reader.take(WORD) !== undefined && reader.text[reader.at] !== "*";
    reader.at = at;
    return isPlain;
  }

  private word(written: string, isVerbatim = false): Clause | undefined {
    const { stopWords, schema } = this.reader.context;
    const text = toLowerCase(written);
    if (text === "") checkIndexesEmpty(this.scope ?? [...schema.fields.values()].filter(({ type }) => type === "TEXT"));
    return stopWords.has(text) ? undefined : { kind: "word", text, isVerbatim };
  }

  private fuzzy(): Clause {
    const { reader } = this;
    let distance = 0;
    while (distance < FUZZY_DISTANCE_MAX && reader.accept("%")) distance++;
    const text = toLowerCase(reader.requireTerm());
    for (let closed = 0; closed < distance; closed++) reader.expect("%");
    return { kind: "pattern", pattern: { form: "fuzzy", text, distance } };
  }

  /** A document's stop words are not indexed. So in Redis a phrase with one matches nothing, or is an error. */
  private phrase(): Clause | undefined {
    const { reader } = this;
    const words: string[] = [];
    if (reader.isFirstDialect) {
      reader.expect('"');
      do words.push(this.indexedWord());
      while (!reader.accept('"'));
    } else {
      const quoted = reader.require(QUOTED).slice(1, -1);
      if (quoted === "") return this.word("", true);
      for (const inQuotes = new Words(quoted); inQuotes.next(); ) words.push(inQuotes.word);
    }
    if (words.length === 0) return NOTHING;
    return words.length === 1 ? { kind: "word", text: words[0], isVerbatim: true } : { kind: "phrase", words };
  }

  private indexedWord(): string {
    const { reader } = this;
    reader.peek();
    const { at } = reader;
    const word = toLowerCase(reader.requireTerm());
    if (reader.context.stopWords.has(word)) throw reader.error("Syntax error", at);
    return word;
  }
}

export function parseQuery(text: string, context: QueryContext): Query {
  const reader = new QueryReader(text, context);
  if (reader.isAtEnd) return { clause: NOTHING };
  const clause = new Parser(reader).expression() ?? NOTHING;
  const nearest = readNearest(reader);
  if (!reader.isAtEnd) throw reader.error();
  return { clause, nearest };
}
