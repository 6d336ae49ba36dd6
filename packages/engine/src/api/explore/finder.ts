// Prepares the process for a search, and puts it back afterwards.
import { addressOf } from "../../base/addresses.js";
import { invalidOption } from "../../base/coded-error.js";
import { perRealm } from "../../base/per-realm.js";
import { primaryOf } from "../stand-ins/sentinel.js";
import { Hunt } from "./hunt.js";
import type { Exploration, Plan } from "./options.js";
import { readToken } from "./search/token.js";
import { acting, stepping } from "./world/actor.js";
import { loadClient } from "./world/given-client.js";
import { replaceGlobals } from "./world/globals.js";
import { nextTurn } from "./world/real-time.js";
import { watchRealWork } from "./world/real-work.js";
import { Servers } from "./world/servers.js";

const MINUTE_MS = 60_000;
const CONNECTING_TURNS = 10;

function addressIn({ redisOptions: options = {} }: Plan): string | undefined {
  if (options.sentinels) return addressOf(primaryOf(options.name ?? ""));
  return (options.host ?? options.port ?? options.path) === undefined ? undefined : addressOf(options);
}

async function huntAt(plan: Plan, startMs: number): Promise<Exploration> {
  const token = plan.replay === undefined ? undefined : readToken(plan.replay);
  const newClient = await loadClient();
  // A client that the test has only just made must have connected, or the first order would be unlike the others.
  for (let turn = 0; turn < CONNECTING_TURNS; turn++) await nextTurn();
  let address = token?.address ?? addressIn(plan);
  const mayMove = token === undefined && address === undefined;
  for (;;) {
    const servers = new Servers(address);
    const isMisplaced = () => mayMove && servers.wantedAddress !== servers.address;
    const hunt = new Hunt(plan, { servers, startMs, newClient, isMisplaced });
    const result = await (token ? hunt.replay(token) : hunt.search()).finally(() => servers.release());
    if (!isMisplaced()) return result;
    address = servers.wantedAddress;
  }
}

async function findAlone(plan: Plan): Promise<Exploration> {
  // Starting on the minute makes a token replay the same for code that works with windows of time.
  const startMs = Math.floor(Date.now() / MINUTE_MS) * MINUTE_MS;
  const [restoreGlobals, stopWatching] = [replaceGlobals(startMs), watchRealWork()];
  try {
    return await huntAt(plan, startMs);
  } finally {
    stopWatching();
    restoreGlobals();
    acting.disable();
    stepping.disable();
  }
}

/** Searches take turns, since each takes over the globals and the stand-ins. */
export function findRaces(plan: Plan): Promise<Exploration> {
  if (acting.getStore() ?? stepping.getStore())
    throw invalidOption("explore cannot be called from a function that it runs");
  const queue = perRealm("searches", () => ({ last: Promise.resolve() as Promise<unknown> }));
  const result = queue.last.then(() => findAlone(plan));
  queue.last = result.catch(() => {});
  return result;
}
