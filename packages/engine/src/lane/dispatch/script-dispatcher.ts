import { NO_CONNECTION } from "../../base/protocol/connection.js";
import { err } from "../../base/protocol/errors.js";
import type { Protocol, Reply, ReplyError } from "../../base/protocol/reply.js";
import type { Writes } from "../monitoring/fail-log.js";
import type { Dispatcher } from "../scripting/dispatcher.js";
import type { ScriptRun } from "../scripting/run.js";
import type { Command } from "../table/command.js";
import { Client } from "./client.js";
import type { Lane } from "./lane.js";
import { callRefusal, startRefusal } from "./script-admission.js";

const UNKNOWN_COMMAND = err("Unknown Redis command called from script");
const CHECK_OF_UNKNOWN_COMMAND = err("Invalid command passed to redis.acl_check_cmd()");
const CHECK_WITH_WRONG_ARITY = err("Wrong number of args for redis.acl_check_cmd()");

/** Checks each call that a script makes, and then runs it through `Lane.call` like any client's command. */
export class ScriptDispatcher implements Dispatcher<Client> {
  private readonly client: Client;

  constructor(private readonly lane: Lane) {
    this.client = new Client(lane, 0, NO_CONNECTION, "script");
  }

  get protocol(): Protocol {
    return this.client.protocol;
  }

  set protocol(protocol: Protocol) {
    this.client.protocol = protocol;
  }

  begin(caller: Client, run: ScriptRun): ReplyError | undefined {
    const { client } = this;
    client.db = caller.db;
    client.user = caller.user;
    client.protocol = 2;
    return startRefusal(this.lane, run);
  }

  admit(run: ScriptRun, name: string, args: readonly string[]): Command<Client> | ReplyError {
    const command = this.lane.commands.find(name, args);
    if (command === undefined) return this.refuse(command, UNKNOWN_COMMAND);
    const error =
      callRefusal(this.client, run, command, args) ?? this.lane.interceptor?.scriptCallRefusal(command, args);
    return error === undefined ? command : this.refuse(command, error);
  }

  call(command: Command<Client>, args: string[]): Reply {
    return this.lane.callQueued(this.client, command, args);
  }

  isPermitted(name: string, args: readonly string[]): boolean | ReplyError {
    const { user } = this.client;
    const command = this.lane.commands.find(name, args);
    if (command === undefined) return CHECK_OF_UNKNOWN_COMMAND;
    if (!command.accepts(args)) return CHECK_WITH_WRONG_ARITY;
    return user.isUnrestricted || user.check(command, args) === undefined;
  }

  rolledBack(caller: Client, { program }: ScriptRun, writeCount: number): void {
    // An atomic transaction around the script is about to roll back too, and one mark covers both.
    if (!this.lane.shared.undo.isActive) this.lane.monitors.showRollback(caller, program.kind, writeCount);
  }

  failed(caller: Client, run: ScriptRun, error: ReplyError, writes: Writes): void {
    this.lane.failures.scriptFailed(caller, run, error, writes);
  }

  private refuse(command: Command | undefined, error: ReplyError): ReplyError {
    this.lane.stats.recordRefusal(command, error);
    return error;
  }
}
