// What a host needs to declare commands of its own, such as SAVE and REPLICAOF, for `EngineCore.commands`.

import type { Reply } from "../base/protocol/reply.js";
import { type CommandSpec, defineCommands as defineAny } from "../commands/define.js";
import { deadlineArg as deadlineFor } from "../commands/timeouts.js";
import type { Client } from "../lane/dispatch/client.js";
import type { HostClient } from "../lane/dispatch/host-client.js";
import type { GroupedSpec as AnyGroupedSpec, Group } from "../lane/table/command.js";
import type { Wait } from "../lane/table/wait.js";

export { err, SYNTAX } from "../base/protocol/errors.js";
export { OK, Status } from "../base/protocol/reply.js";
export { keyword } from "../base/text/bytes.js";
export { integerArg, Options, rangedArg } from "../commands/arguments.js";
export { followingWord } from "../lane/monitoring/redaction.js";
export { foundKeys, keyRange } from "../lane/table/key-specs.js";
export { Wait } from "../lane/table/wait.js";
export { type Call, compoundCommand } from "./compound-command.js";
export { deleteMovedKeys, restoreArgs } from "./moving-keys.js";

export type GroupedSpec = AnyGroupedSpec<Client>;

interface HostCommandSpec extends Omit<CommandSpec, "run" | "flagsFor" | "onRefused"> {
  run(client: HostClient, args: string[]): Reply | Wait;
}

export const defineCommands: (group: Group, specs: readonly HostCommandSpec[]) => GroupedSpec[] = defineAny;

/** Turns a time-out in milliseconds into a deadline. A time-out of 0 means none. */
export const deadlineArg = (client: HostClient, text: string) => deadlineFor(client as Client, text, "milliseconds");
