/** Code points, as ranges that include both ends. The ranges ascend, and no two of them touch. */
export type CharSet = readonly Range[];
export type Range = readonly [first: number, last: number];

export const ASCII_MAX = 0x7f;
export const CODE_POINT_MAX = 0x10ffff;

export const codeOf = (char: string) => char.codePointAt(0) as number;

export const only = (code: number): CharSet => [[code, code]];

/** The ranges may come in any order, and overlap. */
export function union(...sets: (readonly Range[])[]): CharSet {
  const merged: [number, number][] = [];
  for (const [first, last] of sets.flat().sort((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous !== undefined && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export function complement(set: CharSet): CharSet {
  const gaps: Range[] = [];
  let next = 0;
  for (const [first, last] of set) {
    if (first > next) gaps.push([next, first - 1]);
    next = last + 1;
  }
  if (next <= CODE_POINT_MAX) gaps.push([next, CODE_POINT_MAX]);
  return gaps;
}

export const difference = (a: CharSet, b: CharSet) => complement(union(complement(a), b));
export const intersection = (a: CharSet, b: CharSet) => difference(a, complement(b));

export const asciiPartOf = (set: CharSet): CharSet =>
  set.filter(([first]) => first <= ASCII_MAX).map(([first, last]) => [first, Math.min(last, ASCII_MAX)]);

export const isAscii = (set: CharSet) => set.every(([, last]) => last <= ASCII_MAX);

/** What goes between a class's brackets. The escape is `\u` for JavaScript, and `\x` for RE2. */
export function spellRanges(set: CharSet, escaper: "\\u" | "\\x"): string {
  const spell = (code: number) => `${escaper}{${code.toString(16)}}`;
  return set.map(([first, last]) => (first === last ? spell(first) : `${spell(first)}-${spell(last)}`)).join("");
}
