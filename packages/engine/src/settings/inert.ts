import { type SettingTraits, setting } from "./definition.js";
import { integer, type Kind, memory, oneOf, text, wordList, yesNo } from "./kinds.js";

const inert = <T>(kind: Kind<T>, defaultText: string, traits?: SettingTraits) =>
  setting(kind, defaultText, "Tunes Redis's internals, and has no effect here.", { ...traits, isInert: true });

const count = integer(0, Infinity);
const signed = integer(-(2 ** 31));
const AT_START = { isImmutable: true };
const HIDDEN = { isHidden: true };

const ENCODINGS = {
  "hash-max-listpack-entries": inert(count, "512", { alias: "hash-max-ziplist-entries" }),
  "hash-max-listpack-value": inert(memory(), "64", { alias: "hash-max-ziplist-value" }),
  "list-compress-depth": inert(integer(0), "0"),
  "list-max-listpack-size": inert(signed, "-2", { alias: "list-max-ziplist-size" }),
  "list-max-ziplist-entries": inert(count, "512", HIDDEN),
  "list-max-ziplist-value": inert(count, "64", HIDDEN),
  "set-max-intset-entries": inert(count, "512"),
  "set-max-listpack-entries": inert(count, "128"),
  "set-max-listpack-value": inert(count, "64"),
  "zset-max-listpack-entries": inert(count, "128", { alias: "zset-max-ziplist-entries" }),
  "zset-max-listpack-value": inert(memory(), "64", { alias: "zset-max-ziplist-value" }),
};

const HOUSEKEEPING = {
  "active-defrag-cycle-max": inert(integer(1, 99), "25"),
  "active-defrag-cycle-min": inert(integer(1, 99), "1"),
  "active-defrag-ignore-bytes": inert(memory(1), "100mb"),
  "active-defrag-max-scan-fields": inert(integer(1, Infinity), "1000"),
  "active-defrag-threshold-lower": inert(integer(0, 1000), "10"),
  "active-defrag-threshold-upper": inert(integer(0, 1000), "100"),
  "active-expire-effort": inert(integer(1, 10), "1"),
  activedefrag: inert(yesNo, "no"),
  activerehashing: inert(yesNo, "yes"),
  "dynamic-hz": inert(yesNo, "yes"),
  hz: inert(integer(0), "10"),
  "jemalloc-bg-thread": inert(yesNo, "yes"),
  "lazyfree-lazy-eviction": inert(yesNo, "no"),
  "lazyfree-lazy-expire": inert(yesNo, "no"),
  "lazyfree-lazy-server-del": inert(yesNo, "no"),
  "lazyfree-lazy-user-del": inert(yesNo, "no"),
  "lazyfree-lazy-user-flush": inert(yesNo, "no"),
  "lua-replicate-commands": inert(yesNo, "yes", HIDDEN),
};

const FILES = {
  "aof-rewrite-incremental-fsync": inert(yesNo, "yes"),
  "aof-timestamp-enabled": inert(yesNo, "no"),
  "aof-use-rdb-preamble": inert(yesNo, "yes"),
  "key-load-delay": inert(signed, "0", HIDDEN),
  "no-appendfsync-on-rewrite": inert(yesNo, "no"),
  "rdb-del-sync-files": inert(yesNo, "no"),
  "rdb-key-save-delay": inert(signed, "0", HIDDEN),
  "rdb-save-incremental-fsync": inert(yesNo, "yes"),
  rdbchecksum: inert(yesNo, "yes", AT_START),
  rdbcompression: inert(yesNo, "yes"),
  "sanitize-dump-payload": inert(oneOf("no", "yes", "clients"), "no"),
};

const PROCESS = {
  "always-show-logo": inert(yesNo, "no", AT_START),
  aof_rewrite_cpulist: inert(text, "", AT_START),
  bgsave_cpulist: inert(text, "", AT_START),
  bio_cpulist: inert(text, "", AT_START),
  "crash-log-enabled": inert(yesNo, "yes"),
  "crash-memcheck-enabled": inert(yesNo, "yes"),
  "disable-thp": inert(yesNo, "yes", AT_START),
  "enable-module-command": inert(oneOf("no", "yes", "local"), "no", AT_START),
  "enable-protected-configs": inert(oneOf("no", "yes", "local"), "no", AT_START),
  "ignore-warnings": inert(wordList, ""),
  "io-threads-do-reads": inert(yesNo, "no", AT_START),
  "oom-score-adj-values": inert(wordList, "0 200 800"),
  "proc-title-template": inert(text, "{title} {listen-addr} {server-mode}"),
  server_cpulist: inert(text, "", AT_START),
  "set-proc-title": inert(yesNo, "yes", AT_START),
  "syslog-facility": inert(text, "local0", AT_START),
  "syslog-ident": inert(text, "redis", AT_START),
  "tls-session-cache-size": inert(integer(0), "20480"),
  "tls-session-cache-timeout": inert(integer(0), "300"),
  "tls-session-caching": inert(yesNo, "yes"),
};

/** A first sync is always streamed at once, and loaded beside the old data. */
const REPLICATION = {
  "repl-disable-tcp-nodelay": inert(yesNo, "no"),
  "repl-diskless-load": inert(oneOf("disabled", "on-empty-db", "swapdb"), "disabled"),
  "repl-diskless-sync": inert(yesNo, "yes"),
  "repl-diskless-sync-delay": inert(integer(0), "5"),
  "repl-diskless-sync-max-replicas": inert(integer(0), "0"),
  "replica-lazy-flush": inert(yesNo, "no", { alias: "slave-lazy-flush" }),
};

/** A cluster of one node has no bus, no elections and no file of peers. */
const CLUSTER = {
  "cluster-allow-pubsubshard-when-down": inert(yesNo, "yes"),
  "cluster-allow-reads-when-down": inert(yesNo, "no"),
  "cluster-allow-replica-migration": inert(yesNo, "yes"),
  "cluster-announce-bus-port": inert(integer(0, 65535), "0"),
  "cluster-announce-human-nodename": inert(text, ""),
  "cluster-config-file": inert(text, "nodes.conf", AT_START),
  "cluster-link-sendbuf-limit": inert(memory(), "0"),
  "cluster-migration-barrier": inert(integer(0), "1"),
  "cluster-node-timeout": inert(count, "15000"),
  "cluster-port": inert(integer(0, 65535), "0", AT_START),
  "cluster-replica-no-failover": inert(yesNo, "no", { alias: "cluster-slave-no-failover" }),
  "cluster-replica-validity-factor": inert(integer(0), "10", { alias: "cluster-slave-validity-factor" }),
  "cluster-require-full-coverage": inert(yesNo, "yes"),
  "tls-cluster": inert(yesNo, "no"),
};

/** Settings that promise nothing about behaviour, accepted so that existing files and scripts keep working. */
export const INERT_SETTINGS = { ...ENCODINGS, ...HOUSEKEEPING, ...FILES, ...PROCESS, ...REPLICATION, ...CLUSTER };
