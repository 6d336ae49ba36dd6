export { type CommandContext, type CommandDefinition, defineCommand } from "./api/custom-commands.js";
export { Engine, type EngineOptions } from "./api/engine.js";
export type { ReplyOf } from "./api/reply-types.js";
export type { CommandCall, Message, Session } from "./api/session.js";
export { type Argument, CommandError, type Value } from "./api/values.js";
export type { ScriptFailure } from "./protocol/script-failure.js";
export type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "./testing/types.js";
