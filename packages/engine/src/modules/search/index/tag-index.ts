import type { TagField } from "../schema/schema.js";
import { toLowerCase } from "../text/letter-case.js";
import { forEachTag } from "../text/words.js";
import type { Account } from "./account.js";
import { Column } from "./columns.js";
import { Term, Vocabulary } from "./vocabulary.js";

const listBytes = (terms: readonly Term[]) => 48 + 8 * terms.length;

export class TagIndex {
  readonly vocabulary: Vocabulary;
  /** Most documents have one tag, which needs no array. */
  private readonly tags: Column<Term | Term[]>;

  constructor(
    private readonly field: TagField,
    private readonly account: Account,
  ) {
    this.vocabulary = new Vocabulary(account, (text) => new Term(text));
    this.tags = new Column(account);
  }

  /** The form in which a tag is stored and looked up. */
  normalize(tag: string): string {
    return this.field.flags.has("CASESENSITIVE") ? tag : toLowerCase(tag);
  }

  add(id: number, texts: readonly string[]): void {
    const { vocabulary, field } = this;
    const distinct = new Set<Term>();
    for (const text of texts) {
      forEachTag(text, field.separator, (tag) => {
        if (tag !== "" || field.flags.has("INDEXEMPTY")) distinct.add(vocabulary.intern(this.normalize(tag)));
      });
    }
    const terms = [...distinct];
    for (const term of terms) vocabulary.post(term, id);
    if (terms.length > 1) this.account.add(listBytes(terms));
    if (terms.length > 0) this.tags.add(id, terms.length === 1 ? terms[0] : terms);
  }

  remove(id: number): void {
    const held = this.tags.take(id) ?? [];
    const terms = Array.isArray(held) ? held : [held];
    for (const term of terms) this.vocabulary.retract(term, id);
    if (terms.length > 1) this.account.add(-listBytes(terms));
  }
}
