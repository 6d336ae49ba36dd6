import { invalidOption } from "../../base/coded-error.js";
import type { Accept } from "./local-socket.js";

/** Where an `Engine` keeps a function that returns its `Accept`. A client may come from another bundle than it. */
export const ACCEPTING = Symbol.for("onelane.accepting");

/** Reads a client's option `engine`. Throws if the engine is closed, since it would be useless to try again. */
export function acceptOf(engine: unknown): Accept {
  const accepting = Reflect.get(Object(engine), ACCEPTING);
  if (accepting === undefined) throw invalidOption("The option 'engine' must be an Engine from onelane/engine");
  return accepting();
}
