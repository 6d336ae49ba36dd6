// The driver's libpq mode turns one URL into TLS options. This adds what that mode leaves out: the PG* variables, the
// default files, and the second attempt of "allow" and "prefer".
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const;
type Mode = (typeof MODES)[number];

/** The driver's own parameter `ssl` keeps its meaning, so that a URL which relies on it is not weakened. */
const MODE_OF_SSL = new Map([
  ["true", "verify-full"],
  ["1", "verify-full"],
  ["no-verify", "require"],
  ["false", "disable"],
  ["0", "disable"],
]);

/** One way to connect, as a URL that leaves the driver nothing to decide about TLS. */
export interface Route {
  readonly url: string;
  readonly isEncrypted: boolean;
}

/** The ways to connect that libpq would try, in its order. `hostOf` says where the driver would go for a URL. */
export function routesTo(url: string, hostOf: (url: string) => string): Route[] {
  const mode = modeOf(url);
  const noTls = { sslmode: "disable", sslnegotiation: "postgres", sslrootcert: "", sslcert: "", sslkey: "" };
  const plain = { url: withParameters(url, noTls), isEncrypted: false };
  if (mode === "disable" || hostOf(plain.url).startsWith("/")) return [plain];
  const encrypted = { url: withParameters(url, tlsParameters(url, mode)), isEncrypted: true };
  if (mode !== "allow" && mode !== "prefer") return [encrypted];
  if (settingOf(url, "sslnegotiation") === "direct")
    throw new Error("sslnegotiation=direct needs sslmode=require, verify-ca or verify-full");
  return mode === "allow" ? [plain, encrypted] : [encrypted, plain];
}

function modeOf(url: string): Mode {
  const usesSystemRoots = settingOf(url, "sslrootcert") === "system";
  const ssl = parameterOf(url, "ssl");
  const asked =
    parameterOf(url, "sslmode") ??
    (ssl ? (MODE_OF_SSL.get(ssl) ?? "") : process.env.PGSSLMODE || (usesSystemRoots ? "verify-full" : "prefer"));
  const mode = MODES.find((known) => known === asked);
  if (mode === undefined) {
    // The value is not repeated, since a mistyped URL can leave the password in it.
    const hint = asked === "no-verify" ? ". Use require instead of no-verify" : "";
    throw new Error(`sslmode, or PGSSLMODE, must be one of ${MODES.join(", ")}${hint}`);
  }
  if (usesSystemRoots && mode !== "verify-full") throw new Error("sslrootcert=system needs sslmode=verify-full");
  return mode;
}

function tlsParameters(url: string, mode: Mode): Record<string, string> {
  const root = settingOf(url, "sslrootcert") || defaultFile("root.crt");
  if (mode === "verify-ca" && !root)
    throw new Error("sslmode=verify-ca needs a root certificate: set sslrootcert or PGSSLROOTCERT");
  const sslcert = settingOf(url, "sslcert") || defaultFile("postgresql.crt");
  const sslkey = sslcert && (settingOf(url, "sslkey") || defaultFile("postgresql.key"));
  if (sslcert && !sslkey) throw new Error("The client certificate has no key: set sslkey or PGSSLKEY");
  return {
    // In libpq, every weaker mode checks the authority if it has a root certificate. The driver's "require" does that.
    sslmode: mode === "verify-full" ? mode : "require",
    sslrootcert: root === "system" ? "" : root,
    sslcert,
    sslkey,
  };
}

/** Empty if there is no such file. */
function defaultFile(name: string): string {
  try {
    const folder =
      process.platform === "win32"
        ? join(process.env.APPDATA ?? homedir(), "postgresql")
        : join(homedir(), ".postgresql");
    return existsSync(join(folder, name)) ? join(folder, name) : "";
  } catch {
    // A container's user may have no home.
    return "";
  }
}

function settingOf(url: string, name: string): string | undefined {
  return parameterOf(url, name) ?? process.env[`PG${name.toUpperCase()}`];
}

/** Not by `new URL`, which refuses a user without a host, as in the URL of a Unix socket. */
function parameterOf(url: string, name: string): string | undefined {
  return new URLSearchParams(/^[^?#]*\?([^#]*)/.exec(url)?.[1]).getAll(name).at(-1);
}

/** The driver takes the last of two parameters with one name. */
function withParameters(url: string, parameters: Record<string, string>): string {
  const [base] = url.split("#");
  // If the URL has a stray space or "%", the driver escapes all of it again, and would then misread an escaped path.
  const added = `${new URLSearchParams({ ...parameters, uselibpqcompat: "true" })}`.replace(/%2F|%3A|%5C/g, (escaped) =>
    decodeURIComponent(escaped),
  );
  return `${base}${base.includes("?") ? "&" : "?"}${added}`;
}
