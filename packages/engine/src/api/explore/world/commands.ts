// A client writes a command some time after the app has called it, and often for several callers at once. Only the making
// of the command's promise happens in the caller's own stack, so that is where we look.
import { callSitesAbove, fileOf } from "../../hooks/callers.js";
import { acting } from "./actor.js";

/** Where ioredis and node-redis make the promise of a command. */
export const COMMAND_FILE = /\/built\/Command\.js$|\/dist\/lib\/client\/commands-queue\.js$/;
const FRAMES_MAX = 24;

const isNodes = (file: string) => file === "" || file.startsWith("node:");

/** Our own `step`, and the `sendCommand` that queues a stand-in's first commands. */
const isWrapper = (site: NodeJS.CallSite) => /^(step|client\.sendCommand)$/.test(site.getFunctionName() ?? "");

/** The user's line that has led to the call of `callee`, or else a library's. Undefined if a client acts by itself. */
export function siteAbove(callee: (...args: never[]) => unknown): NodeJS.CallSite | undefined {
  const sites = callSitesAbove(callee, FRAMES_MAX);
  const files = sites.map(fileOf);
  const clientFolder = COMMAND_FILE.test(files[0] ?? "") ? files[0].replace(COMMAND_FILE, "/") : undefined;
  const isClients = (file: string) => clientFolder !== undefined && file.startsWith(clientFolder);
  const at = files.findIndex(
    (file, at) => file === "node:events" || !(isNodes(file) || isClients(file) || isWrapper(sites[at])),
  );
  if (at < 0 || isNodes(files[at]) || sites[at].isAsync()) return undefined;
  const users = files.findIndex((file, other) => other >= at && !isNodes(file) && !file.includes("/node_modules/"));
  return sites[Math.max(users, at)];
}

type Settle = (value: unknown) => void;

/**
 * Makes a promise that never settles once its maker is dead. A client that outlives an actor must still be given replies
 * to that actor's commands, and they must not wake it.
 */
function construct(Native: PromiseConstructor, [executor]: [(resolve: Settle, reject: Settle) => void]): object {
  const actor = acting.getStore();
  const site = siteAbove(construct);
  if (site !== undefined) actor?.sites.push(site);
  const whileAlive = (settle: Settle) => (value: unknown) => actor?.isDead || settle(value);
  return new Native((resolve, reject) => executor(whileAlive(resolve), whileAlive(reject)));
}

export const CommandPromise = new Proxy(Promise, { construct });
