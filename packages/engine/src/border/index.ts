// The border between the engine and its hosts: `EngineCore`, and the formats that pass through it.
// It is for Onelane's own packages, which bundle what they use of it. Programs import the package's main entry.

export { showAddress, type Target } from "../base/addresses.js";
export { ALLOW_VARIABLE, allowTarget, listWith, unlistTarget } from "../base/allowed-addresses.js";
export { codedError, invalidOption } from "../base/coded-error.js";
export { checkOptions } from "../base/option-types.js";
export type { Connection } from "../base/protocol/connection.js";
export { Framer, type FrameSink, INPUT_PIECE_BYTES } from "../base/protocol/framer.js";
export { GrowingWriter } from "../base/protocol/growing-writer.js";
export { isPush, type Protocol, type Reply, ReplyError } from "../base/protocol/reply.js";
export type { Request } from "../base/protocol/requests.js";
export { RespWriter } from "../base/protocol/resp-writer.js";
export { InvalidSetting } from "../base/settings/kinds.js";
export type { Address } from "../base/settings/scaling.js";
export type { Settings } from "../base/settings/settings.js";
export type { SettingName, SettingValues } from "../base/settings/table.js";
export { GatheredBytes } from "../base/structures/gathered-bytes.js";
export { seededRandom } from "../base/structures/random.js";
export type { Clock, LogLevel } from "../base/surroundings.js";
export { fromByteString, isKeyword, STRING_BYTES_MAX, toByteString } from "../base/text/bytes.js";
export { copyBytes } from "../base/text/copy-bytes.js";
export { matchesGlob } from "../base/text/glob.js";
export { sharedWord } from "../base/text/shared-words.js";
export { quoteWord, splitWords } from "../base/text/words.js";
export { ONELANE_VERSION, REDIS_VERSION } from "../base/version.js";
export {
  LATEST_VERSION,
  PORTABLE_VERSION,
  type RdbVersion,
  TYPE as RDB_TYPE,
  VALKEY_VERSION_MIN,
} from "../data/codec/format.js";
export type { JournalBatch } from "../data/keyspace/journal.js";
export { RdbEnvelope, readAuxFields } from "../data/rdb/envelope.js";
export type { RdbSummary } from "../data/rdb/loaders.js";
export type { Snapshot } from "../data/rdb/snapshot.js";
export {
  InvalidRule,
  isOptionalCommand,
  isValidUsername,
  joinSelectors,
  type RuleContext,
} from "../lane/access/rules.js";
export { User } from "../lane/access/user.js";
export type { Host } from "../lane/dispatch/host.js";
export type { HostClient } from "../lane/dispatch/host-client.js";
export type { TickPace } from "../lane/dispatch/lane.js";
export { engineShareBytes, machineMemoryBytes, shareHeapFlags } from "../lane/memory/heap.js";
export { type MemoryProbe, threadProbe } from "../lane/memory/probe.js";
export type { InfoFields } from "../lane/monitoring/info.js";
export { Excerpt } from "../lane/scripting/excerpt.js";
export { showFailure } from "../lane/scripting/failure-text.js";
export { sha1Hex } from "../lane/scripting/program.js";
export { FLAG } from "../lane/table/command.js";
export { MANIFESTS } from "../modules/manifests.js";
export { EngineCore } from "./core.js";
export { Inbox } from "./inbox.js";
export { applySettings, CORE, newSettings, SETTING_TABLE } from "./options.js";
export { OutputLimit } from "./output-limit.js";
export { Prefetcher } from "./prefetcher.js";
export type { StartSnapshot } from "./snapshot-queue.js";
export type { Staging } from "./staging.js";
export { type Baseline, STARTING_BYTES_MAX, type StartingData } from "./testing/baseline.js";
export type { KeyContent } from "./testing/contents.js";
export { type FaultRule, newFault } from "./testing/fault.js";
export { type FailEntry, HALFWAY } from "./testing/halfway.js";
export { newRecording } from "./testing/recording.js";
export { endRule, isLive, type Rule, setsUpConnection } from "./testing/rule.js";
export type { KeyUse, Trace, Tracer } from "./testing/tracer.js";
export type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "./testing/types.js";
export { warmUp } from "./warm-up.js";
