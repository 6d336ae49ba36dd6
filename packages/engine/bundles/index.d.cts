import type * as api from "./index.js" with { "resolution-mode": "import" };

export type {
  Argument,
  CommandCall,
  CommandContext,
  CommandDefinition,
  EngineOptions,
  Message,
  ReplyOf,
  Session,
  Value,
} from "./index.js" with { "resolution-mode": "import" };

export type CommandError = api.CommandError;
export type Engine = api.Engine;
export declare const CommandError: typeof api.CommandError;
export declare const Engine: typeof api.Engine;
export declare const defineCommand: typeof api.defineCommand;
