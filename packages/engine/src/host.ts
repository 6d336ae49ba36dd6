// The border between the engine and its hosts: `EngineCore`, and the formats that pass through it.
// It is for Onelane's own packages, which bundle what they use of it. Programs import the package's main entry.

export { InvalidRule, isOptionalCommand, isValidUsername, joinSelectors, type RuleContext } from "./access/rules.js";
export { User } from "./access/user.js";
export {
  LATEST_VERSION,
  PORTABLE_VERSION,
  type RdbVersion,
  TYPE as RDB_TYPE,
  VALKEY_VERSION_MIN,
} from "./codec/format.js";
export { codedError, invalidOption } from "./coded-error.js";
export { EngineCore } from "./host/core.js";
export { applySettings, CORE } from "./host/options.js";
export { Prefetcher } from "./host/prefetcher.js";
export type { StartSnapshot } from "./host/snapshot-queue.js";
export type { Staging } from "./host/staging.js";
export type { JournalBatch } from "./keyspace/journal.js";
export type { HostClient } from "./lane/host-client.js";
export type { TickPace } from "./lane/lane.js";
export { engineShareBytes, machineMemoryBytes, shareHeapFlags } from "./memory/heap.js";
export { type MemoryProbe, threadProbe } from "./memory/probe.js";
export type { InfoFields } from "./monitoring/info.js";
export { checkOptions } from "./option-types.js";
export type { Connection } from "./protocol/connection.js";
export { Framer, type FrameSink } from "./protocol/framer.js";
export { GrowingWriter } from "./protocol/growing-writer.js";
export { isPush, type Protocol, type Reply, ReplyError } from "./protocol/reply.js";
export {
  encodeRequests,
  firstName,
  parsedBytes,
  parseRequests,
  type Request,
  withoutFirstRequest,
} from "./protocol/requests.js";
export { RespWriter } from "./protocol/resp-writer.js";
export { RdbEnvelope, readAuxFields } from "./rdb/envelope.js";
export type { RdbSummary } from "./rdb/loaders.js";
export type { Snapshot } from "./rdb/snapshot.js";
export { InvalidSetting } from "./settings/kinds.js";
export type { Address } from "./settings/scaling.js";
export { describeSetting, findSetting, SETTING_NAMES, Settings } from "./settings/settings.js";
export type { SettingName, SettingValues } from "./settings/table.js";
export { GatheredBytes } from "./structures/gathered-bytes.js";
export { seededRandom } from "./structures/random.js";
export type { Clock, LogLevel } from "./surroundings.js";
export { FLAG } from "./table/command.js";
export { type Baseline, STARTING_BYTES_MAX, type StartingData } from "./testing/baseline.js";
export { type FaultRule, newFault } from "./testing/fault.js";
export type { TestHooks } from "./testing/hooks.js";
export { newRecording } from "./testing/recording.js";
export { isLive, type Rule } from "./testing/rule.js";
export type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "./testing/types.js";
export { fromByteString, isKeyword, STRING_BYTES_MAX, toByteString } from "./text/bytes.js";
export { matchesGlob } from "./text/glob.js";
export { sharedWord } from "./text/shared-words.js";
export { quoteWord, splitWords } from "./text/words.js";
export { ONELANE_VERSION, REDIS_VERSION } from "./version.js";
