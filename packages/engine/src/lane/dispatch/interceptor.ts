import type { ReplyError } from "../../base/protocol/reply.js";
import type { Command } from "../table/command.js";
import type { Client } from "./client.js";

/** A test's way into the lane. A lane has none until a test asks for a fault or a recording. */
export interface Interceptor {
  /** Sees a client's request once nothing else stands in its way. True if it has dealt with it, so that it must not run. */
  takesRequest(client: Client, command: Command, name: string, args: string[]): boolean;
  /** The error that a script's call gets in place of running, if any. */
  scriptCallRefusal(command: Command, args: readonly string[]): ReplyError | undefined;
  /** The command is about to run, be it alone, in a transaction or in a script. */
  beforeCall(client: Client, command: Command, args: readonly string[]): void;
}
