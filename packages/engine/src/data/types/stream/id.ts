import { formatInteger, type Int64, toInteger, UINT64_MAX } from "../../../base/text/integers.js";

/** An entry's ID as one 128-bit number, with the milliseconds in the high half and the sequence number in the low. */
export type StreamId = bigint;

export const PART_MAX = UINT64_MAX;
export const ID_MIN: StreamId = 0n;
export const ID_MAX: StreamId = 2n ** 128n - 1n;

const TEXT_LENGTH_MAX = 127;
/** As C's `strtoull` reads them, the parts may have blanks, a plus sign and zeros in front. */
const ID_TEXT = /^[ \t-\r]*\+?(\d+)(?:-[ \t-\r]*\+?(\d+))?$/;

export const makeId = (ms: bigint, sequence: bigint): StreamId => (ms << 64n) | sequence;
export const msOf = (id: StreamId) => id >> 64n;
export const sequenceOf = (id: StreamId) => id & PART_MAX;

export interface IdParts {
  readonly ms: Int64;
  readonly sequence: Int64;
}

// Arithmetic on a bigint allocates, so the latest answers are remembered: each XADD asks
// for the parts of its ID several times, and a busy stream gets many entries in one millisecond.
let latestId = ID_MIN;
let latestParts: IdParts = { ms: 0, sequence: 0 };
let latestMs = 0;
let firstIdOfLatestMs = ID_MIN;

export function partsOf(id: StreamId): IdParts {
  if (id !== latestId) latestParts = { ms: toInteger(msOf(id)), sequence: toInteger(sequenceOf(id)) };
  latestId = id;
  return latestParts;
}

export function firstIdAt(ms: number): StreamId {
  if (ms !== latestMs) firstIdOfLatestMs = makeId(BigInt(ms), 0n);
  latestMs = ms;
  return firstIdOfLatestMs;
}

export function formatId(id: StreamId): string {
  const { ms, sequence } = partsOf(id);
  return `${formatInteger(ms)}-${sequence}`;
}

/** Reads "ms-sequence", or "ms" with `defaultSequence`. */
export function parseId(text: string, defaultSequence = 0n): StreamId | undefined {
  const match = text.length > TEXT_LENGTH_MAX ? null : ID_TEXT.exec(text);
  if (match === null) return undefined;
  const ms = BigInt(match[1]);
  const sequence = match[2] === undefined ? defaultSequence : BigInt(match[2]);
  return ms > PART_MAX || sequence > PART_MAX ? undefined : makeId(ms, sequence);
}
