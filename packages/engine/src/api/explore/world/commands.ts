// A client writes a command some time after the app has called it, and often for several callers at once. Only the making
// of the command's promise happens in the caller's own stack, so that is where we look.
import { callSitesAbove, fileOf, filesAbove } from "../../hooks/callers.js";
import { type Actor, acting } from "./actor.js";

/** Where ioredis and node-redis make the promise of a command. */
export const COMMAND_FILE = /\/built\/(Command|autoPipelining)\.js$|\/dist\/lib\/client\/commands-queue\.js$/;
const FRAMES_MAX = 24;

const isBatching = (file: string) => file.endsWith("/built/autoPipelining.js");

/** The commands that ioredis is holding for an automatic pipeline, which it writes on behalf of whoever comes first. */
export const batched: { readonly actor: Actor; readonly site: NodeJS.CallSite | undefined }[] = [];

/** Call it once for each request that is written. Returns the command's maker, if the request is from such a pipeline. */
export function makerOfBatched(): Actor | undefined {
  const made =
    batched.length > 0 && filesAbove(makerOfBatched, FRAMES_MAX).some(isBatching) ? batched.shift() : undefined;
  if (made?.site !== undefined) made.actor.sites.push(made.site);
  return made?.actor;
}

const isNodes = (file: string) => file === "" || file.startsWith("node:");

/** Where our own code is: one folder once it is built, and a tree before. */
const OWN_FOLDER = filesAbove(filesAbove, 1)[0].replace(/(\/api\/explore\/world)?\/[^/]+$/, "/");

const isOurs = (file: string) => file.startsWith(OWN_FOLDER);

/** The user's line that has led to the call of `callee`, or else a library's. Undefined if a client acts by itself. */
export const siteAbove = (callee: (...args: never[]) => unknown) => usersSite(callSitesAbove(callee, FRAMES_MAX));

function usersSite(sites: readonly NodeJS.CallSite[]): NodeJS.CallSite | undefined {
  const files = sites.map(fileOf);
  const clientFolder = COMMAND_FILE.test(files[0] ?? "") ? files[0].replace(COMMAND_FILE, "/") : undefined;
  const isClients = (file: string) => clientFolder !== undefined && file.startsWith(clientFolder);
  const at = files.findIndex((file) => file === "node:events" || !(isNodes(file) || isClients(file) || isOurs(file)));
  if (at < 0 || isNodes(files[at]) || sites[at].isAsync()) return undefined;
  const users = files.findIndex(
    (file, other) => other >= at && !isNodes(file) && !isOurs(file) && !file.includes("/node_modules/"),
  );
  return sites[Math.max(users, at)];
}

type Settle = (value: unknown) => void;

/**
 * Makes a promise that never settles once its maker is dead. A client that outlives an actor must still be given replies
 * to that actor's commands, and they must not wake it.
 */
function construct(Native: PromiseConstructor, [executor]: [(resolve: Settle, reject: Settle) => void]): object {
  const actor = acting.getStore();
  const sites = callSitesAbove(construct, FRAMES_MAX);
  const batchingAt = sites.map(fileOf).findIndex(isBatching);
  // This promise is the pipeline's own, which all of its callers need.
  if (actor === undefined || batchingAt > 0) return new Native(executor);
  const site = usersSite(sites);
  if (batchingAt === 0) batched.push({ actor, site });
  else if (site !== undefined) actor.sites.push(site);
  const whileAlive = (settle: Settle) => (value: unknown) => actor.isDead || settle(value);
  return new Native((resolve, reject) => executor(whileAlive(resolve), whileAlive(reject)));
}

export const CommandPromise = new Proxy(Promise, { construct });
