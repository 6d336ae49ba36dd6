import { err } from "../base/protocol/errors.js";
import { canHash } from "../base/text/xxh3.js";

/** Comes before any change, in a command that will need XXH3. */
export function checkCanHash(): void {
  if (!canHash()) throw err("Hashing needs WebAssembly, which is turned off in this process");
}
