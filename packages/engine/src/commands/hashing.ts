import { err } from "../base/protocol/errors.js";
import { canHash } from "../base/text/xxh3.js";

/** A command that needs XXH3 must call this before it changes anything. */
export function checkCanHash(): void {
  if (!canHash()) throw err("Hashing needs WebAssembly, which is turned off in this process");
}
