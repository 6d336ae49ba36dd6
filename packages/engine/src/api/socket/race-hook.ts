import { perRealm } from "../../base/per-realm.js";
import type { Link } from "./local-socket.js";

/** What the race finder offers to the code below it while it runs an order. */
export interface Race {
  /** Called when a connection to an engine is opened or written to, unless the race finder has taken it over already. */
  claim(link: Link, isNew?: boolean): void;
  step<Result>(task: () => Result): Promise<Awaited<Result>> | undefined;
}

export const raceHook = perRealm("race", () => new Map<"current", Race>());
