import { err } from "../../base/protocol/errors.js";
import { OK, type Reply, ReplyError } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import type { Client } from "../../lane/dispatch/client.js";
import { endOfSession, stopAfter } from "../../lane/scripting/debug-session.js";
import { Trace } from "../../lane/scripting/trace.js";
import { defineCommands } from "../define.js";

const BAD_MODE = err("Use SCRIPT DEBUG YES/SYNC/NO");
const IN_TRANSACTION = err("SCRIPT DEBUG must be called outside a pipeline");
const SCRIPT_IN_TRANSACTION = err("A script cannot be debugged inside a transaction");
const WAS_REFUSED = err("The script was not run, because the SCRIPT DEBUG before it was refused");

function noteRefusal(client: Client, mode: string): void {
  if (keyword(mode) !== "no") client.debugSession = { stage: "refused" };
}

/**
 * Runs a script for a client that has a debug session. `run` throws if the script cannot start. Only EVAL and EVAL_RO
 * can be debugged, since redis-cli expects the debugger's replies after no other command.
 */
export function debugScript(client: Client, commandName: string, run: (trace: Trace) => Reply): Reply {
  const session = client.debugSession;
  if (session?.stage !== "requested") {
    client.debugSession = undefined;
    throw WAS_REFUSED;
  }
  if (client.isInExec) throw SCRIPT_IN_TRANSACTION;
  const form = commandName.replace(/_ro$/, "");
  if (form !== "eval") throw err(`Please use EVAL instead of ${form.toUpperCase()} for debugging`);

  const trace = new Trace(session.isDryRun);
  try {
    const stopped = stopAfter(trace, run(trace));
    client.debugSession = stopped.session;
    return stopped.reply;
  } catch (error) {
    if (!(error instanceof ReplyError)) throw error;
    client.debugSession = undefined;
    return endOfSession(error);
  }
}

export const scriptDebugCommands = defineCommands("scripting", [
  {
    name: "script|debug",
    summary: "Traces the connection's next script. With YES it is a dry run, and with SYNC its writes stay.",
    syntax: "<YES | SYNC | NO>",
    arity: 3,
    flags: ["noscript"],
    needsConnection: true,
    onRefused: (client, [mode]) => noteRefusal(client, mode),
    run(client, [word]) {
      const mode = keyword(word);
      if (client.isInExec || (mode !== "yes" && mode !== "sync" && mode !== "no")) {
        noteRefusal(client, mode);
        throw client.isInExec ? IN_TRANSACTION : BAD_MODE;
      }
      client.debugSession = mode === "no" ? undefined : { stage: "requested", isDryRun: mode === "yes" };
      return OK;
    },
  },
]);
