import type { Int64 } from "../../../base/text/integers.js";
import type { StreamId } from "./id.js";

/** An entry that was delivered and is not yet acknowledged. */
export interface Pending {
  readonly id: StreamId;
  /** Undefined once XNACK has handed the entry back. Its time of delivery is then 0. */
  readonly consumerName: string | undefined;
  readonly deliveredAtMs: number;
  readonly deliveryCount: Int64;
  /** Rises with each delivery or XNACK in its group, and so orders the entries of one millisecond. */
  readonly turn: number;
}

export const isNacked = ({ consumerName }: Pending) => consumerName === undefined;

/** An entry that XNACK has handed back counts as idle, whatever the minimum is. */
export const hasIdled = (pending: Pending, nowMs: number, minIdleMs: number) =>
  minIdleMs <= 0 || isNacked(pending) || nowMs - pending.deliveredAtMs >= minIdleMs;
