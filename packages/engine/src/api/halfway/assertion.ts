import { codedError } from "../../base/coded-error.js";
import { CORE, type EngineCore } from "../../border/index.js";
import { type FailEntry, type Findings, findingsOf, HALFWAY } from "../../border/testing/halfway.js";
import { standIns } from "../stand-ins/registry.js";
import { askServer, senderOf } from "./asking.js";
import { describeFindings } from "./report.js";

/** The types name only a member of each kind of target, since a program may have none of these libraries. */
export type HalfwayTarget =
  /** A server from `startServer`. */
  | { crash(): Promise<void> }
  /** An `Engine`. */
  | { session(): unknown }
  /** A connected client of ioredis or node-redis. */
  | { sendCommand(...args: never[]): unknown };

function findingsFor(target: object): Findings | Promise<Findings> {
  // The target may come from another bundle, so we look for symbols and not for classes.
  const core: EngineCore | undefined = Reflect.get(target, CORE);
  if (core !== undefined) return findingsOf(core.testing.halfway.first);
  const read: (() => FailEntry[]) | undefined = Reflect.get(target, HALFWAY);
  if (read !== undefined) return findingsOf(read());
  const send = senderOf(target);
  if (send !== undefined) return askServer(send);
  throw new TypeError(
    "assertNothingFailedHalfway takes nothing, a server from startServer, an Engine, or a client of ioredis or " +
      "node-redis. As a hook, write afterEach(() => assertNothingFailedHalfway())",
  );
}

/**
 * Rejects if a transaction or script has failed and kept some of its writes. Without a target, it checks every
 * stand-in. The error has the code "failed-halfway", and its message lists what failed.
 */
export async function assertNothingFailedHalfway(...given: [] | [target: HalfwayTarget]): Promise<void> {
  // A target that is undefined is a mistake, and checking the stand-ins in its place would pass for no reason.
  const findings = given.length === 0 ? findingsOf(standIns().halfwayFailures()) : await findingsFor(Object(given[0]));
  if (findings.count > 0) throw codedError("failed-halfway", describeFindings(findings));
}
