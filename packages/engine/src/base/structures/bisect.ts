/** Binary search for the first index below `size` that fails the test, or `size`. All that pass must come first. */
export function bisect(size: number, passes: (index: number) => boolean): number {
  let low = 0;
  for (let high = size; low < high; ) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
