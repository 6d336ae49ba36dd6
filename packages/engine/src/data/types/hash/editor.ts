// Reading and changing hashes. Both first remove fields that have expired, which is itself a change.

import { ABSENT } from "../../../base/structures/dict.js";
import { fitsPacked, PACKED_ELEMENT_BYTES_MAX, PackedList } from "../../../base/structures/packed-list.js";
import type { Database, Inverse } from "../../keyspace/database.js";
import { Editor } from "../../keyspace/editor.js";
import { FieldExpiries } from "./field-expiries.js";
import { Hash } from "./hash.js";
import { LiveFields, type ReadonlyHash } from "./live-fields.js";

/** One command removes at most this many expired fields. The lane's ticks remove the rest, a slice at a time. */
const EXPIRIES_PER_COMMAND = 1000;
const NO_WORDS: readonly string[] = [];

/** Removes the first `limit` expired fields, and also any expired field named in `words`. Returns how many. */
export function removeExpiredFields(db: Database, key: string, hash: Hash, limit: number, words = NO_WORDS): number {
  const expiries = hash.expiries as FieldExpiries;
  const { shared } = db;
  const { nowMs } = shared;
  return shared.apartFromCommand(() => {
    const editor = new ExpiringEditor(db, key, NO_WORDS, hash);
    const earliest = expiries.earliest(Math.min(limit, expiries.countBefore(nowMs)));
    const fields = [...earliest, ...words].filter((field) => expiries.hasPassed(field, nowMs) && editor.delete(field));
    shared.journal.record(db.index, "HDEL", [key, ...fields]);
    shared.counters.expiredSubkeys += fields.length;
    editor.finish("hexpired");
    return fields.length;
  });
}

const hasExpiredFields = ({ shared }: Database, { nextExpiryMs }: Hash) =>
  nextExpiryMs !== undefined && nextExpiryMs < shared.nowMs && shared.expiryMode !== "ignore";

/** Removes expired fields, if deleting is allowed now. Returns the hash, or undefined if no field is left. */
function swept(db: Database, key: string, hash: Hash | undefined, words: readonly string[]): Hash | undefined {
  if (hash === undefined || !hasExpiredFields(db, hash) || db.shared.expiryMode !== "delete") return hash;
  removeExpiredFields(db, key, hash, EXPIRIES_PER_COMMAND, words);
  return hash.isExhausted ? undefined : hash;
}

/** The hash as a client sees it. `found` is for a caller that has looked the key up already. */
export function readHash(db: Database, key: string, found = db.getContainer(key, Hash)): ReadonlyHash | undefined {
  if (found?.expiries === undefined) return found;
  const hash = swept(db, key, found, NO_WORDS);
  return hash !== undefined && hasExpiredFields(db, hash)
    ? new LiveFields(hash, found.expiries, db.shared.nowMs)
    : hash;
}

export class HashEditor extends Editor<Hash> {
  /** The fields that have changed. They are collected only if a notification will name them. */
  private readonly subkeys: string[] | undefined;

  /** `words` must include each field that the command will read or change. Passing all its arguments is fine. */
  constructor(
    db: Database,
    key: string,
    words: readonly string[],
    hash = swept(db, key, db.getContainer(key, Hash), words),
  ) {
    super(db, key, Hash, hash);
    this.subkeys = db.shared.observer.hearsSubkeys ? [] : undefined;
  }

  get current(): Pick<ReadonlyHash, "get" | "expiryOf"> | undefined {
    return this.value;
  }

  /** Publishes `event` for the fields that have changed since the last call, so one command can have several. */
  override finish(event: string): void {
    super.finish(event, this.subkeys?.splice(0));
  }

  /** Returns true if the field is new. An existing field loses its expiry time, unless `expiry` is "keep". */
  set(field: string, value: string, expiry?: "keep"): boolean {
    const hash = this.open();
    const repack = this.repacker(hash);
    const position = hash.find(field);
    const inverse = position === ABSENT ? this.add(hash, field, value) : this.replace(hash, position, value);
    this.subkeys?.push(field);
    const exact = repack ?? inverse;
    this.changed(expiry === "keep" ? exact : this.withoutExpiry(hash, field, exact));
    return position === ABSENT;
  }

  /** Like `set`, for the alternating fields and values from `start` on. Returns how many of the fields are new. */
  setAll(words: readonly string[], start: number): number {
    if (this.value === undefined) {
      const pairs = words.slice(start);
      const isCompact = pairs.every(({ length }) => length <= PACKED_ELEMENT_BYTES_MAX);
      if (fitsPacked(pairs, 2, isCompact) && hasDistinctFields(pairs)) return this.create(pairs, isCompact);
    }
    let added = 0;
    for (let at = start; at < words.length; at += 2) if (this.set(words[at], words[at + 1])) added++;
    return added;
  }

  delete(field: string): boolean {
    const position = this.value?.find(field) ?? ABSENT;
    if (position === ABSENT) return false;
    const hash = this.open();
    const value = hash.valueAt(position);
    const inverse = this.repacker(hash) ?? (this.isUndoable && ((own: Hash) => own.insertAt(position, field, value)));
    hash.removeAt(position);
    this.subkeys?.push(field);
    this.changed(this.withoutExpiry(hash, field, inverse));
    return true;
  }

  /** Sets or, given undefined, clears the expiry time of a field that exists. */
  setExpiry(field: string, atMs: number | undefined): void {
    const hash = this.open();
    const previous = hash.expiries;
    hash.expiries ??= new FieldExpiries();
    const undo = hash.expiries.set(field, atMs);
    this.subkeys?.push(field);
    this.changed(
      this.isUndoable &&
        ((own) => {
          undo();
          own.expiries = previous;
        }),
    );
  }

  /** Packs a new hash once, and not once for each field. It needs no inverse, since a rollback removes the key. */
  private create(pairs: readonly string[], isCompact: boolean): number {
    this.open().repack(PackedList.from(pairs), isCompact);
    this.subkeys?.push(...pairs.filter((_, at) => at % 2 === 0));
    this.changed(false);
    this.db.shared.recordChange(pairs.length / 2 - 1);
    return pairs.length / 2;
  }

  /** The key table restores a packed hash on rollback, but it never stores one with expiry times in packed form. */
  private repacker(hash: Hash): Inverse<Hash> | undefined {
    if (hash.expiries === undefined || !this.isUndoable) return undefined;
    const { packedList, isCompact } = hash;
    return packedList && ((own) => own.repack(packedList, isCompact));
  }

  private add(hash: Hash, field: string, value: string): Inverse<Hash> {
    const { growth } = hash;
    hash.append(field, value);
    return (
      this.isUndoable &&
      ((own) => {
        own.removeAt(own.size - 1);
        own.restoreGrowth(growth);
      })
    );
  }

  private replace(hash: Hash, position: number, value: string): Inverse<Hash> {
    const previous = this.isUndoable ? hash.valueAt(position) : "";
    const { growth } = hash;
    hash.setValueAt(position, value);
    return (
      this.isUndoable &&
      ((own) => {
        own.setValueAt(position, previous);
        own.restoreGrowth(growth);
      })
    );
  }

  /** Clears the field's expiry time as part of the change that `inverse` undoes, and returns the inverse of both. */
  private withoutExpiry({ expiries }: Hash, field: string, inverse: Inverse<Hash>): Inverse<Hash> {
    return expiries === undefined ? inverse : andThen(expiries.set(field, undefined), inverse);
  }
}

class ExpiringEditor extends HashEditor {
  protected override get isDiscarding(): boolean {
    return true;
  }
}

function hasDistinctFields(pairs: readonly string[]): boolean {
  for (let at = 0; at < pairs.length; at += 2) {
    for (let earlier = 0; earlier < at; earlier += 2) if (pairs[earlier] === pairs[at]) return false;
  }
  return true;
}

const andThen = (undo: () => void, inverse: Inverse<Hash>): Inverse<Hash> =>
  inverse &&
  ((own) => {
    undo();
    inverse(own);
  });
