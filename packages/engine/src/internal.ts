// What the server package builds on. It changes freely: programs should import the package's main entry.

export { InvalidRule, isOptionalCommand, isValidUsername, joinSelectors, type RuleContext } from "./access/rules.js";
export { User } from "./access/user.js";
export * from "./basics.js";
export { integerArg, Options } from "./commands/arguments.js";
export { deadlineArg } from "./commands/timeouts.js";
export { createLane } from "./create-lane.js";
export type { JournalBatch } from "./keyspace/journal.js";
export type { Client } from "./lane/client.js";
export type { Clock, Connection, LogLevel } from "./lane/host.js";
export type { InfoFields } from "./lane/info.js";
export type { Lane } from "./lane/lane.js";
export { Prefetcher } from "./lane/prefetcher.js";
export { Replayer } from "./lane/replayer.js";
export { Wait } from "./lane/wait.js";
export { err, SYNTAX } from "./protocol/errors.js";
export { GrowingWriter } from "./protocol/growing-writer.js";
export { OK, type Protocol, type Reply, ReplyError, Status } from "./protocol/reply.js";
export { RespWriter } from "./protocol/resp-writer.js";
export { RdbEnvelope, readAuxFields } from "./rdb/envelope.js";
export { LATEST_VERSION, PORTABLE_VERSION, RdbError, type RdbVersion } from "./rdb/format.js";
export { loadSnapshotChunk, RdbLoader, type RdbSummary } from "./rdb/loaders.js";
export { type Snapshot, startSnapshot } from "./rdb/snapshot.js";
export type { Address } from "./settings/scaling.js";
export { seededRandom } from "./structures/random.js";
export { defineCommands, type GroupedSpec } from "./table/command.js";
export { sharedWord } from "./text/shared-words.js";
export { REDIS_VERSION } from "./version.js";
