/** A stretch that is equal in both strings. */
export interface CommonRun {
  readonly startA: number;
  readonly startB: number;
  readonly length: number;
}

/**
 * Finds a longest common subsequence, as runs from last to first. Among equally long ones it picks the same as Redis.
 * To save memory it keeps one row of the usual table, and a bit per cell that says which way to backtrack.
 */
export function commonRuns(a: string, b: string): CommonRun[] {
  const turns = chartTurns(a, b);
  const runs: CommonRun[] = [];
  let i = a.length - 1;
  let j = b.length - 1;
  while (i >= 0 && j >= 0) {
    let length = 0;
    for (; i >= 0 && j >= 0 && a[i] === b[j]; i--, j--) length++;
    const cell = i * b.length + j;
    if (length > 0) runs.push({ startA: i + 1, startB: j + 1, length });
    else if (turns[cell >>> 3] & (1 << (cell & 7))) i--;
    else j--;
  }
  return runs;
}

function chartTurns(a: string, b: string): Uint8Array {
  const turns = new Uint8Array(Math.ceil((a.length * b.length) / 8));
  const lengths = new Int32Array(b.length);
  for (let i = 0, cell = 0; i < a.length; i++) {
    const byte = a.charCodeAt(i);
    for (let j = 0, left = 0, diagonal = 0; j < b.length; j++, cell++) {
      const above = lengths[j];
      if (byte === b.charCodeAt(j)) {
        left = diagonal + 1;
      } else if (above > left) {
        left = above;
        turns[cell >>> 3] |= 1 << (cell & 7);
      }
      lengths[j] = left;
      diagonal = above;
    }
  }
  return turns;
}
