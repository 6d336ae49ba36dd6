import type { Reply } from "../../base/protocol/reply.js";
import type { TypeName } from "../../data/keyspace/value.js";

export interface WaitOptions {
  /** Unix time at which to give up. Infinity waits for ever. */
  readonly deadlineMs: number;
  readonly onTimeout: () => Reply;
  /** The reply inside a transaction or script, where nothing may wait. By default it is the reply of `onTimeout`. */
  readonly immediate?: Reply;
  /** The command runs again whenever one of these keys changes and holds `type`. */
  readonly keys?: readonly string[];
  readonly type?: TypeName;
  /** Whether the command also runs again when a key is deleted or changes type, which XREADGROUP must report. */
  readonly wakesOnLoss?: boolean;
  /** The arguments to run again with, where the first run has resolved something, such as XREAD's `$`. */
  readonly retryArgs?: string[];
  /**
   * Unix time at which to run again even if no key has changed, as XREADGROUP CLAIM must once an entry is old enough.
   * It may be Infinity. If a later run must still wait, it passes the next time to `Blocking.setRetryTime`.
   */
  readonly retryAtMs?: number;
  /** Whether the command runs again each time that followers have been given more of the keys that exist. */
  readonly awaitsFeeds?: boolean;
}

/** A handler returns this to block. The reply then comes from a retry, from `Blocking.resolve`, or at the deadline. */
export class Wait {
  constructor(readonly options: WaitOptions) {}

  get immediateReply(): Reply {
    const { immediate, onTimeout } = this.options;
    return immediate === undefined ? onTimeout() : immediate;
  }
}
