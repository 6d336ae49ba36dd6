/** What replication needs to know of persistence. */
export interface StoreView {
  /** Whether the store has synced the journal feed up to this position. */
  isSynced(position: number): boolean;
  /** The auxiliary fields by which a later start knows an RDB file, begun now, for this server's own. */
  provenanceFields(): Promise<Record<string, string>>;
}
