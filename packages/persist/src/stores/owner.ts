// The words with which a store's owner describes itself. They are kept in a file beside the store, and go into the error
// that others get. That error crosses threads and processes as plain text, so its fields are read back from these words.
import { hostname } from "node:os";

/** Follows the address of a server that `open` has started. */
export const OPENED_MARK = " for open()";

export const describeOwner = (address: string | undefined) =>
  `process ${process.pid} on ${hostname()}${address ? `, which listens on ${address}` : ""}`;

export interface Owner {
  readonly pid: number;
  readonly host: string;
  /** Without a password. It is undefined if the owner is an engine, which does not listen. */
  readonly url: string | undefined;
  readonly isOpened: boolean;
}

const DESCRIPTION = /process (\d+) on (\S+?)(?:, which listens on (.+?)( for open\(\))?)?\. [A-Z]/;
const WILDCARD = /^(\*|0\.0\.0\.0|\[::\*?\])(?=:\d+$)/;

function urlFor(address: string): string {
  if (!/:\d+$/.test(address)) return `unix://${address}`;
  return `redis://${address.replace(WILDCARD, (host) => (host.startsWith("[") ? "[::1]" : "127.0.0.1"))}`;
}

export function ownerIn(message: string): Owner | undefined {
  const [, pid, host, address, mark] = DESCRIPTION.exec(message) ?? [];
  if (pid === undefined) return undefined;
  return { pid: Number(pid), host, url: address ? urlFor(address) : undefined, isOpened: mark !== undefined };
}

/** Gives an "in-use" error the owner's `pid` and `url`, if they are known. */
export function withOwner<Failure extends Error & { readonly code?: string }>(error: Failure): Failure {
  const owner = error.code === "in-use" ? ownerIn(error.message) : undefined;
  return owner ? Object.assign(error, { pid: owner.pid, url: owner.url }) : error;
}
