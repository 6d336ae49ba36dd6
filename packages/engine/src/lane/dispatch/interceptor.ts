import type { ReplyError } from "../../base/protocol/reply.js";
import type { Command } from "../table/command.js";
import type { Client } from "./client.js";

/** The hooks through which tests inject faults and record commands. A lane has none until a test asks. */
export interface Interceptor {
  /** Sees each request that has passed admission. If it returns true, the lane does not run the request. */
  takesRequest(client: Client, command: Command, name: string, args: string[]): boolean;
  /** The error that a script's call gets in place of running, if any. */
  scriptCallRefusal(command: Command, args: readonly string[]): ReplyError | undefined;
  /** Called just before any command runs, whether alone, in a transaction or in a script. */
  beforeCall(client: Client, command: Command, args: readonly string[]): void;
  /** Called for each change to a key, even one that is rolled back later. */
  keyChanged(key: string): void;
}
