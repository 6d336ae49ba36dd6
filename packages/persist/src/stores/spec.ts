import { statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { StoreError } from "../errors.js";

export const STORE_FILE_NAME = "onelane.db";

const URL_SCHEME = /^([a-z][a-z0-9+.-]+):\/\//i;
/** A URL with a typing error or stray quotes, or a connection string in one of PostgreSQL's other forms. */
const ALMOST_A_URL = /\w\w:\/\/|postgres(ql)?:|(^|[\s;])(host|dbname|password)\s*=/i;

/** These override the start of a PostgreSQL URL. A value with any other character could hold a mistyped password. */
const PLACE_PARAMETERS = /(?<=[?&])(?:host|hostaddr|port|dbname)=[\w%./:-]+(?=&|$)/g;

export type StoreLocation =
  { readonly kind: "sqlite" | "module"; readonly path: string } | { readonly kind: "postgres"; readonly url: string };

function notAStore(why: string): StoreError {
  return new StoreError("refused", `${why}. Give a folder, a .db file, a postgres:// URL or a JavaScript module`);
}

/** Tells what kind of store a user's text names. Relative paths start from `base`. */
export function locateStore(spec: string, base = "."): StoreLocation {
  const scheme = URL_SCHEME.exec(spec)?.[1];
  if (scheme && /^postgres(ql)?$/i.test(scheme)) return { kind: "postgres", url: spec };
  if (scheme) throw notAStore(`There is no store for ${scheme}:// URLs`);
  // As a folder's name it would keep the data on this machine, and show the password in every message.
  if (!isAbsolute(spec) && ALMOST_A_URL.test(spec)) {
    throw notAStore("The store looks like a database's address, but is no postgres:// URL");
  }
  const path = resolve(base, spec);
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isDirectory() && /\.[cm]?[jt]s$/i.test(path)) return { kind: "module", path };
  if (!found?.isDirectory() && /\.(rdb|aof)$/i.test(path)) throw notAStore(`${path} names a Redis file, not a store`);
  const isFile = found ? !found.isDirectory() : /\.(db|sqlite3?)$/i.test(path);
  return { kind: "sqlite", path: isFile ? path : join(path, STORE_FILE_NAME) };
}

/** The text of a store's location that is safe to show: a URL keeps only what says where the store is. */
export function withoutSecrets(spec: string): string {
  const scheme = URL_SCHEME.exec(spec)?.[0];
  if (!scheme) return spec;
  // Not by a URL parser, which would take part of a password with a stray "/" or "?" for the host.
  const rest = spec.slice(scheme.length).replace(/[?&]\w*password=.*/is, "");
  const start = scheme + rest.slice(rest.lastIndexOf("@") + 1).replace(/[?#].*/s, "");
  const places = spec.match(PLACE_PARAMETERS);
  return places === null ? start : `${start}?${places.join("&")}`;
}
