import { err, SYNTAX } from "../../base/protocol/errors.js";
import type { Reply } from "../../base/protocol/reply.js";
import { byteOf, wordAt, wordToText } from "../../base/text/bits.js";
import { keyword } from "../../base/text/bytes.js";
import { type Int64, toInt64 } from "../../base/text/integers.js";
import { StringEditor, type StringView } from "../../data/types/string.js";
import type { Client } from "../../lane/dispatch/client.js";
import { type FoundKey, foundKeys, oneKey } from "../../lane/table/key-specs.js";
import { int64Arg, Options, rangedArg } from "../arguments.js";
import { defineCommands } from "../define.js";
import { bitOffsetArg } from "./offsets.js";

const BAD_TYPE = err("Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.");
const OPERAND_COUNTS = new Map(Object.entries({ get: 2, set: 3, incrby: 3, overflow: 1 }));

type Overflow = "wrap" | "sat" | "fail";

/** An integer of any width at any bit offset. */
class Field {
  readonly startByte: number;
  readonly endByte: number;
  /** The number of bits that follow the field in its last byte. */
  private readonly shift: bigint;

  constructor(
    private readonly isSigned: boolean,
    private readonly bits: number,
    offset: number,
  ) {
    this.startByte = byteOf(offset);
    this.endByte = byteOf(offset + bits - 1) + 1;
    this.shift = BigInt(8 * this.endByte - offset - bits);
  }

  read(string: StringView): bigint {
    return this.wrap(wordAt(string, this.startByte, this.endByte) >> this.shift);
  }

  /** The bytes from `startByte` on, with `value` in place of the field's `previous` one. */
  patch(string: StringView, previous: bigint, value: bigint): string {
    const flipped = BigInt.asUintN(this.bits, previous ^ value) << this.shift;
    return wordToText(wordAt(string, this.startByte, this.endByte) ^ flipped, this.endByte - this.startByte);
  }

  /** Redis reads a negative value for an unsigned field as a huge one, so it saturates upwards. */
  given(value: bigint): bigint {
    return this.isSigned ? value : BigInt.asUintN(64, value);
  }

  fit(value: bigint, overflow: Overflow): bigint | undefined {
    const wrapped = this.wrap(value);
    if (wrapped === value || overflow === "wrap") return wrapped;
    if (overflow === "fail") return undefined;
    const limit = 1n << BigInt(this.isSigned ? this.bits - 1 : this.bits);
    if (value > 0n) return limit - 1n;
    return this.isSigned ? -limit : 0n;
  }

  private wrap(value: bigint): bigint {
    return this.isSigned ? BigInt.asIntN(this.bits, value) : BigInt.asUintN(this.bits, value);
  }
}

interface Operation {
  readonly action: string;
  readonly field: Field;
  readonly operand: bigint;
  readonly overflow: Overflow;
}

function fieldArg(client: Client, type: string, offset: string): Field {
  const isSigned = type[0] === "i";
  if (!isSigned && type[0] !== "u") throw BAD_TYPE;
  const bits = rangedArg(type.slice(1), 1, isSigned ? 64 : 63, BAD_TYPE);
  const start = offset[0] === "#" ? bitOffsetArg(client, offset.slice(1), bits) : bitOffsetArg(client, offset);
  return new Field(isSigned, bits, start);
}

function overflowArg(word: string): Overflow {
  if (word === "wrap" || word === "sat" || word === "fail") return word;
  throw err("Invalid OVERFLOW type specified");
}

function parseOperations(client: Client, options: Options): Operation[] {
  const operations: Operation[] = [];
  let overflow: Overflow = "wrap";
  while (options.remaining > 0) {
    const action = options.keyword();
    if (options.remaining < (OPERAND_COUNTS.get(action) ?? Infinity)) throw SYNTAX;
    if (action === "overflow") {
      overflow = overflowArg(options.keyword());
    } else {
      const field = fieldArg(client, options.next(), options.next());
      operations.push({ action, field, overflow, operand: action === "get" ? 0n : BigInt(int64Arg(options.next())) });
    }
  }
  return operations;
}

function perform(editor: StringEditor, { action, field, operand, overflow }: Operation): bigint | undefined {
  const string = editor.current ?? "";
  const previous = field.read(string);
  if (action === "get") return previous;
  const value = field.fit(action === "set" ? field.given(operand) : previous + operand, overflow);
  if (value === undefined) return undefined;
  if (value !== previous) editor.write(field.startByte, field.patch(string, previous, value));
  return action === "set" ? previous : value;
}

function runOperations(client: Client, args: string[], mayWrite: boolean): Reply {
  const operations = parseOperations(client, new Options(args, 1));
  const writes = operations.filter(({ action }) => action !== "get");
  if (writes.length > 0 && !mayWrite) throw err("BITFIELD_RO only supports the GET subcommand");
  if (writes.length === 0 && mayWrite) client.db.countRead(args[0]);
  const editor = new StringEditor(client.db, args[0]);
  const { shared } = client.db;
  const { changeCount } = shared;
  // The string grows first, even for a write that then fails or changes nothing.
  const length = writes.reduce((longest, { field }) => Math.max(longest, field.endByte), 0);
  if (length > (editor.current?.length ?? 0)) editor.write(length, "");
  const results = operations.map((operation) => perform(editor, operation));
  if (operations.some(({ action }, at) => action !== "get" && results[at] !== undefined)) editor.finish("setbit");
  shared.countAsOneChange(changeCount);
  return results.map((result) => (result === undefined ? null : (toInt64(result) as Int64)));
}

function findKey(args: readonly string[]): FoundKey[] {
  const actionAt = (at: number) => keyword(args[at] ?? "");
  let at = 1;
  while (actionAt(at) === "get" || actionAt(at) === "overflow") at += 1 + (OPERAND_COUNTS.get(actionAt(at)) ?? 0);
  return [{ position: 1, use: at === args.length ? "RO access" : "RW access update" }];
}

export const bitFieldCommands = defineCommands("bitmap", [
  {
    name: "bitfield",
    summary: "Reads, sets and adds to integers of any width inside a string.",
    syntax:
      "key [GET encoding offset | [OVERFLOW <WRAP | SAT | FAIL>] <SET encoding offset integer | INCRBY encoding offset increment>]...",
    arity: -2,
    flags: ["write", "denyoom"],
    keys: [foundKeys("RW access update", findKey, 1)],
    run: (client, args) => runOperations(client, args, true),
  },
  {
    name: "bitfield_ro",
    summary: "Reads integers of any width inside a string.",
    syntax: "key [GET encoding offset]...",
    arity: -2,
    flags: ["readonly", "fast"],
    keys: oneKey("RO access"),
    run: (client, args) => runOperations(client, args, false),
  },
]);
