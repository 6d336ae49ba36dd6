import { createHash } from "node:crypto";

/** A stand-in for `Math.random` that repeats for the same seed. It is the small fast counting generator, sfc32. */
export function seededRandom(seed: number): () => number {
  const digest = createHash("sha1").update(String(seed)).digest();
  let [a, b, c, counter] = [0, 4, 8, 12].map((at) => digest.readInt32LE(at));
  return () => {
    const result = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return (result >>> 0) / 2 ** 32;
  };
}
