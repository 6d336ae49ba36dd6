// Neither `new URL` nor the driver reads a URL as libpq does. The first refuses a user without a host, as in the URL of
// a Unix socket. Both drop whatever follows a "#", and the driver has no `dbname`.
import querystring from "node:querystring";

const CREDENTIALS = /(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?/;
const SERVER = /(?:\[(?<ipv6>[^\]]*)\]|(?<host>[^:/?@]*))(?::(?<port>\d*))?/;
const REST = /(?:\/(?<dbname>[^?]*))?(?:\?(?<query>.*))?/;
const POSTGRES_URL = new RegExp(`^\\w+://${CREDENTIALS.source}${SERVER.source}${REST.source}$`, "s");

/** A URL's parts, by libpq's names, and then its parameters. Of two with one name, the later counts. */
export function readUrl(url: string): [name: string, value: string][] {
  const parts = POSTGRES_URL.exec(url)?.groups;
  if (parts === undefined)
    throw new Error("The URL must have one host and a numeric port. Write / and ? in a password as %2F and %3F");
  const { user, password, ipv6, host = ipv6, port, dbname, query } = parts;
  return [
    ...Object.entries({ user, password, host, port, dbname })
      .filter(([, text]) => text)
      .map(([name, text]): [string, string] => [name, querystring.unescape(text)]),
    ...new URLSearchParams(query),
  ];
}
