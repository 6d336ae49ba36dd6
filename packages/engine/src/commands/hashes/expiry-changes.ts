// What the commands that set, change or clear the expiry times of fields have in common.

import { err } from "../../base/protocol/errors.js";
import type { HashEditor } from "../../data/types/hash/editor.js";
import { FIELD_EXPIRY_MS_MAX } from "../../data/types/hash/field-expiries.js";
import type { Client } from "../../lane/dispatch/client.js";
import { int64Arg } from "../arguments.js";
import { type ExpiryUnit, invalidExpiry, toExpiryMs } from "../expiry-times.js";

/** Roughly the memory that a field's expiry time takes, apart from the field's name. */
const EXPIRY_BYTES = 128;

/** What becomes of each field, as the HEXPIRE family and HPERSIST report it. */
export const OUTCOME = { absent: -2, persistent: -1, unchanged: 0, changed: 1, deleted: 2 } as const;

export function fieldExpiryArg({ lane, role }: Client, text: string, unit: ExpiryUnit, command: string): number {
  const amount = int64Arg(text);
  if (amount < 0) throw err("invalid expire time, must be >= 0");
  const atMs = toExpiryMs(amount, unit, lane.nowMs);
  // Valkey allows later times. A command from its log or replication stream must not fail, so its time is capped.
  if (atMs === undefined || (atMs > FIELD_EXPIRY_MS_MAX && role !== "replay")) throw invalidExpiry(command);
  return Math.min(Number(atMs), FIELD_EXPIRY_MS_MAX);
}

/** Call this before changing anything, since it throws if the heap is full. */
export function reserveExpiries({ lane }: Client, fields: readonly string[]): void {
  lane.memory.reserveData(fields.reduce((bytes, field) => bytes + field.length + EXPIRY_BYTES, 0));
}

const journalExpiry = (client: Client, key: string, atMs: number, fields: readonly string[]) =>
  client.journalAs("HPEXPIREAT", [key, String(atMs), "FIELDS", String(fields.length), ...fields]);

/**
 * Journals values as HSET, followed by any expiry times that their fields have kept. One HSETEX could do both, but a
 * replica that is too old to know HSETEX would skip it, and so lose even the values that never expire.
 */
export function journalValues(client: Client, hash: HashEditor, pairs: readonly string[]): void {
  client.journalAs("HSET", [hash.key, ...pairs]);
  for (let at = 0; at < pairs.length; at += 2) {
    const atMs = hash.current?.expiryOf(pairs[at]);
    if (atMs !== undefined) journalExpiry(client, hash.key, atMs, [pairs[at]]);
  }
}

/** Gives an expiry time to each field that meets the condition, or deletes it if that time has come. */
export function expireFields(
  client: Client,
  hash: HashEditor,
  fields: readonly string[],
  atMs: number,
  allows: (currentMs: number | undefined) => boolean = () => true,
): number[] {
  const { key } = hash;
  const isPast = client.db.isPast(atMs);
  const changed: string[] = [];
  const outcomes = fields.map((field) => {
    if (hash.current?.get(field) === undefined) return OUTCOME.absent;
    if (!allows(hash.current.expiryOf(field))) return OUTCOME.unchanged;
    changed.push(field);
    if (isPast) hash.delete(field);
    else hash.setExpiry(field, atMs);
    return isPast ? OUTCOME.deleted : OUTCOME.changed;
  });
  hash.finish(isPast ? "hdel" : "hexpire");
  if (changed.length === 0) return outcomes;
  if (isPast) client.journalAs("HDEL", [key, ...changed]);
  else journalExpiry(client, key, atMs, changed);
  return outcomes;
}

export function persistFields(client: Client, hash: HashEditor, fields: readonly string[]): number[] {
  const changed: string[] = [];
  const outcomes = fields.map((field) => {
    if (hash.current?.get(field) === undefined) return OUTCOME.absent;
    if (hash.current.expiryOf(field) === undefined) return OUTCOME.persistent;
    changed.push(field);
    hash.setExpiry(field, undefined);
    return OUTCOME.changed;
  });
  hash.finish("hpersist");
  if (changed.length > 0) client.journalAs("HPERSIST", [hash.key, "FIELDS", String(changed.length), ...changed]);
  return outcomes;
}
