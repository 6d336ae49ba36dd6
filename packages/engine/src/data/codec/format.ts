// The vocabulary of Redis's RDB format.

/**
 * Redis 7.0 reads versions up to 10. Version 11 adds the time at which a consumer was last active, 12 the expiry of
 * hash fields, 13 a stream's idempotent producers, and 14, which Redis 8.8 writes, pending entries without a consumer.
 */
export type RdbVersion = 10 | 11 | 12 | 13 | 14;
export const LATEST_VERSION = 14;
export const PORTABLE_VERSION = 10;

export const MAGIC = "REDIS";
export const VERSION_DIGITS = 4;
/** Since 9.0, Valkey has its own header and numbers its versions from 80. Its types from 22 on differ from Redis's. */
export const VALKEY_MAGIC = "VALKEY";
export const VALKEY_VERSION_MIN = 80;
export const CHECKSUM_BYTES = 8;

/** The first byte of a record that holds a key. */
export const TYPE = {
  string: 0,
  list: 1,
  set: 2,
  zsetWithTextScores: 3,
  hash: 4,
  zset: 5,
  earlyModule: 6,
  module: 7,
  hashZipmap: 9,
  listZiplist: 10,
  setIntset: 11,
  zsetZiplist: 12,
  hashZiplist: 13,
  listOfZiplists: 14,
  stream1: 15,
  hashListpack: 16,
  zsetListpack: 17,
  listOfListpacks: 18,
  stream2: 19,
  setListpack: 20,
  stream3: 21,
  earlyHashWithExpiries: 22,
  earlyHashListpackWithExpiries: 23,
  hashWithExpiries: 24,
  hashListpackWithExpiries: 25,
  stream4: 26,
  stream5: 27,
  array: 28,
} as const;

/** Valkey's own types are numbered apart from Redis's, by adding this to their first byte. */
export const VALKEY_TYPES = 256;
export const VALKEY_TYPE = { hashWithExpiries: VALKEY_TYPES + 22 } as const;

/** The first byte of any other record. */
export const OPCODE = {
  /** Valkey uses this number for something else: a migration of slots that is under way. */
  moduleKeyMetadata: 243,
  slotSizeHint: 244,
  library: 245,
  earlyLibrary: 246,
  moduleAux: 247,
  idle: 248,
  frequency: 249,
  aux: 250,
  sizeHint: 251,
  expiryMs: 252,
  expirySeconds: 253,
  selectDb: 254,
  end: 255,
} as const;

/** The first byte of a length that needs more than 6 bits, or of a string in a special form. */
export const TAG = { length14: 0x40, length32: 0x80, length64: 0x81, int8: 0xc0, int16: 0xc1, int32: 0xc2, lzf: 0xc3 };

/** Says why RDB data cannot be loaded. */
export class RdbError extends Error {}

/** The data may be sound, but is of a kind that Onelane does not have. */
export class UnknownRdbType extends RdbError {}

export function check(isSound: boolean, fault: string): asserts isSound {
  if (!isSound) throw new RdbError(fault);
}
