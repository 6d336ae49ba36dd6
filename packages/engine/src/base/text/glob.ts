const NO_MATCH = -1;

/** Matches the `[...]` class whose body starts at `at`, and returns the position after it. The `]` may be missing. */
function matchClass(pattern: string, at: number, char: string): number {
  const isNegated = pattern[at] === "^";
  let next = isNegated ? at + 1 : at;
  let isMember = false;
  for (; next < pattern.length && pattern[next] !== "]"; next++) {
    if (pattern[next] === "\\" && next + 1 < pattern.length) {
      next++;
      isMember ||= pattern[next] === char;
    } else if (pattern[next + 1] === "-" && next + 2 < pattern.length) {
      const from = pattern[next];
      const to = pattern[next + 2];
      isMember ||= from <= to ? from <= char && char <= to : to <= char && char <= from;
      next += 2;
    } else {
      isMember ||= pattern[next] === char;
    }
  }
  return isMember === isNegated ? NO_MATCH : Math.min(next + 1, pattern.length);
}

/** Matches one character against the pattern's item at `at`, and returns the position after that item. */
function matchItem(pattern: string, at: number, char: string): number {
  const item = pattern[at];
  if (item === "?") return at + 1;
  if (item === "[") return matchClass(pattern, at + 1, char);
  if (item === "\\" && at + 1 < pattern.length) return pattern[at + 1] === char ? at + 2 : NO_MATCH;
  return item === char ? at + 1 : NO_MATCH;
}

/** Redis's glob patterns. Only the latest `*` is ever retried, so no pattern takes more than pattern × text steps. */
export function matchesGlob(pattern: string, text: string): boolean {
  let at = 0;
  let afterStar = NO_MATCH;
  let starEnd = 0;
  for (let position = 0; position < text.length; ) {
    if (pattern[at] === "*") {
      afterStar = ++at;
      starEnd = position;
      if (at === pattern.length) return true;
      continue;
    }
    at = at < pattern.length ? matchItem(pattern, at, text[position]) : NO_MATCH;
    if (at !== NO_MATCH) {
      position++;
    } else if (afterStar === NO_MATCH) {
      return false;
    } else {
      at = afterStar;
      position = ++starEnd;
    }
  }
  while (pattern[at] === "*") at++;
  return at === pattern.length;
}
