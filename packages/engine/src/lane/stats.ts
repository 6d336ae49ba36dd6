import { type Reply, ReplyError } from "../protocol/reply.js";
import type { Command } from "../table/command.js";
import type { Client } from "./client.js";

/** What the lane has done, for INFO. */
export class Stats {
  commands = 0;

  /** A command has run, be it at the top level, in a transaction or in a script. */
  recordCall(_client: Client, command: Command, _args: readonly string[], reply: Reply, micros: number): void {
    this.commands++;
    command.calls++;
    command.totalMicros += micros;
    if (reply instanceof ReplyError) command.failedCalls++;
  }

  /** A request was turned away without running. */
  recordRefusal(command: Command | undefined, _error: ReplyError): void {
    if (command !== undefined) command.rejectedCalls++;
  }
}
