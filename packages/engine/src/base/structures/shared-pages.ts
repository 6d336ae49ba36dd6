/**
 * The pages of a structure that a snapshot is reading too. The structure copies such a page before it next writes to it,
 * so the snapshot keeps all as it was, at the cost of one pointer a page.
 */
export type SharedPages = WeakSet<object>;

/** The page at this index, ready to be written. */
export function ownPage<Slot>(pages: Slot[][], index: number, shared: SharedPages | undefined): Slot[] {
  if (shared?.delete(pages[index])) pages[index] = pages[index].slice();
  return pages[index];
}
