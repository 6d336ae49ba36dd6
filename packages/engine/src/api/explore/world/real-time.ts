// The search's own use of time. These are taken now, before a test can put fakes in their place.
import { scheduler } from "node:timers/promises";
import { afterTick } from "../../../base/after-call.js";
import type { Ledger } from "./ledger.js";

export const nextTurn = scheduler.yield.bind(scheduler);
const sleep = scheduler.wait.bind(scheduler);

/** No library of fake timers replaces `uptime`. */
export const realMs = () => process.uptime() * 1000;

/** Waits until the actors have done all that they can do at once. Ticks are used, since they let no real input in. */
export async function settle(ledger: Ledger): Promise<void> {
  for (let quietRounds = 0; quietRounds < 2; ) {
    const { activity } = ledger;
    // A tick runs once no microtask is left.
    await new Promise<void>(afterTick);
    quietRounds = ledger.activity === activity && !ledger.hasImmediate ? quietRounds + 1 : 0;
    if (!ledger.hasImmediate) continue;
    ledger.hasImmediate = false;
    await nextTurn();
  }
}

/** Lets real time pass while something is awaited. Returns false if it has not come within the limit. */
export async function waitWhile(isAwaited: () => boolean, limitMs: number): Promise<boolean> {
  const startMs = realMs();
  while (isAwaited()) {
    const waitedMs = realMs() - startMs;
    if (waitedMs > limitMs) return false;
    await (waitedMs < 1 ? nextTurn() : sleep(1));
  }
  return true;
}
