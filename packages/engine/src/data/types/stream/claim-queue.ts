import { SortedMap } from "../../../base/structures/sorted-map.js";
import type { Pending } from "./pending.js";

const placeOf = ({ deliveredAtMs, consumerName, turn }: Pending) =>
  (BigInt(deliveredAtMs) << 64n) + (consumerName === undefined ? 0n : 2n ** 63n) + BigInt(turn);

/** A group's pending entries in the order in which XREADGROUP CLAIM takes them, longest waiting first. */
export class ClaimQueue {
  private readonly places = new SortedMap<bigint, Pending>();

  constructor(entries: Iterable<Pending>) {
    for (const pending of entries) this.add(pending);
  }

  add(pending: Pending): void {
    this.places.set(placeOf(pending), pending);
  }

  delete(pending: Pending): void {
    this.places.delete(placeOf(pending));
  }

  ascending(): Iterable<Pending> {
    return this.places.ascending();
  }
}
