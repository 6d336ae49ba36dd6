import { err } from "../../base/protocol/errors.js";
import type { StreamEditor } from "../../data/types/stream/editor.js";
import { formatId, ID_MAX } from "../../data/types/stream/id.js";
import type { ReferencePolicy } from "../../data/types/stream/references.js";
import type { Trim } from "../../data/types/stream/trim.js";
import type { Client } from "../../lane/dispatch/client.js";
import { integerArg, type Options } from "../arguments.js";
import { idArg } from "./arguments.js";
import { journalIds } from "./journalling.js";
import { acceptPolicy, dropReferences } from "./references.js";

/** The options that XADD and XTRIM share. */
export class TrimOptions {
  private threshold: Trim["threshold"] | undefined;
  private isApproximate = false;
  private limit: number | undefined;
  private policy: ReferencePolicy | undefined;

  /** Takes the next argument if it starts a trimming option. */
  accept(options: Options): boolean {
    if (options.remaining < 2) return this.acceptPolicy(options);
    if (options.accept("maxlen")) this.threshold = countArg(this.thresholdText(options), "MAXLEN");
    else if (options.accept("minid")) this.threshold = idArg(this.thresholdText(options));
    else if (options.accept("limit")) this.limit = countArg(options.next(), "LIMIT");
    else return this.acceptPolicy(options);
    return true;
  }

  resolve({ role, lane }: Client, isRequired: boolean): Trim | undefined {
    const { threshold, isApproximate, limit, policy = "keepref" } = this;
    if (threshold === undefined) {
      if (limit) throw err("syntax error, LIMIT cannot be used without specifying a trimming strategy");
      if (isRequired) throw err("syntax error, XTRIM must be called with a trimming strategy");
    }
    // Redis drops the `~` from a trim that it logs or replicates but keeps the LIMIT, so a replay must accept that.
    if (limit !== undefined && !isApproximate && role !== "replay") {
      throw err("syntax error, LIMIT cannot be used without the special ~ option");
    }
    if (threshold === undefined) return undefined;
    const usualLimit = Math.min(100 * lane.settings.values["stream-node-max-entries"] || 10_000, 1_000_000);
    return { threshold, isApproximate, limit: (isApproximate && (limit ?? usualLimit)) || Infinity, policy };
  }

  private acceptPolicy(options: Options): boolean {
    if (this.policy !== undefined) return false;
    this.policy = acceptPolicy(options);
    return this.policy !== undefined;
  }

  private thresholdText(options: Options): string {
    if (this.threshold !== undefined) {
      throw err("syntax error, MAXLEN and MINID options at the same time are not compatible");
    }
    this.isApproximate = options.remaining > 1 && options.accept("~");
    if (!this.isApproximate && options.remaining > 1) options.accept("=");
    return options.next();
  }
}

function countArg(text: string, option: string): number {
  const count = integerArg(text);
  if (count < 0) throw err(`The ${option} argument must be >= 0.`);
  return count;
}

/** A trim is journalled as the length that it left, since a replica's nodes may be cut differently. */
export const exactTrim = (stream: StreamEditor) => ["MAXLEN", String(stream.current?.size)];

/** Trims under any policy, with the event and the journal. Returns the number of entries removed. */
export function trimStream(client: Client, key: string, stream: StreamEditor, trim: Trim): number {
  const ids = trim.policy === "keepref" ? undefined : stream.trimReferenced(trim);
  const removed = ids?.length ?? stream.trim(trim);
  if (removed === 0) return 0;
  stream.finish("xtrim");
  if (ids !== undefined && trim.policy === "delref") dropReferences(client, key, stream, ids);
  if (ids === undefined || ids[removed - 1] <= (stream.current?.firstEntry?.id ?? ID_MAX)) {
    client.journalAs("XTRIM", [key, ...exactTrim(stream)]);
  } else {
    // ACKED has spared some entries, so no length describes this trim. XDEL alone would raise the greatest deleted ID,
    // which a trim does not. So XDEL comes second, and has an effect only on a replica that is too old to know ACKED.
    client.journalAs("XTRIM", [key, "MINID", formatId(ids[removed - 1] + 1n), "ACKED"]);
    journalIds(client, "XDEL", [key], ids);
  }
  return removed;
}
