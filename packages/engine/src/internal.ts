// What the server package builds on. It changes freely: programs should import the package's main entry.

export { integerArg, Options } from "./commands/arguments.js";
export { createLane } from "./create-lane.js";
export type { JournalBatch } from "./keyspace/journal.js";
export type { Client } from "./lane/client.js";
export type { Clock, Connection, Host, LogLevel } from "./lane/host.js";
export type { InfoFields } from "./lane/info.js";
export type { Lane } from "./lane/lane.js";
export { Replayer } from "./lane/replayer.js";
export { Wait } from "./lane/wait.js";
export { err, SYNTAX } from "./protocol/errors.js";
export { OK, type Protocol, type Reply, ReplyError, Status } from "./protocol/reply.js";
export { RespWriter } from "./protocol/resp-writer.js";
export { InvalidSetting } from "./settings/kinds.js";
export { describeSetting, findSetting, SETTING_NAMES, Settings } from "./settings/settings.js";
export type { SettingName, SettingValues } from "./settings/table.js";
export { defineCommands } from "./table/command.js";
export { ONELANE_VERSION, REDIS_VERSION } from "./version.js";
