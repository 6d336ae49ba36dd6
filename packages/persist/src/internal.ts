// What the server needs beyond the public API. None of it is a promise to other users.
export { messageOf } from "./errors.js";
export { CommandParser } from "./format/commands.js";
export { packChunk } from "./format/snapshot.js";
export { isCompactionDue } from "./log/compaction-rule.js";
export { Persister, type SyncPolicy } from "./log/persister.js";
export { readStore, type StorePiece } from "./recovery/read.js";
export { Loader, recover } from "./recovery/recover.js";
export { locateStore, withoutSecrets } from "./stores/spec.js";
