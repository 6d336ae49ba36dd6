// An owner says who it is in its session's application name, which every role can read and which goes with the lock.
import { hostname } from "node:os";

/** PostgreSQL cuts a longer name, and keeps only printable ASCII. */
const NAME_BYTES_MAX = 63;
const HOST_BYTES_MIN = 12;
const OWNER_NAME = /^onelane (\d+) (\S+)(?: (.+))?$/;

/** The session that holds a lock. PostgreSQL hides the client's address from other roles. */
export interface Holder {
  readonly backendPid: number;
  readonly applicationName: string | null;
  readonly clientAddress: string | null;
}

/** The host's name is shortened first, because the address is of no use unless it is whole. */
export function ownerName(address: string | undefined): string {
  const start = `onelane ${process.pid} `;
  const end = address ? ` ${address}` : "";
  const host = shorten(hostname(), Math.max(HOST_BYTES_MIN, NAME_BYTES_MAX - start.length - end.length));
  return shorten(`${start}${host}${end}`.replace(/[^ -~]/g, "?"), NAME_BYTES_MAX);
}

export function describeHolder({ backendPid, applicationName, clientAddress }: Holder): string {
  const [, pid, host, address] = OWNER_NAME.exec(applicationName ?? "") ?? [];
  if (pid) return `process ${pid} on ${host}${address ? `, which listens on ${address}` : ""}`;
  // The owner is of release 0.1.0, or its user has chosen the name.
  const name = applicationName ? `"${applicationName}"` : "a client";
  return `${name}${clientAddress ? ` at ${clientAddress}` : ""}, whose session is PostgreSQL's process ${backendPid}`;
}

function shorten(text: string, lengthMax: number): string {
  return text.length > lengthMax ? `${text.slice(0, lengthMax - 3)}...` : text;
}
