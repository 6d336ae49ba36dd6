import { hasWebAssembly } from "../base/libraries.js";
import { err } from "../base/protocol/errors.js";

/** A command that needs XXH3 must call this before it changes anything. */
export function checkCanHash(): void {
  if (!hasWebAssembly()) throw err("Hashing needs WebAssembly, which is turned off in this process");
}
