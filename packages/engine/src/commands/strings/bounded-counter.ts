// INCREX: one step of a counter that has bounds and a lifetime.

import { err, SYNTAX } from "../../base/protocol/errors.js";
import type { Reply } from "../../base/protocol/reply.js";
import type { Int64 } from "../../base/text/integers.js";
import { readString } from "../../data/types/string.js";
import type { Client } from "../../lane/dispatch/client.js";
import { Options } from "../arguments.js";
import { EXPIRY_SYNTAX, type ExpiryUnit, expireOnArrival, expiryArg, isExpiryUnit } from "../expiry-times.js";
import { type Arithmetic, DECIMALS, INTEGERS } from "./arithmetic.js";

export const INCREX_SYNTAX = `key [BYFLOAT amount | BYINT increment] [SATURATE] [LBOUND bound] [UBOUND bound] [${EXPIRY_SYNTAX} | PERSIST] [ENX]`;

interface Request {
  kind?: "byint" | "byfloat";
  increment: string;
  lbound?: string;
  ubound?: string;
  saturates: boolean;
  expiry?: { readonly unit: ExpiryUnit; readonly amount: string };
  persists: boolean;
  /** ENX: the expiry time is only for a key that has none. */
  keepsExpiry: boolean;
}

/** Unlike SET, INCREX does not let an option be repeated. */
function parseRequest(options: Options): Request {
  const request: Request = { increment: "1", saturates: false, persists: false, keepsExpiry: false };
  while (options.remaining > 0) {
    const word = options.keyword();
    const hasLifetime = request.expiry !== undefined || request.persists;
    if ((word === "byint" || word === "byfloat") && request.kind === undefined) {
      request.kind = word;
      request.increment = options.next();
      // Redis 8.8 reports a bad increment before anything that is wrong with a later option.
      (word === "byint" ? INTEGERS : DECIMALS).increment(request.increment);
    } else if ((word === "lbound" || word === "ubound") && request[word] === undefined) {
      request[word] = options.next();
    } else if (word === "saturate" && !request.saturates) {
      request.saturates = true;
    } else if (isExpiryUnit(word) && !hasLifetime) {
      request.expiry = { unit: word, amount: options.next() };
    } else if (word === "persist" && !hasLifetime && !request.keepsExpiry) {
      request.persists = true;
    } else if (word === "enx" && !request.keepsExpiry && !request.persists) {
      request.keepsExpiry = true;
    } else {
      throw SYNTAX;
    }
  }
  return request;
}

function expiryOf({ expiry, keepsExpiry }: Request, { lane }: Client): Int64 | undefined {
  if (expiry !== undefined) return expiryArg(expiry.amount, expiry.unit, lane.nowMs, "increx");
  if (keepsExpiry) throw err("ENX flag requires an expiration");
  return undefined;
}

function store(client: Client, key: string, text: string, event: string, request: Request, atMs?: Int64): void {
  const { db } = client;
  const hadExpiry = db.expiryOf(key) !== undefined;
  if (request.persists && hadExpiry) {
    db.set(key, text);
    db.notify("string", event, key);
    db.notify("generic", "persist", key);
    client.journalAs("SET", [key, text]);
  } else if (atMs === undefined || (request.keepsExpiry && hadExpiry)) {
    db.set(key, text, "keep");
    db.notify("string", event, key);
    client.journalAs("SET", [key, text, "KEEPTTL"]);
  } else if (db.isPast(atMs)) {
    expireOnArrival(client, key);
  } else {
    db.set(key, text, atMs);
    db.notify("string", event, key);
    db.notify("generic", "expire", key);
    client.journalAs("SET", [key, text, "PXAT", String(atMs)]);
  }
}

function increment<T>(client: Client, key: string, request: Request, numbers: Arithmetic<T>): Reply {
  const lower = request.lbound === undefined ? numbers.min : numbers.bound(request.lbound, "LBOUND");
  const upper = request.ubound === undefined ? numbers.max : numbers.bound(request.ubound, "UBOUND");
  if (numbers.isLess(upper, lower)) throw err("LBOUND can't be greater than UBOUND");
  const atMs = expiryOf(request, client);
  const current = numbers.stored(readString(client.db, key) ?? "0");
  const sum = numbers.add(current, numbers.increment(request.increment));
  const passedBound = numbers.isLess(sum, lower) ? lower : numbers.isLess(upper, sum) ? upper : undefined;
  const isRefused = passedBound !== undefined && !request.saturates;
  const result = isRefused ? current : (passedBound ?? sum);
  const applied = numbers.format(numbers.subtract(result, current));
  const text = numbers.format(result);
  if (!isRefused) store(client, key, text, numbers.event, request, atMs);
  return [numbers.reply(text), numbers.reply(applied)];
}

export function incrementWithinBounds(client: Client, args: string[]): Reply {
  const request = parseRequest(new Options(args, 1));
  return request.kind === "byfloat"
    ? increment(client, args[0], request, DECIMALS)
    : increment(client, args[0], request, INTEGERS);
}
