import { stringBytes } from "../../../base/text/bytes.js";
import type { TagField } from "../schema/schema.js";
import { toLowerCase } from "../text/letter-case.js";
import { forEachTag } from "../text/words.js";
import type { Account } from "./account.js";
import { Column } from "./columns.js";
import { VarintReader, VarintWriter } from "./varints.js";
import { Term, Vocabulary } from "./vocabulary.js";

export class TagIndex {
  readonly vocabulary: Vocabulary;
  /** The numbers of each document's tags, as varints. */
  private readonly tags: Column<string>;
  private readonly writer = new VarintWriter();

  constructor(
    private readonly field: TagField,
    private readonly account: Account,
  ) {
    this.vocabulary = new Vocabulary(account, Term);
    this.tags = new Column(account);
  }

  /** The form in which a tag is stored and looked up. */
  normalize(tag: string): string {
    return this.field.flags.has("CASESENSITIVE") ? tag : toLowerCase(tag);
  }

  add(id: number, texts: readonly string[]): void {
    const { vocabulary, field } = this;
    const terms = new Set<Term>();
    for (const text of texts) {
      forEachTag(text, field.separator, (tag) => {
        if (tag !== "" || field.flags.has("INDEXEMPTY")) terms.add(vocabulary.intern(this.normalize(tag)));
      });
    }
    if (terms.size === 0) return;
    for (const term of terms) {
      vocabulary.post(term, id);
      this.writer.write(term.number);
    }
    const numbers = this.writer.take();
    this.account.add(stringBytes(numbers));
    this.tags.add(id, numbers);
  }

  remove(id: number): void {
    const numbers = this.tags.take(id);
    if (numbers === undefined) return;
    this.account.add(-stringBytes(numbers));
    for (const reader = new VarintReader(numbers); reader.hasMore; ) this.vocabulary.retract(reader.read(), id);
  }
}
