// Turns libpq's TLS parameters into Node's options, which leave the driver nothing to decide.
import { X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { isIP } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions, SecureVersion } from "node:tls";
import type { Parameters } from "./parameters.js";

/** One way to connect: with these options for TLS, or in plain text. */
export type Route = ConnectionOptions | false;

/** The ways to connect that libpq would try, in its order. */
export function routesFor(parameters: Parameters): Route[] {
  const { host, hostaddr, sslrootcert, sslnegotiation } = parameters;
  const mode = parameters.sslmode ?? (sslrootcert === "system" ? "verify-full" : "prefer");
  if (sslrootcert === "system" && mode !== "verify-full")
    throw new Error("sslrootcert=system needs sslmode=verify-full");
  if (mode === "disable" || (hostaddr ?? host)?.startsWith("/")) return [false];
  const encrypted = tlsOptions(parameters, mode);
  if (mode !== "allow" && mode !== "prefer") return [encrypted];
  if (sslnegotiation === "direct")
    throw new Error("sslnegotiation=direct needs sslmode=require, verify-ca or verify-full");
  return mode === "allow" ? [false, encrypted] : [encrypted, false];
}

function tlsOptions(parameters: Parameters, mode: string): ConnectionOptions {
  const { host, hostaddr, sslrootcert } = parameters;
  const ca = sslrootcert === "system" ? undefined : readPem(sslrootcert, "root.crt");
  if (mode === "verify-ca" && ca === undefined)
    throw new Error("sslmode=verify-ca needs a root certificate: set sslrootcert or PGSSLROOTCERT");
  if (ca !== undefined) checkRoot(ca);
  // In libpq, every weaker mode also checks the authority if it has a root certificate.
  const checksAuthority = mode === "verify-full" || ca !== undefined;
  return {
    ca,
    rejectUnauthorized: checksAuthority,
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
    // The driver is given the address to connect to, but the certificate is for the name.
    ...(hostaddr && host && { host, servername: isIP(host) === 0 ? host : undefined }),
    crl: checksAuthority ? revocationLists(parameters) : undefined,
    minVersion: versionOf(parameters.ssl_min_protocol_version),
    maxVersion: versionOf(parameters.ssl_max_protocol_version),
    ...clientCertificate(parameters),
  };
}

/** Node would take an empty file to mean its own authorities, any of which could then vouch for the server. */
function checkRoot(pem: string): void {
  try {
    new X509Certificate(pem);
  } catch {
    throw new Error("The root certificate's file holds no certificate in PEM");
  }
}

function revocationLists({ sslcrl }: Parameters): string[] | undefined {
  const pem = readPem(sslcrl, "root.crl");
  // Deno takes the option, and then accepts a revoked certificate.
  if (pem !== undefined && "Deno" in globalThis) throw new Error("Deno cannot check sslcrl or root.crl");
  // Node reads only the first list of each text.
  return pem?.split(/(?<=-----END X509 CRL-----)(?=.*-----BEGIN)/s);
}

function clientCertificate({ sslcertmode, sslcert, sslkey, sslpassword }: Parameters): ConnectionOptions {
  const cert = sslcertmode === "disable" ? undefined : readPem(sslcert, "postgresql.crt");
  if (cert === undefined) return {};
  const key = readPem(sslkey, "postgresql.key");
  if (key === undefined) throw new Error("The client certificate has no key: set sslkey or PGSSLKEY");
  return { cert, key, passphrase: sslpassword };
}

/** libpq takes these names in any case, and Node in one. */
function versionOf(name: string | undefined): SecureVersion | undefined {
  return name?.replace(/^tlsv/i, "TLSv") as SecureVersion | undefined;
}

/** A file that was named must exist. The default one need not. */
function readPem(named: string | undefined, defaultName: string): string | undefined {
  const path = named ?? defaultFile(defaultName);
  return path === undefined ? undefined : readFileSync(path, "utf8");
}

function defaultFile(name: string): string | undefined {
  try {
    const folder =
      process.platform === "win32"
        ? join(process.env.APPDATA ?? homedir(), "postgresql")
        : join(homedir(), ".postgresql");
    return existsSync(join(folder, name)) ? join(folder, name) : undefined;
  } catch {
    // A container's user may have no home.
    return undefined;
  }
}
