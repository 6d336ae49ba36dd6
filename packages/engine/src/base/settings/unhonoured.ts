// Settings that ask for something which Onelane lacks. A server must still start from a file that has one, so each is
// accepted with a warning, unless ignoring it would endanger data or security.
import { AT_START, HIDDEN, type SettingTraits, setting } from "./definition.js";
import { InvalidSetting, integer, type Kind, oneOf, text, wordList, yesNo } from "./kinds.js";

/** Only the default is honoured. `instead` says what Onelane does whatever the value is. */
export const unhonoured = <T>(kind: Kind<T>, defaultText: string, instead: string, traits?: SettingTraits) =>
  setting(kind, defaultText, instead, { honouredValues: [defaultText], ...traits });

const port = integer(0, 65535);

const onlyNo = (reason: string): Kind<boolean> => ({
  ...yesNo,
  parse(value) {
    if (yesNo.parse(value)) throw new InvalidSetting(`only 'no' is supported. ${reason}`);
    return false;
  },
});

export const UNHONOURED_SETTINGS = {
  // The process.
  "hash-seed": unhonoured(text, "", "A cursor of SCAN holds only on the server that gave it.", AT_START),
  "hide-user-data-from-log": unhonoured(yesNo, "no", "A message about data that cannot be loaded names its key."),
  "locale-collate": unhonoured(text, "", "Text is always compared byte by byte.", {
    honouredValues: ["", "C", "POSIX", "C.UTF-8", "C.utf8"],
  }),
  "lua-enable-deprecated-api": unhonoured(yesNo, "no", "Scripts have no getfenv, setfenv or newproxy.", {
    ...HIDDEN,
    alias: "lua-enable-insecure-api",
  }),
  "oom-score-adj": unhonoured(
    oneOf("no", "yes", "relative", "absolute"),
    "no",
    "Have the service manager set the OOM score, as systemd's OOMScoreAdjust does.",
  ),
  "syslog-enabled": unhonoured(yesNo, "no", "The log goes to standard output or to logfile.", AT_START),

  // The network.
  "bind-source-addr": unhonoured(text, "", "The system chooses the address that a replica connects from."),
  "rdma-bind": unhonoured(wordList, "", "Nothing listens on RDMA."),
  "rdma-port": unhonoured(port, "0", "Nothing listens on RDMA."),
  "socket-mark-id": unhonoured(integer(0, 2 ** 32 - 1), "0", "Sockets are not marked.", AT_START),
  unixsocketgroup: unhonoured(text, "", "The socket gets the group that any new file in its folder would.", AT_START),

  // TLS.
  "tls-auth-clients-user": unhonoured(
    oneOf("cn", "uri", "off"),
    "off",
    "Clients log in with AUTH. A server with a tls-port does not start, since they would get the default user's rights.",
    AT_START,
  ),
  "tls-auto-reload-interval": unhonoured(integer(0), "0", "CONFIG SET tls-cert-file loads a new certificate."),
  "tls-ca-cert-dir": unhonoured(text, "", "Only the authorities in tls-ca-cert-file are trusted.", AT_START),
  "tls-dh-params-file": unhonoured(text, "", "Keys are exchanged on elliptic curves.", AT_START),

  // Data.
  "aof-load-corrupt-tail-max-size": unhonoured(
    integer(0, Infinity),
    "0",
    "A damaged AOF of Redis's is not imported. Mend it with redis-check-aof.",
  ),
  "import-mode": unhonoured(
    onlyNo("Keys would go on expiring and being evicted under the tool that imports them"),
    "no",
    "Any other value is refused, since keys would go on expiring and being evicted during the import.",
  ),
  "propagation-error-behavior": unhonoured(
    oneOf("ignore", "panic", "panic-on-replicas"),
    "ignore",
    "A replica that cannot apply a command syncs again in full.",
  ),
  "replica-ignore-disk-write-errors": unhonoured(yesNo, "no", "A replica waits while its store is failing."),
  "replica-ignore-maxmemory": unhonoured(yesNo, "yes", "A replica never evicts.", { alias: "slave-ignore-maxmemory" }),
  "replica-read-only": unhonoured(yesNo, "yes", "A replica refuses writes, and holds just what its primary does.", {
    alias: "slave-read-only",
  }),

  // Cluster.
  "cluster-announce-client-ipv4": unhonoured(text, "", "Clients are given cluster-announce-ip."),
  "cluster-announce-client-ipv6": unhonoured(text, "", "Clients are given cluster-announce-ip."),
  "cluster-announce-client-port": unhonoured(port, "0", "Clients are given cluster-announce-port."),
  "cluster-announce-client-tls-port": unhonoured(port, "0", "Clients are given cluster-announce-tls-port."),
  "cluster-databases": unhonoured(integer(1), "1", "A cluster has one database.", AT_START),
};
