/** Shares of the heap, in rising order. The gaps between them let a full server still answer reads, and restart. */
export const HEAP_SHARE = {
  /** Once this much has been deleted, a collection is sure to make room, so it may run without the usual wait. */
  deleted: 0.05,
  /** Compiled scripts are not on the account, so they must fit in the gap between `cache` and `data`. */
  compiledScripts: 0.08,
  /** Tracked keys are bounded by size as well as by count, since long keys and many readers take room. */
  trackedKeys: 0.1,
  /** While a load is short of room, buffers may grow by this much between two collections. */
  deadBuffers: 0.1,
  /** A cache evicts from here on even if `maxmemory` is higher, so that it never has to refuse a write. */
  cache: 0.6,
  /** A collection that leaves more than this has not made enough room to be worth repeating soon. */
  nearlyFull: 0.68,
  /** Clients' writes stop here, which leaves room for garbage and for large replies. */
  data: 0.7,
  /** V8 may abort if it cannot collect its way below this. Scripts and loading stop here, and writes collect first. */
  live: 0.8,
  /** Loading collects only from here on, so that data just short of `live` is not collected again for every slice. */
  loadingGarbage: 0.86,
  /** Replies and work in progress may go further than data, as they are garbage once the request is answered. */
  scratch: 0.88,
  /** A replayed command may need as much scratch memory as it first did, on a heap that loading has left fuller. */
  loadingScratch: 0.95,
} as const;

/** Shares of the machine's or container's memory. */
export const MACHINE_SHARE = {
  /** Clients' buffers stop here unless `maxmemory-clients` is set, since data may take most of the rest. */
  clients: 0.25,
  /** The heap stops here, which leaves the rest to the system and to V8's own bookkeeping. */
  heap: 0.85,
} as const;
