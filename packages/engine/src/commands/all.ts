import { authCommands } from "./access/auth.js";
import { aclToolCommands } from "./access/tools.js";
import { aclUserCommands } from "./access/users.js";
import { bitCommands } from "./bitmaps/bits.js";
import { bitFieldCommands } from "./bitmaps/fields.js";
import { clusterCommands } from "./cluster.js";
import { cachingCommands } from "./connection/caching.js";
import { clientCommands } from "./connection/clients.js";
import { helloCommands } from "./connection/hello.js";
import { preferenceCommands } from "./connection/preferences.js";
import { sessionCommands } from "./connection/session.js";
import { geoPositionCommands } from "./geo/positions.js";
import { geoSearchCommands } from "./geo/searching.js";
import { fieldExpiryCommands } from "./hashes/expiry.js";
import { expiringFieldCommands } from "./hashes/get-set-expiring.js";
import { hashReadCommands } from "./hashes/reading.js";
import { hashWriteCommands } from "./hashes/writing.js";
import { hyperLogLogCommands } from "./hyperloglog/counting.js";
import { hyperLogLogInspectionCommands } from "./hyperloglog/inspecting.js";
import { introspectionCommands } from "./introspection/command.js";
import { databaseCommands } from "./keys/databases.js";
import { existenceCommands } from "./keys/existence.js";
import { expiryCommands } from "./keys/expiry.js";
import { movingCommands } from "./keys/moving.js";
import { objectCommands } from "./keys/object.js";
import { serializingCommands } from "./keys/serializing.js";
import { sortCommands } from "./keys/sort.js";
import { listEndCommands } from "./lists/ends.js";
import { listIndexCommands } from "./lists/indexes.js";
import { listMovingCommands } from "./lists/moving.js";
import { listSearchCommands } from "./lists/searching.js";
import { pubsubCommands } from "./pubsub.js";
import { scriptDebugCommands } from "./scripting/debugging.js";
import { scriptRunningCommands } from "./scripting/running.js";
import { scriptCommands } from "./scripting/scripts.js";
import { configCommands } from "./server/config.js";
import { debugCommands } from "./server/debug.js";
import { infoCommands } from "./server/info.js";
import { lolwutCommands } from "./server/lolwut.js";
import { memoryCommands } from "./server/memory.js";
import { monitoringCommands } from "./server/monitoring.js";
import { setAlgebraCommands } from "./sets/algebra.js";
import { setReadCommands } from "./sets/reading.js";
import { setWriteCommands } from "./sets/writing.js";
import { sortedSetAddCommands } from "./sorted-sets/adding.js";
import { sortedSetAlgebraCommands } from "./sorted-sets/algebra.js";
import { sortedSetRangeCommands } from "./sorted-sets/ranges.js";
import { sortedSetReadCommands } from "./sorted-sets/reading.js";
import { sortedSetRemoveCommands } from "./sorted-sets/removing.js";
import { streamClaimCommands } from "./streams/claiming.js";
import { streamDeleteCommands } from "./streams/deleting.js";
import { streamGroupCommands } from "./streams/groups.js";
import { streamIdempotenceCommands } from "./streams/idempotence.js";
import { streamInfoCommands } from "./streams/info.js";
import { streamPendingCommands } from "./streams/pending.js";
import { streamRangeCommands } from "./streams/ranges.js";
import { streamReadCommands } from "./streams/reading.js";
import { streamWriteCommands } from "./streams/writing.js";
import { conditionalStringCommands } from "./strings/conditional.js";
import { counterCommands } from "./strings/counters.js";
import { getSetCommands } from "./strings/get-set.js";
import { lcsCommands } from "./strings/lcs.js";
import { stringRangeCommands } from "./strings/ranges.js";
import { transactionCommands } from "./transactions.js";

export const BUILT_IN_COMMANDS = [
  aclToolCommands,
  aclUserCommands,
  authCommands,
  bitCommands,
  bitFieldCommands,
  cachingCommands,
  clientCommands,
  clusterCommands,
  conditionalStringCommands,
  configCommands,
  counterCommands,
  databaseCommands,
  debugCommands,
  existenceCommands,
  expiringFieldCommands,
  expiryCommands,
  fieldExpiryCommands,
  geoPositionCommands,
  geoSearchCommands,
  getSetCommands,
  hashReadCommands,
  hashWriteCommands,
  helloCommands,
  hyperLogLogCommands,
  hyperLogLogInspectionCommands,
  infoCommands,
  introspectionCommands,
  lcsCommands,
  listEndCommands,
  listIndexCommands,
  listMovingCommands,
  listSearchCommands,
  lolwutCommands,
  memoryCommands,
  monitoringCommands,
  movingCommands,
  objectCommands,
  preferenceCommands,
  pubsubCommands,
  scriptCommands,
  scriptDebugCommands,
  scriptRunningCommands,
  serializingCommands,
  sessionCommands,
  setAlgebraCommands,
  setReadCommands,
  setWriteCommands,
  sortCommands,
  sortedSetAddCommands,
  sortedSetAlgebraCommands,
  sortedSetRangeCommands,
  sortedSetReadCommands,
  sortedSetRemoveCommands,
  streamClaimCommands,
  streamDeleteCommands,
  streamGroupCommands,
  streamIdempotenceCommands,
  streamInfoCommands,
  streamPendingCommands,
  streamRangeCommands,
  streamReadCommands,
  streamWriteCommands,
  stringRangeCommands,
  transactionCommands,
].flat();
