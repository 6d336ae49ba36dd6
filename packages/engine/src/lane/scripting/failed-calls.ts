import { currentLineIn, type LuaTable, type LuaValue } from "@onelane/lua";
import type { ReplyError } from "../../base/protocol/reply.js";
import { isCommandError, messageOf } from "./errors.js";
import { FAILED_CALLS_MAX } from "./limits.js";

/** A `redis.call` or `redis.pcall` that gave an error. */
export interface FailedCall {
  readonly values: readonly LuaValue[];
  readonly error: ReplyError;
  /** The error as the script got it. */
  readonly table: LuaTable;
  readonly line: number | undefined;
}

/** A run's latest failed calls. A script may catch an error, and make other calls before it passes that one on. */
export class FailedCalls {
  private readonly calls: FailedCall[] = [];

  constructor(private readonly chunkName: string) {}

  add(values: readonly LuaValue[], error: ReplyError, table: LuaTable): void {
    if (this.calls.length === FAILED_CALLS_MAX) this.calls.shift();
    this.calls.push({ values, error, table, line: currentLineIn(this.chunkName) });
  }

  /** The call whose error a script has raised or returned. `pcall` hands out only the text, so that is matched too. */
  causeOf(value: LuaValue): FailedCall | undefined {
    const same = this.calls.find(({ table }) => table === value);
    if (same !== undefined || isCommandError(value)) return same;
    const message = messageOf(value);
    return this.calls.findLast(({ error }) => message.includes(error.message));
  }
}
