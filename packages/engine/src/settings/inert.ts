import { setting } from "./definition.js";
import { integer, type Kind, memory, oneOf, yesNo } from "./kinds.js";

const inert = <T>(kind: Kind<T>, defaultText: string, alias?: string) =>
  setting(kind, defaultText, "Tunes Redis's internals, and has no effect here.", { alias, isInert: true });

const count = integer(0, Infinity);

/** Settings that promise nothing about behaviour, accepted so that existing files and scripts keep working. */
export const INERT_SETTINGS = {
  activerehashing: inert(yesNo, "yes"),
  "aof-use-rdb-preamble": inert(yesNo, "yes"),
  "hash-max-listpack-entries": inert(count, "512", "hash-max-ziplist-entries"),
  "hash-max-listpack-value": inert(memory(), "64", "hash-max-ziplist-value"),
  hz: inert(integer(0), "10"),
  "lazyfree-lazy-eviction": inert(yesNo, "no"),
  "lazyfree-lazy-expire": inert(yesNo, "no"),
  "lazyfree-lazy-server-del": inert(yesNo, "no"),
  "lazyfree-lazy-user-del": inert(yesNo, "no"),
  "lazyfree-lazy-user-flush": inert(yesNo, "no"),
  "list-compress-depth": inert(integer(0), "0"),
  "list-max-listpack-size": inert(integer(-(2 ** 31)), "-2", "list-max-ziplist-size"),
  "sanitize-dump-payload": inert(oneOf("no", "yes", "clients"), "no"),
  "set-max-intset-entries": inert(count, "512"),
  "set-max-listpack-entries": inert(count, "128"),
  "set-max-listpack-value": inert(count, "64"),
  "zset-max-listpack-entries": inert(count, "128", "zset-max-ziplist-entries"),
  "zset-max-listpack-value": inert(memory(), "64", "zset-max-ziplist-value"),
};
