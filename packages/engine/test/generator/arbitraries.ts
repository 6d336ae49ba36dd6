import fc from "fast-check";

export const pick = (...words) => fc.constantFrom(...words.map(String));
/** `usual`, except about once in `odds` times. */
export const mostly = (odds, usual, rare) =>
  fc.oneof({ weight: odds - 1, arbitrary: usual }, { weight: 1, arbitrary: rare });
export const between = (min, max) => fc.integer({ min, max }).map(String);

/** None is a size or offset that would be accepted and take gigabytes. */
const EDGE_INTEGERS = [0, -1, 2 ** 32, 2n ** 53n + 1n, 2n ** 63n - 1n, 1n - 2n ** 63n, -(2n ** 63n), 2n ** 63n];
export const edgy = (usual) => mostly(12, usual, pick(...EDGE_INTEGERS));
export const junk = pick("", "junk", "nan", "1.5", "-0", "007", "+1", " 1", "NX", "COUNT", "(", "*", ...EDGE_INTEGERS);

export const count = edgy(mostly(6, between(0, 4), pick(-1, -3, 100, 200)));

export const openOrClosed = (bound, closed) =>
  fc.tuple(pick(closed, closed, "("), bound).map((parts) => parts.join(""));
