import { execSync } from "node:child_process";
import type { Settings } from "@onelane/engine/border";
import { OperatorError } from "../operator-error.js";

/** For Node, the store, its threads, dumps and the link to a primary. */
const RESERVED = 96;
const RESERVED_PER_IO_THREAD = 8;

interface Report {
  readonly userLimits?: { readonly open_files: { readonly soft: number | "unlimited" } };
}

/** NaN if there is no limit. Deno's report leaves it out, but a shell inherits it. */
function descriptorsMax(): number {
  // On Windows Node's report has no limits, and making it takes time.
  if (process.platform === "win32") return Number.NaN;
  const reported = (process.report.getReport() as Report).userLimits?.open_files.soft;
  return Number(reported ?? execSync("ulimit -n"));
}

/**
 * Lowers `maxclients`, as Redis does, so that clients cannot take the descriptors that storing the data needs.
 * Returns the most that it may be raised to.
 */
export function fitClientsToDescriptors(settings: Settings, warn: (message: string) => void): number {
  const limit = descriptorsMax();
  if (!(limit > 0)) return Infinity;
  const { maxclients, "io-threads": ioThreads } = settings.values;
  const reserved = RESERVED + RESERVED_PER_IO_THREAD * ioThreads;
  // REST takes as many HTTP connections again.
  const perClient = settings.values["rest-token"] === "" ? 1 : 2;
  const clientsMax = Math.floor((limit - reserved) / perClient);
  if (maxclients <= clientsMax) return clientsMax;
  const cause = `this process may open only ${limit} files. Raise ulimit -n to ${perClient * maxclients + reserved}`;
  if (clientsMax <= 0) throw new OperatorError(`No client could be served, because ${cause}`);
  settings.set("maxclients", clientsMax);
  warn(`maxclients is lowered to ${clientsMax}, because ${cause}`);
  return clientsMax;
}
