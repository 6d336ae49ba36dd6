// BITOP. A source that is shorter than the longest counts as padded with zeros.

import { err } from "../../base/protocol/errors.js";
import { type BitOperator, combineBits, tallyBits } from "../../base/text/bits.js";
import { MutableString, viewBytes, viewString } from "../../data/types/string.js";
import type { Client } from "../../lane/dispatch/client.js";
import { choiceArg } from "../arguments.js";
import { storeResult } from "../storing.js";

const CLASSIC_OPERATORS = ["and", "or", "xor", "not"] as const;
/** These operators combine the first source with the union of all the others. */
const ONE_SIDED_OPERATORS = ["diff", "diff1", "andor"] as const;
const OPERATORS = [...CLASSIC_OPERATORS, ...ONE_SIDED_OPERATORS, "one"] as const;
const JOURNAL_PIECE_BYTES = 2 ** 24;

type Operator = (typeof OPERATORS)[number];
type Source = string | MutableString;

const isAmong = (operator: Operator, operators: readonly Operator[]) => operators.includes(operator);

/** `result` starts as zeros. */
function compute(operator: Operator, result: Buffer, sources: readonly Source[]): void {
  const combineAll = (step: BitOperator, some: readonly Source[]) => {
    for (const source of some) combineBits(step, result, viewBytes(source));
  };
  if (operator === "one") {
    const seen = new Uint8Array(result.length);
    for (const source of sources) tallyBits(result, seen, viewBytes(source));
  } else if (operator === "diff") {
    combineAll("or", [sources[0]]);
    combineAll("and-not", sources.slice(1));
  } else if (operator === "diff1" || operator === "andor") {
    combineAll("or", sources.slice(1));
    combineAll(operator === "diff1" ? "and-not" : "and", [sources[0]]);
  } else {
    if (operator === "and" || operator === "not") result.fill(0xff);
    combineAll(operator === "not" ? "xor" : operator, sources);
  }
}

/** The result is journalled in pieces, since the longest bitmap is longer than V8's longest string. */
function journalResult(client: Client, key: string, result: MutableString): void {
  if (result.length === 0) client.journalAs("DEL", [key]);
  for (let at = 0; at < result.length; at += JOURNAL_PIECE_BYTES) {
    client.journalAs(at === 0 ? "SET" : "APPEND", [key, result.slice(at, at + JOURNAL_PIECE_BYTES)]);
  }
}

export function combine(client: Client, [operatorText, destination, ...keys]: string[]): number {
  const { db } = client;
  const { room, journal } = db.shared;
  const operator = choiceArg(operatorText, OPERATORS);
  if (operator === "not" && keys.length > 1) throw err("BITOP NOT must be called with a single source key.");
  if (isAmong(operator, ONE_SIDED_OPERATORS) && keys.length < 2) {
    throw err(`BITOP ${operator.toUpperCase()} must be called with at least two source keys.`);
  }
  const sources = keys.map((key) => viewString(db, key) ?? "");
  const longest = sources.reduce((most, { length }) => Math.max(most, length), 0);
  // A replica older than Redis 8.2 knows only the classic operators, so for the others it is sent the result.
  const journalsResult = journal.isRecording && !isAmong(operator, CLASSIC_OPERATORS);
  room.reserveData(longest);
  if (journalsResult || operator === "one") room.reserveScratch(2 * longest);
  const result = new MutableString();
  result.extendTo(longest);
  compute(operator, result.buffer, sources);
  storeResult(db, destination, result.length === 0 ? "" : result, "set");
  if (journalsResult && db.shared.hasChanged) journalResult(client, destination, result);
  return result.length;
}
