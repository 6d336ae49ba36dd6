import { DATA_DEPTH_MAX } from "../../limits.js";
import { spend } from "../../runtime/budget.js";
import { runtimeError } from "../../runtime/error.js";
import { LuaTable } from "../../runtime/table.js";
import type { LuaValue } from "../../runtime/values.js";
import { Scanner } from "./scanner.js";
import { ARRAY_MARK, type Settings } from "./settings.js";
import { Byte } from "./syntax.js";

const STEPS_PER_VALUE = 12;

function arrayMetatable(): LuaTable {
  const metatable = new LuaTable(undefined, [ARRAY_MARK, true]);
  metatable.isReadOnly = true;
  return metatable;
}

class Decoder extends Scanner {
  private readonly depthMax: number;
  private readonly marksArrays: boolean;

  constructor(text: string, settings: Settings) {
    super(text, settings.decodesInvalidNumbers === true);
    this.depthMax = Math.min(settings.decodeDepthMax, DATA_DEPTH_MAX);
    this.marksArrays = settings.marksDecodedArrays === true;
  }

  document(): LuaValue {
    const value = this.value(1);
    this.expect(Byte.End, "the end");
    return value;
  }

  private value(depth: number): LuaValue {
    spend(STEPS_PER_VALUE);
    const code = this.peek();
    if (code !== Byte.OpenBrace && code !== Byte.OpenBracket) return this.scalar("value");
    this.at++;
    if (depth > this.depthMax)
      throw runtimeError(`Found too many nested data structures (${depth}) at character ${this.at}`);
    return code === Byte.OpenBrace ? this.object(depth) : this.array(depth);
  }

  private object(depth: number): LuaTable {
    const table = new LuaTable();
    if (this.take(Byte.CloseBrace)) return table;
    do {
      if (this.peek() !== Byte.Quote) throw this.unexpected("object key string");
      const key = this.key("object key string");
      this.expect(Byte.Colon, "colon");
      table.set(key, this.value(depth + 1));
    } while (this.take(Byte.Comma));
    this.expect(Byte.CloseBrace, "comma or object end");
    return table;
  }

  private array(depth: number): LuaTable {
    const table = new LuaTable();
    if (this.marksArrays) table.metatable = arrayMetatable();
    if (this.take(Byte.CloseBracket)) return table;
    do table.set(table.array.length + 1, this.value(depth + 1));
    while (this.take(Byte.Comma));
    this.expect(Byte.CloseBracket, "comma or array end");
    return table;
  }

  private take(code: Byte): boolean {
    if (this.peek() !== code) return false;
    this.at++;
    return true;
  }

  private expect(code: Byte, expected: string): void {
    if (!this.take(code)) throw this.unexpected(expected);
  }
}

export function decodeJson(text: string, settings: Settings): LuaValue {
  if (text.length >= 2 && (text.charCodeAt(0) === 0 || text.charCodeAt(1) === 0)) {
    throw runtimeError("JSON parser does not support UTF-16 or UTF-32");
  }
  spend(text.length);
  return new Decoder(text, settings).document();
}
