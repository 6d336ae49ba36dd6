import { LuaTable, type LuaValue, toText, typeName } from "@onelane/lua";
import type { Reply } from "../../base/protocol/reply.js";
import { formatDouble } from "../../base/text/doubles.js";
import { quoteWord } from "../../base/text/words.js";

/** Tables are shown only to this depth, which also stops a table that contains itself. */
const TABLE_DEPTH_MAX = 8;
const PLAIN_WORD = /^[!#-&(-[\]-~]+$/;

/** Builds one printable line from values of any size. It stops reading once the line is full, to bound its cost. */
export class Excerpt {
  private text = "";

  constructor(private readonly bytesMax: number) {}

  get isCut(): boolean {
    return this.text.length > this.bytesMax;
  }

  toString(): string {
    return this.isCut ? `${this.text.slice(0, this.bytesMax)} ...` : this.text;
  }

  /** A command's words, quoted only where redis-cli would need that. */
  words(words: readonly string[]): this {
    return this.join(words, " ", (whole) => {
      const word = this.clip(whole);
      this.add(PLAIN_WORD.test(word) ? word : quoteWord(word));
    });
  }

  reply(reply: Reply): this {
    if (typeof reply === "string") return this.quoted(reply);
    if (reply === null || typeof reply !== "object") return this.add(String(reply ?? "NULL"));
    if (Array.isArray(reply)) return this.replies(reply);
    switch (reply.kind) {
      case "status":
        return this.quoted(`+${this.clip(reply.text)}`);
      case "error":
        return this.quoted(`-${this.clip(reply.message)}`);
      case "null-array":
        return this.add("NULL");
      case "double":
        return this.add(reply.spelling ?? formatDouble(reply.value));
      case "bignumber":
        return this.add(reply.digits);
      case "verbatim":
        return this.quoted(reply.text);
      case "lent-bytes":
        return this.quoted(reply.bytes.toString("latin1"));
      default:
        return this.replies(reply.items);
    }
  }

  luaValues(values: readonly LuaValue[]): this {
    return this.join(values, ", ", (value) => this.luaValue(value, 0));
  }

  /** It runs no metamethod, so that showing a value cannot change what the script does. */
  private luaValue(value: LuaValue, depth: number): this {
    if (typeof value === "string") return this.quoted(value);
    if (typeof value === "boolean") return this.add(String(value));
    if (!(value instanceof LuaTable)) return this.add(toText(value) ?? typeName(value));
    if (depth === TABLE_DEPTH_MAX) return this.add("{...}");
    this.add("{");
    let separator = "";
    for (let cursor = value.advance(-1); cursor >= 0 && !this.isCut; cursor = value.advance(cursor)) {
      this.add(`${separator}[`).luaValue(value.keyAt(cursor), depth + 1);
      this.add("]=").luaValue(value.valueAt(cursor), depth + 1);
      separator = ", ";
    }
    return this.add("}");
  }

  private replies(items: readonly Reply[]): this {
    return this.add("[")
      .join(items, ", ", (item) => this.reply(item))
      .add("]");
  }

  private join<Item>(items: readonly Item[], separator: string, show: (item: Item) => void): this {
    for (let at = 0; at < items.length && !this.isCut; at++) {
      if (at > 0) this.add(separator);
      show(items[at]);
    }
    return this;
  }

  private quoted(text: string): this {
    return this.add(quoteWord(this.clip(text)));
  }

  private add(text: string): this {
    if (!this.isCut) this.text += this.clip(text);
    return this;
  }

  /** One byte more than fits is kept, so that `isCut` notices. */
  private clip(text: string): string {
    return text.slice(0, this.bytesMax + 1);
  }
}
