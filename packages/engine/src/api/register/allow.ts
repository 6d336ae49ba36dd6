import { inspect } from "node:util";
import { parseTarget } from "../../base/addresses.js";
import { allowTarget, forbidTarget } from "../../base/allowed-addresses.js";
import { invalidOption } from "../../base/coded-error.js";

export interface Permission extends Disposable {
  /** Ends the permission. Connections that are open stay open. */
  remove(): void;
}

/** Lets every client reach a real server under `onelane/register`. It takes "host:port", a URL or a socket's path. */
export function allow(address: string): Permission {
  const target = typeof address === "string" ? parseTarget(address) : undefined;
  if (target === undefined) throw invalidOption(`Cannot allow ${inspect(address)}. Give "host:port", a URL or a path`);
  allowTarget(target);
  const remove = () => forbidTarget(target);
  return { remove, [Symbol.dispose]: remove };
}
