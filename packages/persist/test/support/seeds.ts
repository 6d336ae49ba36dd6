const { ONELANE_SEED, ONELANE_SEEDS = 25 } = process.env;

/** ONELANE_SEED=n replays one run, and ONELANE_SEEDS=n runs more of them. */
export const SEEDS = ONELANE_SEED
  ? [Number(ONELANE_SEED)]
  : Array.from({ length: Number(ONELANE_SEEDS) }, (_, i) => i + 1);

export function generator(seed) {
  let state = Math.imul(seed, 0x9e3779b1) || 1;
  return (below) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % below;
  };
}
