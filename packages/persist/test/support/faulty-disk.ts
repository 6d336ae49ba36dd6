import { memoryStore } from "../../src/index.js";

/**
 * Storage as a list of changes, of which the first `safe` would outlive a power failure. Each call can stall before
 * and after it takes effect, and can fail on either side, so that the caller cannot tell whether it did.
 */
export class FaultyDisk {
  changes = [];
  safe = 0;
  failurePercent = 0;
  stallMs = 0;
  epoch = 0;

  constructor(random) {
    this.random = random;
  }

  /** Calls that are under way never finish. */
  crash({ power }) {
    this.epoch++;
    if (power) this.changes.length = this.safe + this.random(2) * this.random(this.changes.length - this.safe + 1);
  }

  open() {
    const { epoch } = this;
    const image = memoryStore()({ readOnly: false });
    for (const [method, argument] of this.changes) image[method](argument);

    const hazard = async () => {
      if (this.stallMs) await new Promise((resolve) => setTimeout(resolve, this.random(this.stallMs)));
      if (epoch !== this.epoch) await new Promise(() => {});
      if (this.random(100) < this.failurePercent) throw new Error("injected fault");
    };
    const risky = (effect) => async (argument) => {
      const before = this.changes.length;
      await hazard();
      if (epoch === this.epoch) effect(argument, before);
      await hazard();
    };
    const change = (method) =>
      risky((argument) => {
        this.changes.push([method, argument]);
        image[method](argument);
        if (method === "commitDraft") this.safe = this.changes.length;
      });
    return {
      ...image,
      append: change("append"),
      clearDraft: change("clearDraft"),
      writeDraft: change("writeDraft"),
      commitDraft: change("commitDraft"),
      sync: risky((_, before) => {
        this.safe = Math.max(this.safe, before);
      }),
    };
  }
}
