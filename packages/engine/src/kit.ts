// What a host needs to declare commands of its own, such as SAVE and REPLICAOF, for `EngineCore.commands`.
import { type CommandSpec, defineCommands as defineAny } from "./commands/define.js";
import { deadlineArg as deadlineFor } from "./commands/timeouts.js";
import type { Client } from "./lane/client.js";
import type { HostClient } from "./lane/host-client.js";
import type { Reply } from "./protocol/reply.js";
import type { GroupedSpec as AnyGroupedSpec, Group } from "./table/command.js";
import type { Wait } from "./table/wait.js";

export { integerArg, Options, rangedArg } from "./commands/arguments.js";
export { deleteMovedKeys, restoreArgs } from "./host/moving-keys.js";
export { err, SYNTAX } from "./protocol/errors.js";
export { OK, Status } from "./protocol/reply.js";
export { foundKeys } from "./table/key-specs.js";
export { Wait } from "./table/wait.js";
export { keyword } from "./text/bytes.js";

export type GroupedSpec = AnyGroupedSpec<Client>;

interface HostCommandSpec extends Omit<CommandSpec, "run" | "flagsFor" | "onRefused"> {
  run(client: HostClient, args: string[]): Reply | Wait;
}

export const defineCommands: (group: Group, specs: readonly HostCommandSpec[]) => GroupedSpec[] = defineAny;

/** Reads a time-out in milliseconds, of which 0 means none. */
export const deadlineArg = (client: HostClient, text: string) => deadlineFor(client as Client, text, "milliseconds");
