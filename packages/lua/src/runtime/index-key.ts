// V8 salts the hash of most strings, but a client could choose other keys that all collide in a Map. Each look-up would
// then walk all of them at the price of one step, and so put off the check of the time limit.
import { hash, randomInt } from "node:crypto";
import type { LuaValue } from "./values.js";

/** V8 hashes a longer string by its length alone. */
const HASHED_LENGTH_MAX = 16_383;

/** No script can observe it, so it need not come from the host. */
const SALT = randomInt(2 ** 30);
const bits = new DataView(new ArrayBuffer(8));

const isInt32 = (value: number): boolean => (value | 0) === value;

/** Integers stay integers, and other numbers swap places in pairs, so no two keys become one. */
function salted(key: number): number {
  if (isInt32(key)) return key ^ SALT;
  bits.setFloat64(0, key);
  bits.setInt32(4, bits.getInt32(4) ^ SALT);
  const partner = bits.getFloat64(0);
  return isInt32(partner) || Number.isNaN(partner) ? key : partner;
}

/** What stands for a key in a table's Map. A digest starts with a character that no Lua string holds. */
export function indexKey(key: LuaValue): LuaValue {
  if (typeof key === "number") return salted(key);
  return typeof key === "string" && key.length > HASHED_LENGTH_MAX ? `\u0100${hash("sha256", key)}` : key;
}
