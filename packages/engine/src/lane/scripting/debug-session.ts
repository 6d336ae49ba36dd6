// SCRIPT DEBUG as redis-cli expects it. The script has already run to its end when the first reply is sent, so the
// session is that of a debugger which has stopped after the last line. Ending the session in that first reply would be
// simpler, but redis-cli 7 takes that for a script that did not compile, and says "can't start".
import { type Reply, ReplyError, Status, severalReplies } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { Excerpt } from "./excerpt.js";
import { TRACE_RESULT_BYTES_MAX } from "./limits.js";
import type { Trace } from "./trace.js";

export type DebugSession =
  /** The connection's next script will be traced. */
  | { readonly stage: "requested"; readonly isDryRun: boolean }
  /** SCRIPT DEBUG got an error. redis-cli ignores that and sends its script, which must then not run for real. */
  | { readonly stage: "refused" }
  /** The trace has been sent, and the connection is at the debugger's prompt. */
  | { readonly stage: "stopped"; readonly result: Reply };

interface DebuggedClient {
  debugSession: DebugSession | undefined;
  reply(reply: Reply): void;
}

const ENDING_WORDS = new Set(["c", "continue", "s", "step", "n", "next"]);
const HOW_TO_END = "There is no stepping: type 'continue' to end the session.";
const RESULT_NOT_KEPT = new Status("(The result was too large to keep.)");

const statuses = (lines: readonly string[]) => lines.map((line) => new Status(line));

/** The reply to the script's EVAL, and the session that follows it. */
export function stopAfter(trace: Trace, result: Reply): { reply: Reply; session: DebugSession } {
  const shown = new Excerpt(TRACE_RESULT_BYTES_MAX).reply(result);
  const outcome = trace.isDryRun ? "This was a dry run, and nothing was changed." : "This was no dry run.";
  const tag = result instanceof ReplyError ? "<error>" : "<retval>";
  return {
    reply: statuses([...trace.lines, `${tag} ${shown}`, `<hint> ${outcome} ${HOW_TO_END}`]),
    session: { stage: "stopped", result: shown.isCut ? RESULT_NOT_KEPT : result },
  };
}

/** As in Redis, the end of a session is two replies to one request: a mark, and then what EVAL would have returned. */
export const endOfSession = (result: Reply): Reply => severalReplies([statuses(["<endsession>"]), result]);

/** The answer to any other input at the prompt. We do not run it, since the user believes the data to be a copy. */
const PROMPT_HELP: Reply = statuses([`<error> The script has run to its end. ${HOW_TO_END}`]);

/** Returns false if the client is not at the prompt, or is leaving it by QUIT or RESET, which then run as usual. */
export function answerAtDebugPrompt(client: DebuggedClient, commandName: string | undefined, word: string): boolean {
  const session = client.debugSession;
  if (session?.stage !== "stopped" || commandName === "quit" || commandName === "reset") return false;
  const isEnding = ENDING_WORDS.has(keyword(word));
  if (isEnding) client.debugSession = undefined;
  client.reply(isEnding ? endOfSession(session.result) : PROMPT_HELP);
  return true;
}
