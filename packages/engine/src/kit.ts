// What a host needs to declare commands of its own, such as SAVE and REPLICAOF, for `EngineCore.commands`.
import { deadlineArg as deadlineFor } from "./commands/timeouts.js";
import type { HostClient } from "./host/client.js";
import type { Client } from "./lane/client.js";
import type { Wait } from "./lane/wait.js";
import type { Reply } from "./protocol/reply.js";
import { type CommandSpec, defineCommands as defineAny, type Group, type GroupedSpec } from "./table/command.js";

export { integerArg, Options } from "./commands/arguments.js";
export { Wait } from "./lane/wait.js";
export { err, SYNTAX } from "./protocol/errors.js";
export { OK, Status } from "./protocol/reply.js";
export type { GroupedSpec };

interface HostCommandSpec extends Omit<CommandSpec, "run" | "flagsFor"> {
  run(client: HostClient, args: string[]): Reply | Wait;
}

export const defineCommands: (group: Group, specs: readonly HostCommandSpec[]) => GroupedSpec[] = defineAny;

/** Reads a time-out in milliseconds, of which 0 means none. */
export const deadlineArg = (client: HostClient, text: string) => deadlineFor(client as Client, text, "milliseconds");
