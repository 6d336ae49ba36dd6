// Search commands name no keys, so the ACL's key patterns are applied here, to the keys that an index finds.
import type { Client } from "../../lane/dispatch/client.js";
import { failure } from "./errors.js";
import type { Schema } from "./schema/schema.js";

export type KeyTest = (key: string) => boolean;

/** Returns a test of which keys the client's user may read with a command, unless it may read all that an index can have. */
export function readingTestOf(client: Client, commandName: string, { prefixes }: Schema): KeyTest | undefined {
  const selectors = selectorsFor(client, commandName);
  if (selectors.some(({ readsAllKeys }) => readsAllKeys)) return undefined;
  if (prefixes.every((prefix) => selectors.some((selector) => selector.allowsReadingUnder(prefix)))) return undefined;
  return (key) => selectors.some((selector) => selector.allowsReading(key));
}

/** Whoever chooses an index's FILTER and fields could work out its keys' values from its counts alone. */
export function checkMayDefine(client: Client, commandName: string, schema: Schema): void {
  if (readingTestOf(client, commandName, schema) === undefined) return;
  throw failure(`NOPERM User ${client.user.name} has no permissions to read every key of the index`);
}

/** It changes whenever the commands or keys that a user is allowed do. */
export const rulesOf = ({ user }: Client) => JSON.stringify(user.selectors.map((selector) => selector.describe()));

export function deletingTestOf(client: Client, commandName: string): KeyTest {
  const selectors = selectorsFor(client, commandName);
  return (key) => selectors.some((selector) => selector.allowsDeleting(key));
}

/** A selector lends its keys only to the commands that it allows. */
function selectorsFor({ user, lane }: Client, commandName: string) {
  // With one selector, the command could not have come this far unless that allowed it.
  const command = user.selectors.length > 1 ? lane.commands.find(commandName, [], true) : undefined;
  return user.selectors.filter((selector) => command === undefined || selector.check(command, []) === undefined);
}
