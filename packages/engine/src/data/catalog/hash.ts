import { ABSENT, type Rows } from "../../base/structures/dict.js";
import { frozen } from "../../base/structures/freeze.js";
import { type Int64, parseInt64 } from "../../base/text/integers.js";
import { readZiplist, readZipmap } from "../codec/compact-forms.js";
import { Digest } from "../codec/digest.js";
import { check, TYPE, VALKEY_TYPE } from "../codec/format.js";
import type { Input } from "../codec/input.js";
import { type Builder, collection, type Layout, packed, plain } from "../codec/layouts.js";
import { readListpack } from "../codec/listpack.js";
import { counted, type Output, type Writing } from "../codec/output.js";
import { removeExpiredFields } from "../types/hash/editor.js";
import { FIELD_EXPIRY_MS_MAX, FieldExpiries } from "../types/hash/field-expiries.js";
import { Hash } from "../types/hash/hash.js";
import { type DataType, FROM_CONTAINER, type RdbReader } from "./data-type.js";

const TIME_FAULT = "a field has an impossible expiry time";

function addField(hash: Hash, field: string, value: string, atMs?: Int64): void {
  check(hash.find(field) === ABSENT, "a hash has the same field twice");
  hash.append(field, value);
  if (atMs === undefined) return;
  check(atMs >= 0, TIME_FAULT);
  hash.expiries ??= new FieldExpiries();
  // Valkey allows later expiry times than Redis does, so such a time is lowered to the limit.
  hash.expiries.set(field, Math.min(Number(atMs), FIELD_EXPIRY_MS_MAX));
}

/** Makes a reader of hashes. `readItem` must read a whole item before it adds the field, since it may be retried. */
const hashOf = (layout: Layout, readItem: (hash: Hash, next: () => string, input: Input) => void): RdbReader =>
  collection((input): Builder => {
    const value = new Hash();
    return { value, add: (next) => readItem(value, next, input) };
  }, layout);

const pairs = (layout: Layout) => hashOf(layout, (hash, next) => addField(hash, next(), next()));

/** Each field is preceded by its expiry time, as an offset from `beforeMs`. 0 means that it has none. */
const timedPairs = (beforeMs: number) =>
  hashOf(plain, (hash, next, input) => {
    const distanceMs = input.length();
    addField(hash, next(), next(), distanceMs === 0 ? undefined : beforeMs + distanceMs);
  });

const listpackTriples = hashOf(packed(readListpack), (hash, next) => {
  const [field, value, atMs] = [next(), next(), parseInt64(next())];
  check(atMs !== undefined, TIME_FAULT);
  addField(hash, field, value, atMs === 0 ? undefined : atMs);
});

const valkeyTriples = hashOf(plain, (hash, next, input) => {
  const [field, value, atMs] = [next(), next(), input.signed(8)];
  addField(hash, field, value, atMs === -1 ? undefined : atMs);
});

/** Since Redis 7.4.0 the earliest of the times comes first. */
const afterEarliest = (readerFor: (earliestMs: number) => RdbReader): RdbReader =>
  function* (input) {
    return yield* readerFor(Number(yield* input.once(() => input.signed(8))))(input);
  };

function writePairs(output: Output, rows: Rows<string>, writeTime?: (field: string) => void): Writing {
  return counted(output, rows.size, (at) => {
    writeTime?.(rows.keyAt(at));
    output.string(rows.keyAt(at));
    output.string(rows.valueAt(at));
  });
}

export const HASH: DataType<Hash> = {
  ...FROM_CONTAINER,
  eventLetter: "h",
  objectType: 4,
  digest(hash, digest) {
    for (let at = 0; at < hash.size; at++) {
      const field = new Digest().mix(hash.keyAt(at)).mix(hash.valueAt(at));
      if (hash.expiryOf(hash.keyAt(at)) !== undefined) field.xor("!!hexpire!!");
      digest.xor(field.bytes);
    }
  },
  expireSubkeys: removeExpiredFields,
  rdbType: (hash) => (hash.rdbVersion === undefined ? TYPE.hash : TYPE.hashWithExpiries),
  write(output, hash, _version, freeze) {
    const rows = frozen(hash, freeze);
    const { expiries } = hash;
    if (expiries?.nextMs === undefined) return writePairs(output, rows);
    const times = frozen(expiries, freeze);
    const beforeMs = expiries.nextMs - 1;
    output.signed(expiries.nextMs, 8);
    return writePairs(output, rows, (field) => output.length((times.get(field) ?? beforeMs) - beforeMs));
  },
  readers: {
    [TYPE.hash]: pairs(plain),
    [TYPE.hashZipmap]: pairs(packed(readZipmap)),
    [TYPE.hashZiplist]: pairs(packed(readZiplist)),
    [TYPE.hashListpack]: pairs(packed(readListpack)),
    [TYPE.earlyHashWithExpiries]: timedPairs(0),
    [TYPE.earlyHashListpackWithExpiries]: listpackTriples,
    [TYPE.hashWithExpiries]: afterEarliest((earliestMs) => timedPairs(earliestMs - 1)),
    [TYPE.hashListpackWithExpiries]: afterEarliest(() => listpackTriples),
    [VALKEY_TYPE.hashWithExpiries]: valkeyTriples,
  },
};
