import { ReplyError } from "../../../base/protocol/reply.js";
import type { Document } from "../documents/document.js";
import { numbersOf, placesOf, textsOf, vectorsOf } from "../documents/field-values.js";
import { failure } from "../errors.js";
import { toNumber } from "../expressions/cells.js";
import { DOCUMENT_TEXT_BYTES_MAX } from "../limits.js";
import type { Field, GeoField, NumericField, Schema, TagField, VectorField } from "../schema/schema.js";
import { languageNamed } from "../text/languages.js";
import type { Account } from "./account.js";
import { NumberColumn } from "./columns.js";
import { DocumentTable } from "./document-table.js";
import { NumberIndex } from "./number-index.js";
import { ENTRY_BYTES, Postings } from "./postings.js";
import { SortKeys } from "./sort-keys.js";
import { TagIndex } from "./tag-index.js";
import { TextIndex } from "./text-index.js";
import { VectorIndex } from "./vectors/vector-index.js";

/** The tables of a field that holds nothing yet. */
const FIELD_BYTES = 1024;

const TOO_MUCH_TEXT = failure(`A key may have ${DOCUMENT_TEXT_BYTES_MAX} bytes of text and tags`);

/** Why a document was kept out of the index. */
export class Misfit {
  constructor(
    readonly error: ReplyError,
    readonly field?: Field,
  ) {}
}

/** A parsed expression or path takes far more than its text does. */
function definitionBytesOf({ definition, filter = "", fields, isOnJson }: Schema): number {
  const pathBytes = isOnJson ? [...fields.values()].reduce((sum, { location }) => sum + location.text.length, 0) : 0;
  return definition.flat().reduce((sum, word) => sum + 64 + word.length, 0) + 128 * (filter.length + pathBytes);
}

/** Everything that an index has derived from its documents. */
export class Contents {
  readonly documents: DocumentTable;
  readonly text: TextIndex;
  readonly tags = new Map<TagField, TagIndex>();
  readonly numbers = new Map<NumericField | GeoField, NumberIndex>();
  readonly vectors = new Map<VectorField, VectorIndex>();
  readonly sortKeys = new Map<Field, SortKeys>();
  /** The documents that lack a field, for each field with INDEXMISSING. */
  readonly missing = new Map<Field, Postings>();
  private readonly scores: NumberColumn | undefined;
  /** The text and tags so far of the document that is being added. */
  private textBytes = 0;
  private readonly parts: { remove(id: number): void }[];

  constructor(
    readonly schema: Schema,
    readonly account: Account,
  ) {
    this.documents = new DocumentTable(account);
    this.text = new TextIndex(schema, account);
    this.scores = schema.scoreField && new NumberColumn(account);
    for (const field of schema.fields.values()) {
      if (field.type === "TAG") this.tags.set(field, new TagIndex(field, account));
      if (field.type === "NUMERIC" || field.type === "GEO") this.numbers.set(field, new NumberIndex(account));
      if (field.type === "VECTOR") this.vectors.set(field, new VectorIndex(field, account));
      if (field.flags.has("SORTABLE") && field.type !== "NUMERIC")
        this.sortKeys.set(field, new SortKeys(field, account));
      if (field.flags.has("INDEXMISSING")) this.missing.set(field, new Postings());
    }
    const byField = [this.tags, this.numbers, this.vectors, this.sortKeys];
    this.parts = [this.text, ...byField.flatMap((parts) => [...parts.values()])];
    account.bytes += FIELD_BYTES * schema.fields.size + definitionBytesOf(schema);
  }

  /** The factor by which a document's rank is multiplied. */
  scoreOf(id: number): number {
    return this.scores === undefined ? this.schema.score : this.scores.get(id);
  }

  languageOf(document: Document): string {
    const { languageField, language } = this.schema;
    const name = languageField && document.cellAt(languageField);
    return (typeof name === "string" && languageNamed(name)) || language;
  }

  /** The key must be absent. If any value does not fit its field, nothing is added and the reason is returned. */
  add(document: Document, stamp: number): Misfit | undefined {
    const id = this.documents.add(document.key, stamp);
    const texts: string[][] = [];
    this.textBytes = 0;
    let field: Field | undefined;
    try {
      const language = this.languageOf(document);
      const { scoreField, score } = this.schema;
      if (scoreField !== undefined) this.scores?.add(id, Math.fround(toNumber(document.cellAt(scoreField)) ?? score));
      for (field of this.schema.fields.values()) this.addField(id, document, field, texts);
      this.text.add(id, texts, language);
      return undefined;
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
      this.text.add(id, [], "");
      this.remove(id);
      return new Misfit(error, field);
    }
  }

  remove(id: number): void {
    for (const part of this.parts) part.remove(id);
    for (const lacking of this.missing.values()) if (lacking.remove(id)) this.account.add(-ENTRY_BYTES);
    this.scores?.take(id);
    this.documents.remove(id);
  }

  /** A text field's values are only put in `texts`, since those fields are indexed together. */
  private addField(id: number, document: Document, field: Field, texts: string[][]): void {
    const values = document.valuesAt(field.location);
    if (values.length === 0 && field.flags.has("INDEXMISSING")) {
      this.account.add(ENTRY_BYTES);
      this.missing.get(field)?.add(id);
    }
    if (field.type === "VECTOR") this.vectors.get(field)?.add(id, vectorsOf(values, field));
    else if (field.type === "NUMERIC") this.numbers.get(field)?.add(id, numbersOf(values, field));
    else {
      const strings = textsOf(values, field);
      for (const { length } of strings) this.textBytes += length + 1;
      if (this.textBytes > DOCUMENT_TEXT_BYTES_MAX) throw TOO_MUCH_TEXT;
      const indexed = field.flags.has("NOINDEX") ? [] : strings;
      if (strings.length > 0) this.sortKeys.get(field)?.add(id, strings[0]);
      if (field.type === "TEXT") texts.push(indexed);
      else if (field.type === "TAG") this.tags.get(field)?.add(id, indexed);
      else this.numbers.get(field)?.add(id, placesOf(indexed, field));
    }
  }
}
