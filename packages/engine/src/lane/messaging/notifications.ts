import type { Settings } from "../../base/settings/settings.js";
import { STRING_BYTES_MAX } from "../../base/text/bytes.js";
import { DATA_TYPES } from "../../data/catalog/all.js";
import { MODULE_VALUE } from "../../data/catalog/module-value.js";
import type { EventClass } from "../../data/keyspace/shared-state.js";
import type { PubSub } from "./pubsub.js";

const CLASSES: Readonly<Partial<Record<EventClass, { readonly eventLetter: string }>>> = {
  ...DATA_TYPES,
  generic: { eventLetter: "g" },
  expired: { eventLetter: "x" },
  evicted: { eventLetter: "e" },
  miss: { eventLetter: "m" },
  new: { eventLetter: "n" },
  overwritten: { eventLetter: "o" },
  "type-changed": { eventLetter: "c" },
};

const withLength = (word: string) => `${word.length}:${word}`;

/** An upper bound on what a channel's prefix and a length prefix add to each word of a notification. */
const WORD_OVERHEAD_BYTES = 64;
const fitInString = (words: readonly string[]) =>
  words.reduce((bytes, word) => bytes + word.length + WORD_OVERHEAD_BYTES, 0) <= STRING_BYTES_MAX;

/** Publishes the keyspace events that `notify-keyspace-events` selects. */
export class Notifications {
  isActive = false;
  namesSubkeys = false;
  tellsOverwrites = false;
  private letters = "";

  constructor(
    private readonly pubsub: PubSub,
    settings: Settings,
  ) {
    settings.watch("notify-keyspace-events", (letters) => {
      this.letters = letters;
      this.isActive = letters !== "";
      this.namesSubkeys = /[STIV]/.test(letters);
      this.tellsOverwrites = /[oc]/.test(letters);
    });
  }

  publish(eventClass: EventClass, name: string, dbIndex: number, key: string, subkeys?: readonly string[]): void {
    const { letters, pubsub } = this;
    if (!letters.includes((CLASSES[eventClass] ?? MODULE_VALUE).eventLetter)) return;
    if (letters.includes("K") && fitInString([key])) pubsub.publish("channel", `__keyspace@${dbIndex}__:${key}`, name);
    if (letters.includes("E")) pubsub.publish("channel", `__keyevent@${dbIndex}__:${name}`, key);
    if (this.namesSubkeys && subkeys !== undefined && fitInString([key, ...subkeys])) {
      this.publishSubkeys(name, dbIndex, key, subkeys);
    }
  }

  private publishSubkeys(name: string, dbIndex: number, key: string, subkeys: readonly string[]): void {
    const { letters, pubsub } = this;
    const publish = (kind: string, subject: string, message: string) =>
      pubsub.publish("channel", `__${kind}@${dbIndex}__:${subject}`, message);
    const list = subkeys.map(withLength).join(",");
    if (letters.includes("S")) publish("subkeyspace", key, `${name}|${list}`);
    if (letters.includes("T")) publish("subkeyevent", name, `${withLength(key)}|${list}`);
    // A newline separates the key from the subkey in this channel's name, so a key that contains one is left out.
    if (letters.includes("I") && !key.includes("\n")) {
      for (const subkey of subkeys) publish("subkeyspaceitem", `${key}\n${subkey}`, name);
    }
    if (letters.includes("V")) publish("subkeyspaceevent", `${name}|${key}`, list);
  }
}
