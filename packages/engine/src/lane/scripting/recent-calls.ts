import type { LuaValue } from "@onelane/lua";
import type { ReplyError } from "../../base/protocol/reply.js";
import type { ListedCommand } from "../monitoring/fail-entry.js";
import { LISTED_MAX, type ListingRules, listCommand } from "../monitoring/listing.js";
import { holdsSecret, type KnownCommands } from "../monitoring/redaction.js";
import { showArgument } from "./words.js";

/** A call that holds more than this is replaced by its listing while the script goes on. */
const LIGHT_VALUES_MAX = 128;
const LIGHT_STRING_BYTES_MAX = 1024;

interface Call {
  /** The script's own array, which is not copied. */
  values: readonly LuaValue[];
  readonly previous: Call | undefined;
  error: ReplyError | undefined;
  listed: ListedCommand | undefined;
}

const isLight = (value: LuaValue) =>
  typeof value === "string" ? value.length <= LIGHT_STRING_BYTES_MAX : typeof value === "number";

function wordsOf(values: readonly LuaValue[]) {
  const [name = "", ...args] = values.map(showArgument);
  return { name, args };
}

/**
 * The last calls that a script has made, for the failure log. They are kept in two chains of at most `LISTED_MAX`, all in
 * objects as young as the run. A ring that outlived the run made each call 15 ns slower, since V8 must note every pointer
 * from an old object to a young one.
 */
export class RecentCalls {
  count = 0;
  /** Whether a call that has failed or been listed holds a password. */
  holdsSecret = false;
  private latest: Call | undefined;
  private earlier: Call | undefined;

  add(values: LuaValue[]): void {
    if (this.count++ % LISTED_MAX === 0) {
      this.earlier = this.latest;
      this.latest = undefined;
    }
    this.latest = { values, previous: this.latest, error: undefined, listed: undefined };
  }

  /** Notes the error of the latest call. Scripts may not call the commands that take passwords, so those all come here. */
  fail(commands: KnownCommands, error: ReplyError): void {
    const call = this.latest as Call;
    const { name, args } = wordsOf(call.values);
    call.error = error;
    this.holdsSecret ||= holdsSecret(commands, name, args);
  }

  /** Returns the calls from the oldest on. */
  list(rules: ListingRules): ListedCommand[] {
    const calls = this.all().slice(0, LISTED_MAX);
    return calls.map((call, age) => this.listOne(rules, call, age)).reverse();
  }

  /** Lets go of large arguments, which would otherwise count against the script's memory. */
  lighten(rules: ListingRules): void {
    this.all().forEach((call, age) => {
      if (call.values.length > LIGHT_VALUES_MAX || !call.values.every(isLight)) this.listOne(rules, call, age);
    });
  }

  /** From the latest back. */
  private all(): Call[] {
    const calls: Call[] = [];
    for (const last of [this.latest, this.earlier]) for (let call = last; call; call = call.previous) calls.push(call);
    return calls;
  }

  private listOne(rules: ListingRules, call: Call, age: number): ListedCommand {
    if (call.listed !== undefined) return call.listed;
    const words = wordsOf(call.values);
    this.holdsSecret ||= holdsSecret(rules.commands, words.name, words.args);
    call.listed = listCommand(rules, this.count - age, words, call.error?.message);
    call.values = [];
    return call.listed;
  }
}
