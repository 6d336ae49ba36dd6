// A position is stored as a sorted-set score: its cell in a grid of 2^26 by 2^26, with the bits of the two numbers
// interleaved. Every cell of a coarser grid is then one range of scores.

export interface Point {
  readonly longitude: number;
  readonly latitude: number;
}

export const FINEST_LEVEL = 26;
const BASE32 = "0123456789bcdefghjkmnpqrstuvwxyz";

/** Degrees from -`limit` to `limit`, cut into 2^level cells. */
class Axis {
  constructor(readonly limit: number) {}

  /** A coordinate that equals `limit` falls in a cell past the last one, as it does in Redis 7.2. */
  cellAt(degrees: number, level: number): number {
    return Math.floor(((degrees + this.limit) / (2 * this.limit)) * 2 ** level);
  }

  /** Where a cell starts. */
  edgeOf(cell: number, level: number): number {
    return (cell / 2 ** level) * (2 * this.limit) - this.limit;
  }

  centreOf(cell: number): number {
    return Math.min((this.edgeOf(cell, FINEST_LEVEL) + this.edgeOf(cell + 1, FINEST_LEVEL)) / 2, this.limit);
  }
}

export const LONGITUDE = new Axis(180);
/** Web Mercator's square map ends here. */
export const LATITUDE = new Axis(85.05112878);
const POLE_TO_POLE = new Axis(90);

/** Puts a zero before each of 16 bits. */
function spread(bits: number): number {
  let word = (bits | (bits << 8)) & 0x00ff00ff;
  word = (word | (word << 4)) & 0x0f0f0f0f;
  word = (word | (word << 2)) & 0x33333333;
  return (word | (word << 1)) & 0x55555555;
}

/** The inverse of `spread`. */
function gather(word: number): number {
  let bits = word & 0x55555555;
  bits = (bits | (bits >> 1)) & 0x33333333;
  bits = (bits | (bits >> 2)) & 0x0f0f0f0f;
  bits = (bits | (bits >> 4)) & 0x00ff00ff;
  return (bits | (bits >> 8)) & 0xffff;
}

export function interleave(column: number, row: number): number {
  const high = 2 * spread(column >> 16) + spread(row >> 16);
  return high * 2 ** 32 + (2 * spread(column & 0xffff) + spread(row & 0xffff));
}

export const isOnMap = ({ longitude, latitude }: Point) =>
  Math.abs(longitude) <= LONGITUDE.limit && Math.abs(latitude) <= LATITUDE.limit;

export const scoreAt = ({ longitude, latitude }: Point) =>
  interleave(LONGITUDE.cellAt(longitude, FINEST_LEVEL), LATITUDE.cellAt(latitude, FINEST_LEVEL));

/** Returns the centre of a score's cell. Any score gives a point on the map, even one that GEOADD did not make. */
export function pointOf(score: number): Point {
  const high = Math.min(Math.max(score, 0) / 2 ** 32, 2 ** 32 - 1) >>> 0;
  const low = Math.max(score, 0) >>> 0;
  return {
    longitude: LONGITUDE.centreOf(gather(high >>> 1) * 2 ** 16 + gather(low >>> 1)),
    latitude: LATITUDE.centreOf(gather(high) * 2 ** 16 + gather(low)),
  };
}

/** The standard geohash, whose grid reaches the poles. Redis 7.2 writes ten characters and pads them with a zero. */
export function geohashOf({ longitude, latitude }: Point): string {
  const column = LONGITUDE.cellAt(longitude, FINEST_LEVEL) % 2 ** FINEST_LEVEL;
  const bits = Math.floor(interleave(column, POLE_TO_POLE.cellAt(latitude, FINEST_LEVEL)) / 4);
  const digits = Array.from(bits.toString(32).padStart(10, "0"), (digit) => BASE32[Number.parseInt(digit, 32)]);
  return `${digits.join("")}0`;
}
