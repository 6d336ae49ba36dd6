import { randomBytes } from "node:crypto";
import type { Settings } from "@onelane/engine/border";
import { Backlog } from "./backlog.js";
import { NEED, type Needs } from "./needs.js";

const NO_ID = "0".repeat(40);
const EACH_NEED = Object.values(NEED);

export const randomId = () => randomBytes(20).toString("hex");

/**
 * Where this node's data stands in the replication stream. A replication ID names one history of writes, and an offset
 * counts its bytes, so two nodes that agree on both hold the same data. The offset moves by whole units only.
 */
export class ReplicationState {
  id = randomId();
  offset = 0;
  /** The ID from before a promotion, and the last offset that the two histories share. */
  previousId = NO_ID;
  previousIdEndOffset: number | undefined;
  /** On a replica, the database that the stream has selected at `offset`. */
  dbIndex = 0;
  /** While there is no backlog, writes are not counted, so the ID and offset say nothing about the data. */
  backlog: Backlog | undefined;
  /** For each need, the offset after the last bytes that had it. */
  private readonly neededUntil = new Map<Needs, number>();

  constructor(private readonly settings: Settings) {}

  append(bytes: Uint8Array, needs: Needs): void {
    this.offset += bytes.length;
    if (needs !== 0) for (const need of EACH_NEED) if (needs & need) this.neededUntil.set(need, this.offset);
    this.backlog?.append(bytes, this.settings.values["repl-backlog-size"]);
  }

  /** Starts a new history with an empty backlog. */
  begin(id = randomId(), offset = this.offset, dbIndex = 0): void {
    this.forget();
    this.id = id;
    this.offset = offset;
    this.dbIndex = dbIndex;
    this.backlog = new Backlog();
  }

  forget(): void {
    this.id = randomId();
    this.previousId = NO_ID;
    this.previousIdEndOffset = undefined;
    this.backlog = undefined;
    this.neededUntil.clear();
  }

  /** Continues under a new ID. Replicas that know only the previous ID can still resume. */
  shiftId(id = randomId()): void {
    this.previousId = this.id;
    this.previousIdEndOffset = this.offset;
    this.id = id;
  }

  /** The needs that a replica must meet to apply the stream from this offset on. */
  needsSince(offset: number): Needs {
    let needs = 0;
    for (const [need, untilOffset] of this.neededUntil) if (untilOffset > offset) needs |= need;
    return needs;
  }

  /** The bytes that a replica at this ID and offset lacks, or undefined if it needs a full sync. */
  since(id: string, offset: number): Iterable<Buffer> | undefined {
    const isSameLine = id === this.id || (id === this.previousId && offset <= (this.previousIdEndOffset ?? -Infinity));
    const missing = this.offset - offset;
    return isSameLine && missing >= 0 && missing <= (this.backlog?.length ?? -1)
      ? this.backlog?.last(missing)
      : undefined;
  }
}
