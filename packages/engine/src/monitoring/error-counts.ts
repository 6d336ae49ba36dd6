import type { ReplyError } from "../protocol/reply.js";
import { detach } from "../text/bytes.js";

/** Scripts can make up codes. Those beyond this many count only towards the total. */
const CODES_MAX = 128;
const CODE = /^[^ ]{1,31}(?= )/;

/** A script that fails by passing on a command's error has not made a second one. */
const passesOn = ({ message }: ReplyError, cause: ReplyError) =>
  message.startsWith(" script: ", cause.message.length) && message.startsWith(cause.message);

/** Error replies, by their first word. */
export class ErrorCounts {
  total = 0;
  readonly byCode = new Map<string, number>();
  private latest: ReplyError | undefined;

  record(error: ReplyError): void {
    const previous = this.latest;
    this.latest = error;
    if (previous !== undefined && passesOn(error, previous)) return;
    this.total++;
    const code = CODE.exec(error.message)?.[0] ?? "ERR";
    const count = this.byCode.get(code);
    if (count !== undefined) this.byCode.set(code, count + 1);
    else if (this.byCode.size < CODES_MAX) this.byCode.set(detach(code), 1);
  }
}
