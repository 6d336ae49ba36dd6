import { type SettingTraits, setting } from "./definition.js";
import { InvalidSetting, integer, type Kind, oneOf, text, yesNo } from "./kinds.js";

/** A setting for something that Onelane lacks. Only the value that asks for nothing is accepted. */
function onlyOff<T>(kind: Kind<T>, offText: string, reason: string, traits?: SettingTraits) {
  const restricted: Kind<T> = {
    hint: offText === "" ? '""' : offText,
    parse(value) {
      const parsed = kind.parse(value);
      if (kind.format(parsed) !== offText) throw new InvalidSetting(`only '${offText}' is supported. ${reason}`);
      return parsed;
    },
    format: kind.format,
  };
  return setting(restricted, offText, reason, { ...traits, isUnsupported: true });
}

const AT_START = { isImmutable: true };

export const UNSUPPORTED_SETTINGS = {
  "bind-source-addr": onlyOff(text, "", "The system chooses the address that a replica connects from."),
  "locale-collate": onlyOff(text, "", "Text is always compared byte by byte."),
  "oom-score-adj": onlyOff(
    oneOf("no", "yes", "relative", "absolute"),
    "no",
    "Have the service manager set the OOM score, as systemd's OOMScoreAdjust does.",
  ),
  "propagation-error-behavior": onlyOff(
    oneOf("ignore", "panic", "panic-on-replicas"),
    "ignore",
    "A replica that cannot apply a command syncs again in full.",
  ),
  "replica-ignore-disk-write-errors": onlyOff(yesNo, "no", "A replica waits while its store is failing."),
  "replica-ignore-maxmemory": onlyOff(yesNo, "yes", "A replica never evicts.", { alias: "slave-ignore-maxmemory" }),
  "replica-read-only": onlyOff(yesNo, "yes", "A replica holds just what its primary does.", {
    alias: "slave-read-only",
  }),
  "socket-mark-id": onlyOff(integer(0), "0", "Sockets cannot be marked.", AT_START),
  "syslog-enabled": onlyOff(yesNo, "no", "The log goes to standard output or to logfile.", AT_START),
  "tls-ca-cert-dir": onlyOff(text, "", "Put the certificates in one file, and name it in tls-ca-cert-file.", AT_START),
  "tls-client-cert-file": onlyOff(text, "", "A replica shows its primary the certificate in tls-cert-file.", AT_START),
  "tls-client-key-file": onlyOff(text, "", "A replica uses tls-key-file.", AT_START),
  "tls-client-key-file-pass": onlyOff(text, "", "A replica uses tls-key-file-pass.", { ...AT_START, isSecret: true }),
  "tls-dh-params-file": onlyOff(text, "", "Keys are exchanged on elliptic curves.", AT_START),
};
