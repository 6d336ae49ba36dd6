import { RelayedError, type ReplyError } from "../../base/protocol/reply.js";
import { detach } from "../../base/text/bytes.js";

/** Scripts can make up error codes without limit. Codes beyond this many count only towards the total. */
const CODES_MAX = 128;
const CODE = /^[^ ]{1,31}(?= )/;

/** Error replies, by their first word. */
export class ErrorCounts {
  total = 0;
  readonly byCode = new Map<string, number>();

  record(error: ReplyError): void {
    if (error instanceof RelayedError) return;
    this.total++;
    const code = CODE.exec(error.message)?.[0] ?? "ERR";
    const count = this.byCode.get(code);
    if (count !== undefined) this.byCode.set(code, count + 1);
    else if (this.byCode.size < CODES_MAX) this.byCode.set(detach(code), 1);
  }
}
