import { err } from "../base/protocol/errors.js";
import { addInt64, formatInteger, type Int64, multiplyInt64 } from "../base/text/integers.js";
import type { Client } from "../lane/dispatch/client.js";
import { int64Arg } from "./arguments.js";
import { deleteKey } from "./storing.js";

/** The four ways to give an expiry time, named as SET's options are. */
export const EXPIRY_UNITS = ["ex", "px", "exat", "pxat"] as const;
export type ExpiryUnit = (typeof EXPIRY_UNITS)[number];

export const EXPIRY_SYNTAX = "EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds";

export const isExpiryUnit = (word: string): word is ExpiryUnit =>
  word === "ex" || word === "px" || word === "exat" || word === "pxat";

export const invalidExpiry = (command: string) => err(`invalid expire time in '${command}' command`);

/** Unix time in milliseconds, or undefined if that overflows. */
export function toExpiryMs(amount: Int64, unit: ExpiryUnit, nowMs: number): Int64 | undefined {
  const ms = unit === "ex" || unit === "exat" ? multiplyInt64(amount, 1000) : amount;
  return ms !== undefined && (unit === "ex" || unit === "px") ? addInt64(ms, nowMs) : ms;
}

/** The amount after EX, PX, EXAT or PXAT, as Unix time in milliseconds. Unlike EXPIRE's, it must be above zero. */
export function expiryArg(text: string, unit: ExpiryUnit, nowMs: number, command: string): Int64 {
  const amount = int64Arg(text);
  const atMs = amount > 0 ? toExpiryMs(amount, unit, nowMs) : undefined;
  if (atMs === undefined) throw invalidExpiry(command);
  return atMs;
}

/** Use this instead of writing a key that would expire at once. Redis counts an expiry, but announces a deletion. */
export function expireOnArrival(client: Client, key: string): void {
  client.db.shared.counters.expired++;
  deleteKey(client, key);
}

/** Gives an existing key an expiry time, or deletes it if that time has come. The journal gets an absolute time. */
export function expireAt(client: Client, key: string, atMs: Int64): void {
  const { db } = client;
  if (db.isPast(atMs)) {
    deleteKey(client, key);
  } else {
    db.setExpiry(key, atMs);
    db.notify("generic", "expire", key);
    if (db.shared.journal.isRecording) client.journalAs("PEXPIREAT", [key, formatInteger(atMs)]);
  }
}

/** Clears a key's expiry time. False if it had none. */
export function persist({ db }: Client, key: string): boolean {
  if (db.expiryOf(key) === undefined) return false;
  db.setExpiry(key, undefined);
  db.notify("generic", "persist", key);
  return true;
}
