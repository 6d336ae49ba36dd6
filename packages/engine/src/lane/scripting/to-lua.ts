// A command's reply, as the script that called it sees it.
import { LuaTable, type LuaValue, reserve } from "@onelane/lua";
import type { Aggregate, Protocol, Reply } from "../../base/protocol/reply.js";
import { formatDouble } from "../../base/text/doubles.js";
import { commandErrorTable } from "./errors.js";

const ELEMENT_BYTES = 16;

export const tagged = (tag: string, value: LuaValue) => new LuaTable(undefined, [tag, value]);

const missing = (protocol: Protocol) => (protocol === 2 ? false : undefined);

function list(items: readonly Reply[], protocol: Protocol): LuaTable {
  reserve(items.length * ELEMENT_BYTES);
  const values = new Array<LuaValue>(items.length);
  for (let at = 0; at < items.length; at++) {
    const item = items[at];
    values[at] = typeof item === "string" ? item : toLua(item, protocol);
  }
  return protocol === 2 ? new LuaTable(values) : LuaTable.fromList(values);
}

function aggregate({ kind, items }: Aggregate, protocol: Protocol): LuaTable {
  if (protocol === 2 || kind === "push" || kind === "several") return list(items, protocol);
  const table = new LuaTable();
  if (kind === "set") {
    for (const item of items) table.set(toLua(item, protocol), true);
    return tagged(kind, table);
  }
  for (let at = 0; at < items.length; at += 2) {
    if (kind === "map") table.set(toLua(items[at], protocol), toLua(items[at + 1], protocol));
    else table.set(at / 2 + 1, list(items.slice(at, at + 2), protocol));
  }
  return kind === "map" ? tagged(kind, table) : table;
}

function typed(reply: Extract<Reply, { kind: string }>, protocol: Protocol): LuaValue {
  switch (reply.kind) {
    case "status":
      return tagged("ok", reply.text);
    case "error":
      return commandErrorTable(reply);
    case "null-array":
      return missing(protocol);
    case "double":
      return protocol === 2 ? (reply.spelling ?? formatDouble(reply.value)) : tagged("double", reply.value);
    case "bignumber":
      return protocol === 2 ? reply.digits : tagged("big_number", reply.digits);
    case "verbatim":
      if (protocol === 2) return reply.text;
      return tagged("verbatim_string", LuaTable.fromRecord({ string: reply.text, format: reply.format }));
    case "lent-bytes":
      return reply.bytes.toString("latin1");
    default:
      return aggregate(reply, protocol);
  }
}

/** `protocol` is the one that the script has chosen with `redis.setresp`, not its caller's. */
export function toLua(reply: Reply, protocol: Protocol): LuaValue {
  if (typeof reply === "string" || typeof reply === "number") return reply;
  if (reply === null) return missing(protocol);
  if (typeof reply === "bigint") return Number(reply);
  if (typeof reply === "boolean") return protocol === 2 ? Number(reply) : reply;
  return Array.isArray(reply) ? list(reply, protocol) : typed(reply, protocol);
}
