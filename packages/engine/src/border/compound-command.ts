// A compound command works only by calling other commands. A program's custom commands are of this kind.
import { NO_CONNECTION } from "../base/protocol/connection.js";
import { err, wrongArity } from "../base/protocol/errors.js";
import { type Reply, ReplyError } from "../base/protocol/reply.js";
import { scriptPermissionRefusal } from "../lane/access/refusals.js";
import { irreversible, unknownRequest } from "../lane/dispatch/admission.js";
import { Client } from "../lane/dispatch/client.js";
import { type Command, FLAG, type GroupedSpec } from "../lane/table/command.js";

/** Runs a command with the caller's database and rights. An error is returned, like any other reply. */
export type Call = (name: string, args: string[]) => Reply;

function callRefusal(caller: Client, command: Command, args: string[], mayWrite: boolean): ReplyError | undefined {
  if (!command.accepts(args)) return wrongArity(command.name);
  if (command.has(FLAG.noscript)) return err(`A command cannot call '${command.name}'`);
  if (command.has(FLAG.write) && !mayWrite) return err(`Only a command with the write flag can call '${command.name}'`);
  return command.isReversible
    ? scriptPermissionRefusal(caller.lane.access, caller, command, args)
    : irreversible(command);
}

function callsFor(caller: Client, mayWrite: boolean): Call {
  const { lane, db, user } = caller;
  const client = Object.assign(new Client(lane, 0, NO_CONNECTION, "script"), { db, user, protocol: 3 });
  return (name, args) => {
    const command = lane.commands.find(name, args);
    if (command === undefined) return unknownRequest(lane.commands, name, args);
    return callRefusal(caller, command, args, mayWrite) ?? lane.callQueued(client, command, args);
  };
}

/** The calls are journalled in place of the command itself, and are all undone if `run` returns an error. */
export function compoundCommand(
  spec: Omit<GroupedSpec<Client>, "run">,
  run: (call: Call, args: string[]) => Reply,
): GroupedSpec<Client> {
  return {
    ...spec,
    isReversible: true,
    run(caller, args) {
      const { lane } = caller;
      const savepoint = lane.shared.undo.open();
      const reply = run(callsFor(caller, spec.flags.includes("write")), args);
      if (reply instanceof ReplyError) {
        const undoneCount = lane.shared.undo.rollBack(savepoint);
        if (undoneCount > 0) lane.monitors.showRollback(caller, "command", undoneCount);
      } else {
        lane.shared.undo.release();
      }
      lane.skipJournal();
      return reply;
    },
  };
}
