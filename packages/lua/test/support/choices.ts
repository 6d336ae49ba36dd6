/** Random choices that a seed repeats. */
export function randomChoices(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 0 || 1;
  const below = (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 8) % limit;
  };
  const pick = (choices) => choices[below(choices.length)];
  const oneOf = (...makers) => pick(makers)();
  const several = (most, make, separator) => Array.from({ length: 1 + below(most) }, make).join(separator);
  return { below, pick, oneOf, several };
}
