import { err } from "../protocol/errors.js";
import { canHash } from "../text/xxh3.js";

/** Comes before any change, in a command that will need XXH3. */
export function checkCanHash(): void {
  if (!canHash()) throw err("Hashing needs WebAssembly, which is turned off in this process");
}
