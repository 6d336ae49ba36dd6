export { type CommandContext, type CommandDefinition, defineCommand } from "./api/engine/custom-commands.js";
export { Engine } from "./api/engine/engine.js";
export type { EngineOptions } from "./api/engine/options.js";
export type { ReplyOf } from "./api/engine/reply-types.js";
export type { CommandCall, Message, Session } from "./api/engine/session.js";
export { type Argument, CommandError, type Value } from "./api/engine/values.js";
export type { ScriptFailure } from "./base/protocol/script-failure.js";
export type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "./border/testing/types.js";
