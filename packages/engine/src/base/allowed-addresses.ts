// The servers that clients may really connect to under `onelane/register`.
import { addressOf, parseTarget, type Target } from "./addresses.js";
import { perRealm } from "./per-realm.js";

/** Lists addresses for child processes. A test runner's workers are such, and its global set-up may start a server. */
export const ALLOW_VARIABLE = "ONELANE_ALLOW";

/** This is kept besides the variable, because tests often replace `process.env`. */
const ownAddresses = () => perRealm("allowed", () => new Set<string>());

const listed = () => (process.env[ALLOW_VARIABLE] ?? "").split(",").filter(Boolean);

/** The value that the variable must have in a process that may also reach this target. */
export const listWith = (target: Target) => [...new Set([...listed(), addressOf(target)])].join(",");

export function allowTarget(target: Target): void {
  ownAddresses().add(addressOf(target));
  process.env[ALLOW_VARIABLE] = listWith(target);
}

/** Takes a target off the list for child processes. Clients in this process still reach it, and find it closed. */
export function unlistTarget(target: Target): void {
  const rest = listed().filter((address) => address !== addressOf(target));
  if (rest.length > 0) process.env[ALLOW_VARIABLE] = rest.join(",");
  else delete process.env[ALLOW_VARIABLE];
}

export function forbidTarget(target: Target): void {
  ownAddresses().delete(addressOf(target));
  unlistTarget(target);
}

export function isAllowed(target: Target): boolean {
  const address = addressOf(target);
  const namesIt = (text: string) => {
    const named = parseTarget(text.trim());
    return named !== undefined && addressOf(named) === address;
  };
  return ownAddresses().has(address) || listed().some(namesIt);
}
