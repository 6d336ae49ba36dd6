import { isKeyword } from "../../base/text/bytes.js";
import type { EngineCore } from "../../border/index.js";

/** The position of the user's name in the arguments of AUTH or HELLO, or -1. */
function userPosition(name: string, args: readonly string[]): number {
  if (isKeyword(name, "auth")) return 0;
  const at = isKeyword(name, "hello") ? args.findIndex((word) => isKeyword(word, "auth")) : -1;
  return at < 0 ? -1 : at + 1;
}

/**
 * An app's credentials are for its real server. So until the test sets a password, a client that names an unknown user,
 * or none, logs in as the default user, who accepts any password. Returns the arguments that do this.
 */
export function withoutUnknownLogin({ access }: EngineCore, name: string, args: string[]): string[] {
  const at = userPosition(name, args);
  if (at < 0 || at >= args.length || !access.isOpen) return args;
  if (at === 0 && args.length === 1) return [access.defaultUser.name, ...args];
  return access.find(args[at]) === undefined ? args.with(at, access.defaultUser.name) : args;
}
