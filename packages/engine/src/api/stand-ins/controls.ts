// What a test does to all the stand-ins at once, whichever library their clients come from.
import type { CommandFilter, Fault, FaultOptions, Recording } from "../../border/testing/types.js";
import { standIns } from "./registry.js";

/** Makes commands fail, wait or lose their connection, on every stand-in engine, including those made later. */
export const inject = (fault: FaultOptions): Fault => standIns().inject(fault);

/** Records the commands that any stand-in engine runs from now on, also inside transactions and scripts. */
export const record = (filter: CommandFilter = {}): Recording => standIns().record(filter);

/** Empties every stand-in engine, restores its settings and users, ends faults and forgets failures. Clients stay connected. */
export const reset = (): void => standIns().reset();
