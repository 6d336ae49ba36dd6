import { resolve } from "node:path";

/** Where a socket connects to, as `net.connect` takes it. */
export interface Target {
  readonly host?: string | undefined;
  readonly port?: number | string | undefined;
  readonly path?: string | undefined;
}

const LOOPBACK = "127.0.0.1";
const LOOPBACK_SPELLINGS = new Set(["", "localhost", "::1", "0.0.0.0", "::"]);
export const REDIS_PORT = 6379;

/** "host:port", with brackets around an IPv6 address. */
export const showAddress = (host = "?", port: number | string = 0) =>
  host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;

/** One spelling for each place, so that two clients can tell that they mean the same server. */
export function addressOf({ host, port, path }: Target): string {
  if (path) return resolve(path);
  const name = (host ?? "").toLowerCase().replace(/^\[(.*)\]$/, "$1");
  return showAddress(LOOPBACK_SPELLINGS.has(name) ? LOOPBACK : name, Number(port ?? REDIS_PORT));
}

/** Reads a URL, "host:port", a host alone, or the path of a Unix socket. Returns undefined for anything else. */
export function parseTarget(text: string): Target | undefined {
  const path = /^(?:unix:\/\/)?([./\\].*)$/.exec(text)?.[1];
  if (path !== undefined) return { path };
  const url = text.includes("://") ? text : `redis://${text}`;
  if (!URL.canParse(url)) return undefined;
  const { hostname, port } = new URL(url);
  return hostname === "" ? undefined : { host: hostname, port: port || undefined };
}
