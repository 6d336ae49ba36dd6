import { resolve } from "node:path";
import { fromByteString, type SettingValues } from "@onelane/engine/border";
import { locateStore, messageOf, STORE_FILE_NAME } from "@onelane/persist/internal";
import { OperatorError } from "../operator-error.js";

/** Why a server that another program started without a `dir` stores nothing. */
export const NO_DIR = "this server was started without a dir, so it writes no file";

/** The path of a file whose name is set to nothing is empty, so no file is ever found there. */
export interface RedisPlaces {
  readonly dump: string;
  /** Redis 7's list of AOF files, and the one file of earlier releases. */
  readonly aofManifest: string;
  readonly aof: string;
}

/** Where the settings say that data is kept. With an empty `dir`, that is only a store that they name. */
export interface Places {
  /** As `openStore` takes it. It may hold a password. */
  readonly store?: string;
  /** The store's file, if it is one. */
  readonly storeFile?: string;
  readonly redis?: RedisPlaces;
  /** Where the RDB file is written, if anywhere. */
  readonly dump?: string;
}

/** Why there is nowhere to write an RDB file. */
export const whyNoDump = ({ redis }: Places) =>
  redis === undefined ? NO_DIR : "dbfilename is empty, so this server writes no RDB file";

function locate(spec: string, dir: string) {
  try {
    return locateStore(spec, dir);
  } catch (error) {
    throw new OperatorError(messageOf(error));
  }
}

export function locateData(values: SettingValues): Places {
  if (values.dir === "" && values.store === "") return {};
  const dir = resolve(fromByteString(values.dir));
  const inDir = (...names: string[]) => (names.includes("") ? "" : resolve(dir, ...names.map(fromByteString)));
  const location = locate(fromByteString(values.store) || STORE_FILE_NAME, dir);
  const redis = {
    dump: inDir(values.dbfilename),
    aofManifest: inDir(values.appenddirname, `${values.appendfilename}.manifest`),
    aof: inDir(values.appendfilename),
  };
  return {
    store: location.kind === "postgres" ? location.url : location.path,
    storeFile: location.kind === "sqlite" ? location.path : undefined,
    redis: values.dir === "" ? undefined : redis,
    dump: values.dir === "" || redis.dump === "" ? undefined : redis.dump,
  };
}
