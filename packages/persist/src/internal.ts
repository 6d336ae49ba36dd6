// What the server needs beyond the public API. None of it is a promise to other users.
export { isStoreError, messageOf } from "./errors.js";
export { CommandParser, encodedBytes } from "./format/commands.js";
export { packChunkSync } from "./format/snapshot.js";
export { isCompactionDue } from "./log/compaction-rule.js";
export { Persister, type SyncPolicy } from "./log/persister.js";
export { lastChangeMs, readStore, type StorePiece } from "./recovery/read.js";
export { Loader, type RecoveryTarget, recover } from "./recovery/recover.js";
export { startThread, type ThreadScript, threadText } from "./runtime/installation.js";
export { withStore } from "./stores/open.js";
export { locateStore, STORE_FILE_NAME, withoutSecrets } from "./stores/spec.js";
