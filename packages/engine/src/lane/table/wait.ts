import type { Reply } from "../../base/protocol/reply.js";
import type { TypeName } from "../../data/keyspace/value.js";

export interface WaitOptions {
  /** Unix time at which to give up. Infinity waits for ever. */
  readonly deadlineMs: number;
  /** The reply on giving up. */
  readonly onTimeout: () => Reply;
  /** The reply inside a transaction or script, where nothing may wait, if it is not that of a time-out. */
  readonly immediate?: Reply;
  /** The command runs again whenever one of these keys changes and holds `type`. */
  readonly keys?: readonly string[];
  readonly type?: TypeName;
  /** It also runs again when a key goes or changes type, as XREADGROUP must in order to report that. */
  readonly wakesOnLoss?: boolean;
  /** The arguments to run again with, where the first run has resolved something, such as XREAD's `$`. */
  readonly retryArgs?: string[];
  /**
   * Unix time at which to run again though no key has changed, as XREADGROUP CLAIM must once an entry has been pending
   * long enough. It may be Infinity. Each later run that must still wait gives the next to `Blocking.setRetryTime`.
   */
  readonly retryAtMs?: number;
}

/** What a handler returns when its reply must come later: from running it again, from `Blocking.resolve`, or at the deadline. */
export class Wait {
  constructor(readonly options: WaitOptions) {}

  get immediateReply(): Reply {
    const { immediate, onTimeout } = this.options;
    return immediate === undefined ? onTimeout() : immediate;
  }
}
