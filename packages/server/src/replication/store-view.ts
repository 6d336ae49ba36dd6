/** What replication needs to know of persistence. */
export interface StoreView {
  /** Whether the store has synced the journal feed up to this position. */
  isSynced(position: number): boolean;
  /** The auxiliary fields for an RDB file begun now, by which a later start recognises it as this server's own. */
  provenanceFields(): Promise<Record<string, string>>;
}
