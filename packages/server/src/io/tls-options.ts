// Turns the TLS settings into Node's options. Node accepts much that can never lead to a handshake, so this checks first.
import { constants, createPrivateKey, X509Certificate } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import type { SecureContextOptions, SecureVersion } from "node:tls";
import { fromByteString, type SettingValues } from "@onelane/engine/border";
import { OperatorError } from "../operator-error.js";

const VERSIONS: readonly SecureVersion[] = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
const CERTIFICATE_START = /(?=-----BEGIN (?:TRUSTED |X509 )?CERTIFICATE-----)/;

/** How the names of the settings for one certificate and its key begin. */
type Identity = "tls" | "tls-client";

const FILE_SETTINGS = [
  "tls-cert-file",
  "tls-key-file",
  "tls-client-cert-file",
  "tls-client-key-file",
  "tls-ca-cert-file",
] as const;
type FileSetting = (typeof FILE_SETTINGS)[number];

/** Loading it would slow every start. */
export const loadTls = () => process.getBuiltinModule("node:tls");

/** For the TLS port. The options hold the files' contents, and can be sent to another thread. */
export function listenerTlsOptions(settings: SettingValues): SecureContextOptions {
  // Even where no client is checked, OpenSSL completes the server's own chain from the authorities.
  const hasAuthorities = settings["tls-auth-clients"] !== "no" || settings["tls-ca-cert-file"] !== "";
  return contextOptions(settings, "tls", hasAuthorities);
}

/** For connections to other servers, whose certificates are always checked. */
export function peerTlsOptions(settings: SettingValues): SecureContextOptions {
  return contextOptions(settings, settings["tls-client-cert-file"] === "" ? "tls" : "tls-client", true);
}

/** A pipe or a device may never end. Only a start can wait for one, since a reload holds up every client. */
export function checkFilesAreRegular(settings: SettingValues): void {
  for (const name of FILE_SETTINGS) {
    const path = fromByteString(settings[name]);
    if (existsSync(path) && !statSync(path).isFile())
      throw new OperatorError(`Cannot read ${name}: it is not a regular file`);
  }
}

function contextOptions(settings: SettingValues, identity: Identity, hasAuthorities: boolean): SecureContextOptions {
  const options = {
    ...readIdentity(settings, identity),
    ca: hasAuthorities ? readFile(settings, "tls-ca-cert-file", checkCertificates) : undefined,
    ciphers: cipherList(settings),
    honorCipherOrder: settings["tls-prefer-server-ciphers"],
    ...versionOptions(settings["tls-protocols"]),
  };
  try {
    loadTls().createSecureContext(options);
  } catch (error) {
    throw new OperatorError(`The TLS settings cannot be used: ${(error as Error).message}`);
  }
  return options;
}

function readIdentity(settings: SettingValues, identity: Identity): SecureContextOptions {
  const passphrase = fromByteString(settings[`${identity}-key-file-pass`]) || undefined;
  const cert = readFile(settings, `${identity}-cert-file`, checkCertificates);
  const key = readFile(settings, `${identity}-key-file`, (pem) => {
    // OpenSSL compares the two only if they are of one type, so it would pair an RSA key with an EC certificate.
    if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey({ key: pem, passphrase })))
      throw new Error(`it is not the key of ${identity}-cert-file`);
  });
  return { cert, key, passphrase };
}

function readFile(settings: SettingValues, name: FileSetting, check: (pem: string) => void): string {
  if (settings[name] === "") throw new OperatorError(`TLS needs the setting ${name}`);
  try {
    const pem = readFileSync(fromByteString(settings[name]), "utf8");
    check(pem);
    return pem;
  } catch (error) {
    throw new OperatorError(`Cannot read ${name}: ${(error as Error).message}`);
  }
}

/** Node reads authorities up to the first that is damaged, and says nothing even if that leaves none. */
function checkCertificates(pem: string): void {
  const certificates = pem.split(CERTIFICATE_START).filter((part) => CERTIFICATE_START.test(part));
  if (certificates.length === 0) throw new Error("it holds no certificate in PEM");
  for (const certificate of certificates) new X509Certificate(certificate);
}

/** Node has one list, in which the names of TLS 1.3 start with "TLS_". It turns the older versions off if it has no other. */
function cipherList(settings: SettingValues): string | undefined {
  if (settings["tls-ciphersuites"] === "" && settings["tls-ciphers"] === "") return undefined;
  const namesIn = (setting: "tls-ciphersuites" | "tls-ciphers") => {
    const all = (settings[setting] || loadTls().DEFAULT_CIPHERS).split(":").filter(Boolean);
    const names = all.filter((name) => /^!?TLS_/.test(name) === (setting === "tls-ciphersuites"));
    if (names.length === 0 && settings[setting] !== "")
      throw new OperatorError(`${setting} names no cipher for its versions of TLS`);
    return names;
  };
  return [...namesIn("tls-ciphersuites"), ...namesIn("tls-ciphers")].join(":");
}

function versionOptions(protocols: readonly string[]): SecureContextOptions {
  const wanted = new Set(protocols.map((name) => name.toLowerCase()));
  const versions = VERSIONS.filter((version) => wanted.has(version.toLowerCase()));
  if (versions.length < wanted.size) throw new OperatorError(`tls-protocols may name only ${VERSIONS.join(", ")}`);
  if (versions.length === 0) return {};
  return {
    minVersion: versions[0],
    maxVersion: versions.at(-1),
    // The range alone would let in a version between its ends that was not named.
    secureOptions:
      (versions.includes("TLSv1.1") ? 0 : constants.SSL_OP_NO_TLSv1_1) |
      (versions.includes("TLSv1.2") ? 0 : constants.SSL_OP_NO_TLSv1_2),
  };
}
