/** What INFO counts over all the primaries that this node has followed. */
export class LinkTally {
  attempts = 0;

  private wasUp = false;
  private downSinceMs: number | undefined;
  private earlierDownMs = 0;

  /** How long this node has been a replica that had lost its link. The wait for a first sync does not count. */
  get downMs(): number {
    return this.earlierDownMs + (this.downSinceMs === undefined ? 0 : performance.now() - this.downSinceMs);
  }

  /** `isUp` is undefined on a primary. */
  noteLink(isUp: boolean | undefined): void {
    const isLost = isUp === false && (this.wasUp || this.downSinceMs !== undefined);
    this.earlierDownMs = this.downMs;
    this.downSinceMs = isLost ? performance.now() : undefined;
    this.wasUp = isUp === true;
  }
}
