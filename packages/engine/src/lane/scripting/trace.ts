import { currentLine, type LuaValue } from "@onelane/lua";
import type { Reply } from "../../base/protocol/reply.js";
import { Excerpt } from "./excerpt.js";
import { TRACE_ENTRIES_MAX, TRACE_LINE_BYTES_MAX } from "./limits.js";

const excerpt = () => new Excerpt(TRACE_LINE_BYTES_MAX);

/** What a script has done under SCRIPT DEBUG. redis-cli colours each line by the tag that it starts with. */
export class Trace {
  private readonly recorded: string[] = [];
  private entryCount = 0;

  /** A dry run is rolled back however it ends. */
  constructor(readonly isDryRun: boolean) {}

  get lines(): string[] {
    const omitted = this.entryCount - TRACE_ENTRIES_MAX;
    return omitted > 0 ? [...this.recorded, `<hint> ${omitted} more calls are not shown.`] : this.recorded;
  }

  /** Records a call to a command, whether or not the call was allowed. */
  called(name: string, args: readonly string[], reply: Reply): void {
    if (++this.entryCount > TRACE_ENTRIES_MAX) return;
    this.recorded.push(
      `<redis> line ${currentLine()}: ${excerpt().words([name, ...args])}`,
      `<reply> ${excerpt().reply(reply)}`,
    );
  }

  /** Records a call to `redis.debug`. */
  printed(values: readonly LuaValue[]): void {
    if (++this.entryCount > TRACE_ENTRIES_MAX) return;
    this.recorded.push(`<debug> line ${currentLine()}: ${excerpt().luaValues(values)}`);
  }
}
