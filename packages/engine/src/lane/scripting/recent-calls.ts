import type { LuaValue } from "@onelane/lua";
import type { ReplyError } from "../../base/protocol/reply.js";
import type { ListedCommand } from "../monitoring/fail-entry.js";
import { LISTED_MAX, type ListingRules, listCommand } from "../monitoring/listing.js";
import { holdsSecret } from "../monitoring/redaction.js";
import { showArgument } from "./words.js";

/** A call is held as the script's own array of values, until it fails or is listed. */
type Call =
  LuaValue[] | { readonly values: LuaValue[]; readonly error: ReplyError } | { readonly listed: ListedCommand };

/** What an unused slot holds. */
const NO_CALL: Call = [];

/**
 * The last calls that the running script has made, for the failure log. Noting a call stores one reference. All runs
 * share one ring, since making a ring for each added 7% to a script with one call.
 */
export class RecentCalls {
  count = 0;
  /** Whether a call that has been listed holds a password. */
  holdsSecret = false;
  private readonly ring = new Array<Call>(LISTED_MAX).fill(NO_CALL);

  add(values: LuaValue[]): void {
    this.ring[this.count++ % LISTED_MAX] = values;
  }

  /** Notes the error of the latest call. */
  fail(values: LuaValue[], error: ReplyError): void {
    this.ring[(this.count - 1) % LISTED_MAX] = { values, error };
  }

  /** Returns the calls from the oldest on. From now on only their cut copies are held, and not their arguments. */
  list(rules: ListingRules): ListedCommand[] {
    const calls: ListedCommand[] = [];
    for (let index = Math.max(this.count - LISTED_MAX, 0); index < this.count; index++) {
      const listed = this.listOne(rules, index + 1, this.ring[index % LISTED_MAX]);
      this.ring[index % LISTED_MAX] = { listed };
      calls.push(listed);
    }
    return calls;
  }

  /** Call it when a run has ended, so that its arguments are not kept alive. */
  clear(): void {
    for (let at = Math.min(this.count, LISTED_MAX) - 1; at >= 0; at--) this.ring[at] = NO_CALL;
    this.count = 0;
    this.holdsSecret = false;
  }

  private listOne(rules: ListingRules, position: number, call: Call): ListedCommand {
    if ("listed" in call) return call.listed;
    const { values, error } = Array.isArray(call) ? { values: call, error: undefined } : call;
    const [name = "", ...args] = values.map(showArgument);
    this.holdsSecret ||= holdsSecret(rules.commands, name, args);
    return listCommand(rules, position, { name, args }, error);
  }
}
