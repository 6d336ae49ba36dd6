// What the server needs beyond the public API. None of it is a promise to other users.
export { Cancelled, messageOf } from "./errors.js";
export { packChunkSync } from "./format/snapshot.js";
export { UnitReader, type UnitSink } from "./format/units.js";
export { DurableLog, type OpenStore } from "./log/engine-side/durable-log.js";
export type { LogSession } from "./log/engine-side/log-session.js";
export { SnapshotJob } from "./log/engine-side/snapshot-job.js";
export { Gauge, Gauges } from "./log/gauges.js";
export { linkLocally } from "./log/local-link.js";
export type { LinkEvents, Outcome, StoreCalls, StoreLink, StoreMark, StoreNews } from "./log/store-link.js";
export { StoreOwner } from "./log/store-side/store-owner.js";
export type { StoreFacts } from "./recovery/read.js";
export { isFileAt, OWNER_ONLY, removeFile, renameFile, renameFileSync } from "./runtime/files.js";
export {
  loadPackage,
  ownFile,
  startThread,
  type ThreadScript,
  threadText,
} from "./runtime/installation.js";
export { openSpec } from "./stores/open.js";
export { OPENED_MARK, ownerIn, withOwner } from "./stores/owner.js";
export { locateStore, STORE_FILE_NAME, withoutSecrets } from "./stores/spec.js";
export { openerAt, showRanges } from "./tools/past.js";
