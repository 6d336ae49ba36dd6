import { AT_START, SERVER, setting, type ValuesOf } from "./definition.js";
import { eventLetters } from "./event-letters.js";
import { INERT_SETTINGS } from "./inert.js";
import {
  bytesOrPercentage,
  integer,
  memory,
  oneOf,
  outputLimits,
  percentiles,
  permissions,
  savePoints,
  shutdownOptions,
  text,
  wordList,
  yesNo,
} from "./kinds.js";
import { CLUSTER_SETTINGS, REPLICATION_SETTINGS } from "./scaling.js";
import { UNHONOURED_SETTINGS } from "./unhonoured.js";

const MIB = 2 ** 20;
const START_UP = { needsServer: true, isImmutable: true };

const NETWORK = {
  port: setting(integer(0, 65535), "6379", "The TCP port to listen on. 0 is none.", START_UP),
  bind: setting(
    wordList,
    "127.0.0.1 -::1",
    "The addresses to listen on. One that starts with - may be absent.",
    START_UP,
  ),
  unixsocket: setting(text, "", "The path of a Unix socket to listen on.", START_UP),
  unixsocketperm: setting(permissions, "0", "That socket's permissions. 0 leaves them to the umask.", START_UP),
  "io-threads": setting(integer(1, 128), "1", "The number of threads that read and write sockets.", START_UP),
  "tcp-backlog": setting(integer(0), "511", "How many connections may wait to be accepted.", START_UP),
  "tcp-keepalive": setting(integer(0), "300", "Seconds of silence before a peer is probed. 0 never probes.", SERVER),
  timeout: setting(integer(0), "0", "Seconds after which an idle client is disconnected. 0 never does.", SERVER),
  maxclients: setting(integer(1), "10000", "The most clients that may be connected at once.", SERVER),
  "proto-max-bulk-len": setting(memory(MIB), "512mb", "The longest argument or string value."),
  "client-query-buffer-limit": setting(
    memory(MIB),
    "1gb",
    "The most input that may wait for one client, a queued transaction included.",
  ),
  "client-output-buffer-limit": setting(
    outputLimits,
    "normal 0 0 0 replica 256mb 64mb 60 pubsub 32mb 8mb 60",
    "For each class of client, the unread output at which it is disconnected: at once, or after some seconds.",
  ),
};

const TLS = {
  "tls-port": setting(integer(0, 65535), "0", "The port to listen on with TLS. 0 is none.", START_UP),
  "tls-cert-file": setting(text, "", "The server's certificate chain, in PEM.", SERVER),
  "tls-key-file": setting(text, "", "The server's private key, in PEM.", SERVER),
  "tls-key-file-pass": setting(text, "", "That key's passphrase.", { ...SERVER, isSecret: true }),
  "tls-client-cert-file": setting(text, "", "The chain that it shows other servers. Empty is tls-cert-file.", SERVER),
  "tls-client-key-file": setting(text, "", "The private key of that certificate.", SERVER),
  "tls-client-key-file-pass": setting(text, "", "That key's passphrase.", { ...SERVER, isSecret: true }),
  "tls-ca-cert-file": setting(
    text,
    "",
    "The authorities that clients' and peers' certificates must come from.",
    SERVER,
  ),
  "tls-auth-clients": setting(
    oneOf("yes", "optional", "no"),
    "yes",
    "Whether a client must show a certificate.",
    START_UP,
  ),
  "tls-protocols": setting(wordList, "TLSv1.2 TLSv1.3", "The versions of TLS to accept.", SERVER),
  "tls-ciphers": setting(text, "", "OpenSSL's cipher list for TLS 1.2 and earlier. Empty is Node's.", SERVER),
  "tls-ciphersuites": setting(text, "", "The cipher suites for TLS 1.3. Empty is Node's.", SERVER),
  "tls-prefer-server-ciphers": setting(yesNo, "no", "Whether the server's order of ciphers decides.", SERVER),
};

const REST = {
  "rest-port": setting(integer(0, 65535), "0", "The port for Upstash's REST protocol. 0 is none.", START_UP),
  "rest-token": setting(text, "", "The token that stands for the default user there.", { ...SERVER, isSecret: true }),
};

const ACCESS = {
  requirepass: setting(text, "", "The default user's password. Empty asks for none.", { isSecret: true }),
  "protected-mode": setting(
    yesNo,
    "yes",
    "Whether other machines are turned away while the default user has no password.",
    SERVER,
  ),
  aclfile: setting(text, "", "A file of users, which ACL LOAD reads and ACL SAVE writes.", START_UP),
  "acl-pubsub-default": setting(
    oneOf("allchannels", "resetchannels"),
    "resetchannels",
    "The channels that a new user starts with.",
  ),
  "acllog-max-len": setting(integer(0, Infinity), "128", "The most entries that ACL LOG keeps."),
  "enable-debug-command": setting(oneOf("no", "yes", "local"), "no", "Who may run DEBUG.", AT_START),
};

const MEMORY = {
  maxmemory: setting(memory(), "0", "The most memory that data may use. 0 leaves only the heap's limit."),
  "maxmemory-policy": setting(
    oneOf(
      "volatile-lru",
      "volatile-lfu",
      "volatile-random",
      "volatile-ttl",
      "volatile-lrm",
      "allkeys-lru",
      "allkeys-lfu",
      "allkeys-random",
      "allkeys-lrm",
      "noeviction",
    ),
    "noeviction",
    "Which keys are evicted at maxmemory. The volatile policies take only keys with an expiry time. LRM goes by the last write.",
  ),
  "maxmemory-samples": setting(
    integer(1),
    "5",
    "How many keys are sampled for each LRU, LRM or LFU eviction, up to 64.",
  ),
  "maxmemory-eviction-tenacity": setting(
    integer(0, 100),
    "10",
    "How long one slice of eviction may last: 10 is half a millisecond, and 100 is no limit.",
  ),
  "maxmemory-clients": setting(
    bytesOrPercentage,
    "0",
    "The most that all clients together may hold, or a share of maxmemory. 0 is a quarter of the machine's memory.",
    SERVER,
  ),
  "lfu-log-factor": setting(integer(0), "10", "The higher it is, the more uses it takes to raise a key's LFU count."),
  "lfu-decay-time": setting(integer(0), "1", "Idle minutes that lower a key's LFU count by one. 0 never lowers it."),
};

const PERSISTENCE = {
  dir: setting(text, ".", "The folder that holds the data.", START_UP),
  appendonly: setting(yesNo, "yes", "Whether every write is logged to the store.", SERVER),
  appendfsync: setting(
    oneOf("everysec", "always", "no", "async"),
    "everysec",
    "When a reply is sent and the log is synced, and so what a crash can lose.",
    SERVER,
  ),
  save: setting(savePoints, "3600 1 300 100 60 10000", "While appendonly is off, when to write an RDB file.", SERVER),
  store: setting(
    text,
    "",
    "Where the log is kept: a folder, a .db file, a postgres:// URL or a module. Empty is onelane.db in dir.",
    { ...START_UP, isSecret: true, conceal: (spec) => spec.replace(/:\/\/.*/s, "://(concealed)") },
  ),
  "store-backlog-limit": setting(
    memory(64 * 1024),
    "16mb",
    "How much of the log may wait for the store before writers are slowed down.",
    SERVER,
  ),
  "auto-aof-rewrite-percentage": setting(
    integer(0),
    "100",
    "The size of the log, against that of the snapshot, at which the store is compacted. 0 is never.",
    SERVER,
  ),
  "auto-aof-rewrite-min-size": setting(memory(), "64mb", "A smaller store is compacted only on request.", SERVER),
  "store-history-seconds": setting(
    integer(0),
    "3600",
    "How far back a SQLite store can be restored, across compactions. 0 removes its history, and keeps none.",
    SERVER,
  ),
  "store-history-size": setting(
    memory(),
    "256mb",
    "The most disk space that this history takes. 0 keeps none.",
    SERVER,
  ),
  dbfilename: setting(text, "dump.rdb", "The name of the RDB file. If it is empty, none is read or written.", START_UP),
  "stop-writes-on-bgsave-error": setting(
    yesNo,
    "yes",
    "While appendonly is off, whether writes are refused after a save has failed.",
    SERVER,
  ),
  appenddirname: setting(text, "appendonlydir", "The folder in which to look for Redis's AOF files.", START_UP),
  appendfilename: setting(text, "appendonly.aof", "The name by which to look for Redis's AOF files.", START_UP),
  "aof-load-truncated": setting(yesNo, "yes", "Whether a Redis AOF whose end is cut off is imported.", SERVER),
};

const DATA = {
  databases: setting(integer(1, 4096), "16", "The number of databases.", AT_START),
  "stream-node-max-entries": setting(
    integer(0, Infinity),
    "100",
    "The most entries in one of the nodes by which `~` trims a stream. 0 is no limit.",
  ),
  "stream-node-max-bytes": setting(memory(), "4096", "The most bytes in such a node. 0 is no limit."),
  "stream-idmp-duration": setting(
    integer(1, 86_400),
    "100",
    "Seconds for which a stream remembers the ID of an idempotent XADD, unless XCFGSET says otherwise.",
  ),
  "stream-idmp-maxsize": setting(integer(1, 10_000), "100", "How many such IDs it remembers of each producer."),
  "hll-sparse-max-bytes": setting(memory(), "3000", "The size beyond which a HyperLogLog takes its 12 KiB dense form."),
  atomic: setting(
    yesNo,
    "no",
    "Whether transactions and scripts roll back on failure, unless a client says otherwise.",
  ),
};

const SCRIPTS = {
  "lua-time-limit": setting(
    integer(0, Infinity),
    "5000",
    "Milliseconds after which a script is over time. 0 is no limit.",
    {
      alias: "busy-reply-threshold",
    },
  ),
  "lua-time-limit-action": setting(
    oneOf("busy", "kill"),
    "busy",
    "Whether a script that is over time runs on while others get BUSY, or is killed and rolled back.",
  ),
};

const MESSAGING = {
  "notify-keyspace-events": setting(eventLetters, "", "Which keyspace events are published, in Redis's letters."),
  "tracking-table-max-keys": setting(
    integer(0, Infinity),
    "1000000",
    "The most keys that are tracked for clients' caches. 0 leaves only the limit of a tenth of the heap.",
  ),
};

const MONITORING = {
  "slowlog-log-slower-than": setting(
    integer(-1, Infinity),
    "10000",
    "Microseconds from which a command enters the slow log. -1 logs none.",
    { alias: "commandlog-execution-slower-than" },
  ),
  "slowlog-max-len": setting(
    integer(0, Infinity),
    "128",
    "The most entries that the slow log keeps, up to a million.",
    {
      alias: "commandlog-slow-execution-max-len",
    },
  ),
  "slowlog-entry-max-argc": setting(integer(2), "32", "The most words of a command that an entry shows."),
  "slowlog-entry-max-string-len": setting(memory(1), "128", "The most bytes of each word that it shows."),
  "faillog-max-len": setting(integer(0), "128", "The most entries that FAILLOG keeps."),
  "latency-monitor-threshold": setting(
    integer(0, Infinity),
    "0",
    "Milliseconds from which LATENCY records a stall. 0 records none.",
  ),
  "latency-tracking": setting(yesNo, "yes", "Whether each command keeps a histogram of its durations."),
  "latency-tracking-info-percentiles": setting(
    percentiles,
    "50 99 99.9",
    "The percentiles that INFO latencystats shows.",
  ),
};

const PROCESS = {
  daemonize: setting(yesNo, "no", "Whether the server goes on in the background once it is ready.", START_UP),
  supervised: setting(
    oneOf("upstart", "systemd", "auto", "no"),
    "no",
    "The service manager to tell when the server is ready.",
    START_UP,
  ),
  pidfile: setting(text, "", "A file that holds the process ID while the server runs.", START_UP),
  "shutdown-on-sigint": setting(shutdownOptions, "default", "The options of SHUTDOWN that SIGINT stands for.", SERVER),
  "shutdown-on-sigterm": setting(shutdownOptions, "default", "The same for SIGTERM.", SERVER),
  logfile: setting(text, "", "The file to log to. Empty is standard output.", START_UP),
  loglevel: setting(
    oneOf("debug", "verbose", "notice", "warning", "nothing"),
    "notice",
    "The least that is logged.",
    SERVER,
  ),
};

/** The settings that have an effect, grouped under the headings that the docs use. */
export const SETTING_TOPICS = {
  Network: NETWORK,
  TLS,
  REST,
  Access: ACCESS,
  Memory: MEMORY,
  Persistence: PERSISTENCE,
  Replication: REPLICATION_SETTINGS,
  Cluster: CLUSTER_SETTINGS,
  Data: DATA,
  Scripts: SCRIPTS,
  Messaging: MESSAGING,
  Monitoring: MONITORING,
  Process: PROCESS,
};

type AllOf<Union> = (Union extends unknown ? (part: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

const GROUPS = [INERT_SETTINGS, UNHONOURED_SETTINGS, ...Object.values(SETTING_TOPICS)];

/** Every setting but the modules'. It drives the flags, `--help`, configuration files, CONFIG and the docs. */
export const SETTINGS: AllOf<(typeof GROUPS)[number]> = Object.assign({}, ...GROUPS);

export type SettingName = keyof typeof SETTINGS;
export type SettingValues = ValuesOf<typeof SETTINGS>;
