import { pathToFileURL } from "node:url";
import { invalidOption } from "@onelane/engine/border";
import { messageOf, StoreError } from "../errors.js";
import type { OpenOptions, Store, StoreOpener } from "../store.js";
import { openPostgresStore } from "./postgres/store.js";
import { locateStore } from "./spec.js";
import { openSqliteStore, type SqliteOptions } from "./sqlite/open.js";

/** A folder or SQLite file, a `postgres://` URL, the path of a module that exports an opener, or an opener. */
export type StoreSpec = string | StoreOpener;

const METHODS = [
  "describe",
  "readLog",
  "readSnapshot",
  "append",
  "sync",
  "clearDraft",
  "writeDraft",
  "commitDraft",
  "close",
] as const;

const NOT_A_STORE = "A store is a folder's or file's path, a postgres:// URL, a function that opens one, or a Store";

const missingMethods = (store: Store) => METHODS.filter((method) => typeof store?.[method] !== "function");

/** Takes a store that is open already, or opens one as its owner. */
export async function ownStore(store: Store | StoreSpec): Promise<Store> {
  if (typeof store !== "object") return openSpec(store, { readOnly: false });
  if (missingMethods(store).length > 0) throw invalidOption(NOT_A_STORE);
  return store;
}

/** Opens a store as its one owner, creating it if need be, or for reading beside its owner. */
export async function openStore(
  spec: StoreSpec,
  { readOnly = false, address }: Partial<OpenOptions> = {},
): Promise<Store> {
  return openSpec(spec, { readOnly, address, mayBeWrapped: true });
}

/** `openStore` for Onelane's own use. */
export async function openSpec(spec: StoreSpec, { readOnly, address, mayBeWrapped }: SqliteOptions): Promise<Store> {
  const options = { readOnly, ...(address && { address }) };
  if (typeof spec === "function") return spec(options);
  if (typeof spec !== "string" || spec === "") throw invalidOption(NOT_A_STORE);
  const location = locateStore(spec);
  switch (location.kind) {
    case "sqlite":
      return openSqliteStore(location.path, { ...options, mayBeWrapped });
    case "postgres":
      return openPostgresStore(location.url, options);
    case "module":
      return openModule(location.path, options);
  }
}

async function openModule(path: string, options: OpenOptions): Promise<Store> {
  const unusable = (why: string): StoreError => new StoreError("unavailable", `The store module ${path} ${why}`);
  const loading = import(/* webpackIgnore: true */ /* @vite-ignore */ pathToFileURL(path).href);
  const { default: open }: { default?: StoreOpener } = await loading.catch((error) => {
    throw unusable(`did not load: ${messageOf(error)}`);
  });
  if (typeof open !== "function") throw unusable("must export, by default, a function that opens the store");
  const store = await open(options);
  const missing = missingMethods(store);
  if (missing.length > 0) throw unusable(`returned a store without ${missing.join(", ")}`);
  return store;
}

/** Lends a store to a job, and closes it whatever happens. */
export async function withStore<T>(
  spec: StoreSpec,
  options: OpenOptions,
  job: (store: Store) => Promise<T>,
): Promise<T> {
  const store = await openSpec(spec, options);
  try {
    return await job(store);
  } finally {
    await store.close();
  }
}
