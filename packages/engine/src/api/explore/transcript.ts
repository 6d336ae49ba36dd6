import { type Reply, ReplyError, Status } from "../../base/protocol/reply.js";
import type { Request } from "../../base/protocol/requests.js";
import { fromByteString } from "../../base/text/bytes.js";
import { Excerpt } from "../../border/index.js";

/** Words are cut to this length, so that a script's keys still show after its source. */
const WORD_BYTES_MAX = 48;
const TEXT_BYTES_MAX = 160;
const ALIGNED_WIDTH_MAX = 48;
/** A longer transcript is shown without its middle. */
const LINES_MAX = 200;

export interface Line {
  readonly who: string;
  readonly request: Request | string;
  /** Absent until the request is answered. */
  reply?: Reply;
  note?: string;
}

function showRequest({ name, args }: Request): string {
  const words = args.map((word) => (word.length > WORD_BYTES_MAX ? `${word.slice(0, WORD_BYTES_MAX)}...` : word));
  return String(new Excerpt(TEXT_BYTES_MAX).words([name.toUpperCase(), ...words]));
}

/** Shows a reply as redis-cli would, but on one line. */
function showReply(reply: Reply): string {
  if (reply instanceof Status) return fromByteString(reply.text.slice(0, TEXT_BYTES_MAX));
  if (reply instanceof ReplyError) return `(error) ${fromByteString(reply.message.slice(0, TEXT_BYTES_MAX))}`;
  return String(new Excerpt(TEXT_BYTES_MAX).reply(reply));
}

export function formatTranscript(lines: readonly Line[]): string {
  const whoWidth = Math.max(0, ...lines.map(({ who }) => who.length));
  const requests = lines.map(({ request }) => (typeof request === "string" ? request : showRequest(request)));
  const width = Math.max(0, ...requests.map(({ length }) => length).filter((length) => length <= ALIGNED_WIDTH_MAX));
  const shown = lines.map(({ who, reply, note }, at) => {
    const outcome = [reply !== undefined && `-> ${showReply(reply)}`, note && `(${note})`].filter(Boolean).join(" ");
    return `  ${who.padEnd(whoWidth)}  ${requests[at].padEnd(width)}  ${outcome}`.trimEnd();
  });
  const omitted = shown.length - LINES_MAX;
  if (omitted > 0) shown.splice(LINES_MAX / 2, omitted, `  ... ${omitted} more lines`);
  return shown.join("\n") || "  (no command has run)";
}
