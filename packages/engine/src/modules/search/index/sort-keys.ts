import { detach, stringBytes } from "../../../base/text/bytes.js";
import type { Field } from "../schema/schema.js";
import { toLowerCase } from "../text/letter-case.js";
import type { Account } from "./account.js";
import { Column } from "./columns.js";

/** The text by which each document sorts in a SORTABLE field. Without it, sorting must look up every key. */
export class SortKeys {
  private readonly texts: Column<string>;

  constructor(
    private readonly field: Field,
    private readonly account: Account,
  ) {
    this.texts = new Column(account);
  }

  get(id: number): string | undefined {
    return this.texts.get(id);
  }

  add(id: number, text: string): void {
    const { flags } = this.field;
    const key = detach(flags.has("UNF") || flags.has("CASESENSITIVE") ? text : toLowerCase(text));
    this.account.add(stringBytes(key));
    this.texts.add(id, key);
  }

  remove(id: number): void {
    const key = this.texts.take(id);
    if (key !== undefined) this.account.add(-stringBytes(key));
  }
}
