import { AT_START, HIDDEN, type SettingTraits, setting } from "./definition.js";
import { integer, type Kind, memory, oneOf, text, wordList, yesNo } from "./kinds.js";

const inert = <T>(kind: Kind<T>, defaultText: string, traits?: SettingTraits) =>
  setting(kind, defaultText, "Tunes Redis's internals, and has no effect here.", { ...traits, isInert: true });

const count = integer(0, Infinity);
const signed = integer(-(2 ** 31));

const ENCODINGS = {
  "array-slice-size": inert(integer(256, 65_536), "4096"),
  "array-sparse-kmax": inert(integer(0, 256), "10"),
  "array-sparse-kmin": inert(integer(0, 256), "5"),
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
  "active-defrag-cycle-us": inert(integer(0, 100_000), "500"),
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
  "key-memory-histograms": inert(yesNo, "no"),
  "lazyfree-lazy-eviction": inert(yesNo, "no"),
  "lazyfree-lazy-expire": inert(yesNo, "no"),
  "lazyfree-lazy-server-del": inert(yesNo, "no"),
  "lazyfree-lazy-user-del": inert(yesNo, "no"),
  "lazyfree-lazy-user-flush": inert(yesNo, "no"),
  "lua-replicate-commands": inert(yesNo, "yes", HIDDEN),
  "vset-force-single-threaded-execution": inert(yesNo, "no"),
};

const NETWORK = {
  "events-per-io-thread": inert(integer(0), "2", HIDDEN),
  "io-threads-always-active": inert(yesNo, "no", HIDDEN),
  "io-threads-do-reads": inert(yesNo, "no"),
  lookahead: inert(integer(1), "16"),
  "max-new-connections-per-cycle": inert(integer(1, 1000), "10"),
  "max-new-tls-connections-per-cycle": inert(integer(1, 1000), "1"),
  mptcp: inert(yesNo, "no", AT_START),
  "prefetch-batch-max-size": inert(integer(0, 128), "16"),
  "rdma-completion-vector": inert(integer(-1), "-1", AT_START),
  "rdma-rx-size": inert(memory(), "1mb", AT_START),
};

/** Of Valkey's three command logs, only the slow log is kept. */
const COMMAND_LOGS = {
  "commandlog-large-reply-max-len": inert(count, "128"),
  "commandlog-large-request-max-len": inert(count, "128"),
  "commandlog-reply-larger-than": inert(integer(-1, Infinity), "1048576"),
  "commandlog-request-larger-than": inert(integer(-1, Infinity), "1048576"),
};

const FILES = {
  "aof-disable-auto-gc": inert(yesNo, "no", HIDDEN),
  "aof-rewrite-incremental-fsync": inert(yesNo, "yes"),
  "aof-timestamp-enabled": inert(yesNo, "no"),
  "aof-use-rdb-preamble": inert(yesNo, "yes"),
  "key-load-delay": inert(signed, "0", HIDDEN),
  "loading-process-events-interval-bytes": inert(memory(), "2mb", HIDDEN),
  "no-appendfsync-on-rewrite": inert(yesNo, "no"),
  "rdb-del-sync-files": inert(yesNo, "no"),
  "rdb-key-save-delay": inert(signed, "0", HIDDEN),
  "rdb-save-incremental-fsync": inert(yesNo, "yes"),
  "rdb-version-check": inert(oneOf("strict", "relaxed"), "strict"),
  rdbchecksum: inert(yesNo, "yes", AT_START),
  rdbcompression: inert(yesNo, "yes"),
  "sanitize-dump-payload": inert(oneOf("no", "yes", "clients"), "no"),
};

const PROCESS = {
  "always-show-logo": inert(yesNo, "no", AT_START),
  "aof-rewrite-cpulist": inert(text, "", { ...AT_START, alias: "aof_rewrite_cpulist" }),
  "availability-zone": inert(text, ""),
  "bgsave-cpulist": inert(text, "", { ...AT_START, alias: "bgsave_cpulist" }),
  "bio-cpulist": inert(text, "", { ...AT_START, alias: "bio_cpulist" }),
  "crash-log-enabled": inert(yesNo, "yes"),
  "crash-memcheck-enabled": inert(yesNo, "yes"),
  "disable-thp": inert(yesNo, "yes", AT_START),
  "enable-module-command": inert(oneOf("no", "yes", "local"), "no", AT_START),
  "enable-protected-configs": inert(oneOf("no", "yes", "local"), "no", AT_START),
  "extended-redis-compatibility": inert(yesNo, "no"),
  "ignore-warnings": inert(wordList, ""),
  "log-format": inert(oneOf("legacy", "logfmt", "json"), "legacy"),
  "log-timestamp-format": inert(oneOf("legacy", "iso8601", "milliseconds"), "legacy"),
  "oom-score-adj-values": inert(wordList, "0 200 800"),
  "proc-title-template": inert(text, "{title} {listen-addr} {server-mode}"),
  "server-cpulist": inert(text, "", { ...AT_START, alias: "server_cpulist" }),
  "set-proc-title": inert(yesNo, "yes", AT_START),
  "syslog-facility": inert(text, "local0", AT_START),
  "syslog-ident": inert(text, "redis", AT_START),
  "tls-session-cache-size": inert(integer(0), "20480"),
  "tls-session-cache-timeout": inert(integer(0), "300"),
  "tls-session-caching": inert(yesNo, "yes"),
  "use-exit-on-panic": inert(yesNo, "no", HIDDEN),
  "watchdog-period": inert(integer(0), "0", HIDDEN),
};

/** A first sync is always streamed at once, and loaded beside the old data. */
const REPLICATION = {
  "dual-channel-replication-enabled": inert(yesNo, "no"),
  "repl-disable-tcp-nodelay": inert(yesNo, "no"),
  "repl-diskless-load": inert(oneOf("disabled", "on-empty-db", "swapdb", "flushdb", "flush-before-load"), "disabled"),
  "repl-diskless-sync": inert(yesNo, "yes"),
  "repl-diskless-sync-delay": inert(integer(0), "5"),
  "repl-diskless-sync-max-replicas": inert(integer(0), "0"),
  "repl-mptcp": inert(yesNo, "no", AT_START),
  "replica-full-sync-buffer-limit": inert(memory(), "0"),
  "replica-lazy-flush": inert(yesNo, "no", { alias: "slave-lazy-flush" }),
};

/** A cluster of one node has no bus, no elections and no file of peers. */
const CLUSTER = {
  "cluster-allow-pubsubshard-when-down": inert(yesNo, "yes"),
  "cluster-allow-reads-when-down": inert(yesNo, "no"),
  "cluster-allow-replica-migration": inert(yesNo, "yes"),
  "cluster-announce-bus-port": inert(integer(0, 65535), "0"),
  "cluster-announce-human-nodename": inert(text, ""),
  "cluster-blacklist-ttl": inert(count, "60"),
  "cluster-compatibility-sample-ratio": inert(integer(0, 100), "0"),
  "cluster-config-file": inert(text, "nodes.conf", AT_START),
  "cluster-config-save-behavior": inert(oneOf("sync", "best-effort"), "sync"),
  "cluster-link-sendbuf-limit": inert(memory(), "0"),
  "cluster-manual-failover-timeout": inert(integer(1), "5000"),
  "cluster-message-gossip-perc": inert(integer(1, 100), "10", HIDDEN),
  "cluster-migration-barrier": inert(integer(0), "1"),
  "cluster-node-timeout": inert(count, "15000"),
  "cluster-ping-interval": inert(count, "0", HIDDEN),
  "cluster-port": inert(integer(0, 65535), "0", AT_START),
  "cluster-replica-no-failover": inert(yesNo, "no", { alias: "cluster-slave-no-failover" }),
  "cluster-replica-validity-factor": inert(integer(0), "10", { alias: "cluster-slave-validity-factor" }),
  "cluster-require-full-coverage": inert(yesNo, "yes"),
  "cluster-slot-migration-handoff-max-lag-bytes": inert(memory(), "1mb"),
  "cluster-slot-migration-log-max-len": inert(count, "1000"),
  "cluster-slot-migration-write-pause-timeout": inert(count, "10000"),
  "cluster-slot-stats-enabled": inert(wordList, "no"),
  "slot-migration-max-failover-repl-bytes": inert(text, "0"),
};

/** Settings that promise nothing about behaviour, accepted so that existing files and scripts keep working. */
export const INERT_SETTINGS = {
  ...ENCODINGS,
  ...HOUSEKEEPING,
  ...NETWORK,
  ...COMMAND_LOGS,
  ...FILES,
  ...PROCESS,
  ...REPLICATION,
  ...CLUSTER,
};
