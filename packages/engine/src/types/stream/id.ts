/** An entry's ID as one 128-bit number: the milliseconds above the sequence number. */
export type StreamId = bigint;

export const PART_MAX = 2n ** 64n - 1n;
export const ID_MIN: StreamId = 0n;
export const ID_MAX: StreamId = 2n ** 128n - 1n;

const TEXT_LENGTH_MAX = 127;
/** As C's `strtoull` reads them, the parts may have blanks, a plus sign and zeros in front. */
const ID_TEXT = /^[ \t-\r]*\+?(\d+)(?:-[ \t-\r]*\+?(\d+))?$/;

export const makeId = (ms: bigint, sequence: bigint): StreamId => (ms << 64n) | sequence;
export const msOf = (id: StreamId) => id >> 64n;
export const sequenceOf = (id: StreamId) => id & PART_MAX;
export const formatId = (id: StreamId) => `${msOf(id)}-${sequenceOf(id)}`;

/** Reads "ms-sequence", or "ms" with `defaultSequence`. */
export function parseId(text: string, defaultSequence = 0n): StreamId | undefined {
  const match = text.length > TEXT_LENGTH_MAX ? null : ID_TEXT.exec(text);
  if (match === null) return undefined;
  const ms = BigInt(match[1]);
  const sequence = match[2] === undefined ? defaultSequence : BigInt(match[2]);
  return ms > PART_MAX || sequence > PART_MAX ? undefined : makeId(ms, sequence);
}
