import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import type { SecureVersion, TlsOptions } from "node:tls";
import { fromByteString, type SettingValues } from "@onelane/engine/host";
import { OperatorError } from "../operator-error.js";

const VERSIONS: readonly SecureVersion[] = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
const HANDSHAKE_TIMEOUT_MS = 10_000;

function readPem(settings: SettingValues, name: "tls-cert-file" | "tls-key-file" | "tls-ca-cert-file"): Buffer {
  if (settings[name] === "") throw new OperatorError(`TLS needs the setting ${name}`);
  try {
    return readFileSync(fromByteString(settings[name]));
  } catch (error) {
    throw new OperatorError(`Cannot read ${name}: ${(error as Error).message}`);
  }
}

function versionRange(protocols: readonly string[]): Pick<TlsOptions, "minVersion" | "maxVersion"> {
  const wanted = new Set(protocols.map((name) => name.toLowerCase()));
  const versions = VERSIONS.filter((version) => wanted.has(version.toLowerCase()));
  if (versions.length < wanted.size) throw new OperatorError(`tls-protocols may name only ${VERSIONS.join(", ")}`);
  return { minVersion: versions[0], maxVersion: versions.at(-1) };
}

export function tlsOptions(settings: SettingValues): TlsOptions {
  const checksClients = settings["tls-auth-clients"] !== "no";
  const [cert, key] = [readPem(settings, "tls-cert-file"), readPem(settings, "tls-key-file")];
  const passphrase = fromByteString(settings["tls-key-file-pass"]) || undefined;
  // These throw on a file that is no certificate or key. Deno would otherwise listen, and fail every handshake.
  new X509Certificate(cert);
  createPrivateKey({ key, passphrase });
  return {
    cert,
    key,
    passphrase,
    ca: checksClients ? readPem(settings, "tls-ca-cert-file") : undefined,
    requestCert: checksClients,
    rejectUnauthorized: settings["tls-auth-clients"] === "yes",
    ciphers: [settings["tls-ciphersuites"], settings["tls-ciphers"]].filter(Boolean).join(":") || undefined,
    honorCipherOrder: settings["tls-prefer-server-ciphers"],
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
    ...versionRange(settings["tls-protocols"]),
  };
}
