import { detach } from "../../../base/text/bytes.js";
import type { Field } from "../schema/schema.js";
import type { Misfit } from "./contents.js";

export interface MisfitCount {
  readonly count: number;
  readonly lastError?: string;
  readonly lastKey?: string;
}

/** How often a key has been kept out of an index, and the latest reason. FT.INFO shows it. */
export class Misfits {
  /** The count for the whole index is under undefined. */
  private readonly counts = new Map<Field | undefined, MisfitCount>();

  of(field?: Field): MisfitCount {
    return this.counts.get(field) ?? { count: 0 };
  }

  record(key: string, { error, field }: Misfit): void {
    for (const place of new Set([undefined, field])) {
      this.counts.set(place, { count: this.of(place).count + 1, lastError: detach(error.message), lastKey: key });
    }
  }
}
