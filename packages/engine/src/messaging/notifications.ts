import { DATA_TYPES } from "../catalog/all.js";
import type { EventClass } from "../keyspace/shared-state.js";
import type { Settings } from "../settings/settings.js";
import { STRING_BYTES_MAX } from "../text/bytes.js";
import type { PubSub } from "./pubsub.js";

const CLASSES: Readonly<Record<EventClass, { readonly eventLetter: string }>> = {
  ...DATA_TYPES,
  generic: { eventLetter: "g" },
  expired: { eventLetter: "x" },
  evicted: { eventLetter: "e" },
  miss: { eventLetter: "m" },
  new: { eventLetter: "n" },
};

/** Publishes the keyspace events that `notify-keyspace-events` selects. */
export class Notifications {
  isActive = false;
  private letters = "";

  constructor(
    private readonly pubsub: PubSub,
    settings: Settings,
  ) {
    settings.watch("notify-keyspace-events", (letters) => {
      this.letters = letters;
      this.isActive = letters !== "";
    });
  }

  publish(eventClass: EventClass, name: string, dbIndex: number, key: string): void {
    const { letters, pubsub } = this;
    if (!letters.includes(CLASSES[eventClass].eventLetter)) return;
    if (letters.includes("K")) {
      const prefix = `__keyspace@${dbIndex}__:`;
      // The longest keys leave no room for the prefix in a string.
      if (prefix.length + key.length <= STRING_BYTES_MAX) pubsub.publish("channel", prefix + key, name);
    }
    if (letters.includes("E")) pubsub.publish("channel", `__keyevent@${dbIndex}__:${name}`, key);
  }
}
