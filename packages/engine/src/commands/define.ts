import type { Client } from "../lane/dispatch/client.js";
import type { Group, GroupedSpec, Spec } from "../lane/table/command.js";

/** A command whose handler is given the lane's client, and can reach the whole lane through it. */
export type CommandSpec = Spec<Client>;

export function defineCommands(group: Group, specs: readonly CommandSpec[]): GroupedSpec<Client>[] {
  return specs.map((spec) => ({ ...spec, group }));
}

/** The common part of a subcommand that takes no arguments and changes nothing. */
export const inquiry = (flags: CommandSpec["flags"]) => ({ arity: 2, flags, isReversible: true });
