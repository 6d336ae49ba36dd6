// A script's result, as its caller sees it.
import { LuaTable, type LuaValue, reserve } from "@onelane/lua";
import { err } from "../../base/protocol/errors.js";
import {
  BigNumber,
  Double,
  mapReply,
  type Protocol,
  type Reply,
  Status,
  setReply,
  Verbatim,
} from "../../base/protocol/reply.js";
import { INT64_MAX, INT64_MIN, type Int64 } from "../../base/text/integers.js";
import { clipLine, errorReplyFor, fatal, trimLineEnds } from "./errors.js";
import { REPLY_BYTES_MAX, REPLY_DEPTH_MAX } from "./limits.js";

const TOO_DEEP = err("reached lua stack limit");
const ELEMENT_BYTES = 32;
/** A table that holds itself twice has countless too-deep paths. Charging this for each ends the walk early. */
const TOO_DEEP_BYTES = REPLY_BYTES_MAX / 1000;
const FORMAT_LENGTH = 3;

/** Imitates C's cast to a 64-bit integer. C leaves overflow to the processor, and we clamp as arm64 does. */
function truncate(value: number): Int64 {
  const whole = Math.trunc(value) || 0;
  if (Number.isSafeInteger(whole)) return whole;
  if (whole > INT64_MAX) return INT64_MAX;
  return whole < INT64_MIN ? INT64_MIN : BigInt(whole);
}

function scalar(value: LuaValue, protocol: Protocol): Reply {
  if (typeof value === "string") return value;
  if (typeof value === "number") return truncate(value);
  if (typeof value !== "boolean") return null;
  if (protocol === 3) return value;
  return value ? 1 : null;
}

/** Converts a table, and bounds the reply: one table can appear many times, so a small result can expand hugely. */
class TableWalk {
  private bytes = 0;

  constructor(private readonly protocol: Protocol) {}

  convert(value: LuaValue, depth: number): Reply {
    this.charge(typeof value === "string" ? ELEMENT_BYTES + value.length : ELEMENT_BYTES);
    if (!(value instanceof LuaTable)) return scalar(value, this.protocol);
    if (depth === REPLY_DEPTH_MAX) {
      this.charge(TOO_DEEP_BYTES);
      return TOO_DEEP;
    }
    if (value.entries.length === 0) return this.sequence(value, depth + 1);
    return this.single(value) ?? this.collection(value, depth + 1);
  }

  private charge(bytes: number): void {
    this.bytes += bytes;
    if (this.bytes > REPLY_BYTES_MAX) throw fatal(`A script's reply may take at most ${REPLY_BYTES_MAX} bytes`);
  }

  private text(table: LuaTable, field: string): string | undefined {
    const value = table.getField(field);
    if (typeof value !== "string") return undefined;
    this.charge(value.length);
    reserve(value.length);
    return value;
  }

  /** Converts a table that stands for one typed value, such as `{ok = ...}`. Fields are tried in Redis's order. */
  private single(table: LuaTable): Reply | undefined {
    const error = this.text(table, "err");
    if (error !== undefined) return errorReplyFor(table, trimLineEnds(clipLine(error)));
    const status = this.text(table, "ok");
    if (status !== undefined) return new Status(clipLine(status));
    const double = table.getField("double");
    if (typeof double === "number") return new Double(double);
    const digits = this.text(table, "big_number");
    if (digits !== undefined) return new BigNumber(clipLine(digits));
    const verbatim = table.getField("verbatim_string");
    return verbatim instanceof LuaTable ? this.verbatim(verbatim) : undefined;
  }

  private verbatim(fields: LuaTable): Verbatim | undefined {
    const format = this.text(fields, "format");
    const text = this.text(fields, "string");
    if (format === undefined || text === undefined) return undefined;
    return new Verbatim(text, clipLine(format.slice(0, FORMAT_LENGTH)).padEnd(FORMAT_LENGTH));
  }

  private collection(table: LuaTable, depth: number): Reply {
    const map = table.getField("map");
    if (map instanceof LuaTable) return mapReply(this.entries(map, depth, true));
    const set = table.getField("set");
    return set instanceof LuaTable ? setReply(this.entries(set, depth, false)) : this.sequence(table, depth);
  }

  private sequence(table: LuaTable, depth: number): Reply[] {
    const values = table.sequence();
    reserve((values.length + 1) * ELEMENT_BYTES);
    return values.map((value) => this.convert(value, depth));
  }

  private entries(table: LuaTable, depth: number, withValues: boolean): Reply[] {
    const items: Reply[] = [];
    for (const [key, value] of table) {
      reserve(2 * ELEMENT_BYTES);
      items.push(this.convert(key, depth));
      if (withValues) items.push(this.convert(value, depth));
    }
    return items;
  }
}

/** Call it within the script's run, so that the run's limits apply. `protocol` is the one that the script chose. */
export function toReply(value: LuaValue, protocol: Protocol): Reply {
  return value instanceof LuaTable ? new TableWalk(protocol).convert(value, 0) : scalar(value, protocol);
}
