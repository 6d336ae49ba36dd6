export { type AttachOptions, attach, type Persistence, type PersistentEngine } from "./attach.js";
export { StoreError } from "./errors.js";
export type { DurabilityStatus } from "./log/gauges.js";
export type { OpenOptions, SnapshotInfo, Store, StoreContents, StoredRecord, StoreOpener } from "./store.js";
export { memoryStore } from "./stores/memory.js";
export { openStore, type StoreSpec } from "./stores/open.js";
export { checkStore, type StoreReport } from "./tools/check.js";
export { copyStore, type RestorePoint } from "./tools/copy.js";
export { type LoggedCommand, readCommands } from "./tools/log.js";
