import { err, NOT_FLOAT, NOT_INTEGER, SYNTAX } from "../base/protocol/errors.js";
import type { ReplyError } from "../base/protocol/reply.js";
import { isKeyword, keyword } from "../base/text/bytes.js";
import { parseDouble } from "../base/text/doubles.js";
import { type Int64, parseInt64 } from "../base/text/integers.js";
import type { Database } from "../data/keyspace/database.js";
import type { Client } from "../lane/dispatch/client.js";

const INT32_LIMIT = 2 ** 31;

export function int64Arg(text: string, error = NOT_INTEGER): Int64 {
  const value = parseInt64(text);
  if (value === undefined) throw error;
  return value;
}

/** For indexes and counts, where nothing is lost by rounding beyond 2^53. */
export function integerArg(text: string, error = NOT_INTEGER): number {
  return Number(int64Arg(text, error));
}

/** If `error` is given, it is thrown both for a value out of range and for text that is not an integer. */
export function rangedArg(text: string, min: Int64, max: Int64, error?: ReplyError): number {
  const value = int64Arg(text, error);
  if (value < min || value > max) throw error ?? err(`value is out of range, value must between ${min} and ${max}`);
  return Number(value);
}

/** Turns an inclusive range, whose negative bounds count from the end, into a half-open one within `size`. */
export function clampRange(first: number, last: number, size: number): [number, number] {
  const start = first < 0 ? Math.max(size + first, 0) : first;
  const stop = Math.min(last < 0 ? size + last + 1 : last + 1, size);
  return start < stop ? [start, stop] : [0, 0];
}

export function doubleArg(text: string, error = NOT_FLOAT): number {
  const value = parseDouble(text);
  if (value === undefined) throw error;
  return value;
}

/** Reads one of two words, which are given in lower case. Returns true for the first. */
export function switchArg(text: string, on = "on", off = "off", error = SYNTAX): boolean {
  const word = keyword(text);
  if (word !== on && word !== off) throw error;
  return word === on;
}

/** One of `words`, which are given in lower case. */
export function choiceArg<Word extends string>(text: string, words: readonly Word[]): Word {
  const given = keyword(text);
  const word = words.find((candidate) => candidate === given);
  if (word === undefined) throw SYNTAX;
  return word;
}

/** Accepts any 32-bit integer. `databaseAt` checks whether such a database exists. */
export function databaseIndexArg(text: string, error?: ReplyError): number {
  return rangedArg(text, -INT32_LIMIT, INT32_LIMIT - 1, error);
}

export function databaseAt({ lane }: Client, index: number): Database {
  const { databases } = lane.keyspace;
  if (index < 0 || index >= databases.length) throw err("DB index is out of range");
  return databases[index];
}

/** Steps through a command's options. */
export class Options {
  constructor(
    private readonly args: readonly string[],
    private at = 0,
  ) {}

  get remaining(): number {
    return this.args.length - this.at;
  }

  /** Takes the next argument, or throws a syntax error if there is none. */
  next(): string {
    if (this.remaining <= 0) throw SYNTAX;
    return this.args[this.at++];
  }

  keyword(): string {
    return keyword(this.next());
  }

  /** Takes the next argument if it is this word, given in lower case. */
  accept(word: string): boolean {
    if (this.remaining <= 0 || !isKeyword(this.args[this.at], word)) return false;
    this.at++;
    return true;
  }

  rest(): string[] {
    const rest = this.args.slice(this.at);
    this.at = this.args.length;
    return rest;
  }

  end(): void {
    if (this.remaining > 0) throw SYNTAX;
  }
}
