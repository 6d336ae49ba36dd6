import { err } from "../../base/protocol/errors.js";
import { ReplyError } from "../../base/protocol/reply.js";
import type { Command } from "../table/command.js";
import type { AccessControl, Principal } from "./access-control.js";
import type { Denial } from "./selector.js";
import type { User } from "./user.js";

type PermissionCheck = (
  access: AccessControl,
  client: Principal,
  command: Command,
  args: readonly string[],
) => ReplyError | undefined;

const RULES_CHANGED =
  "NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. " +
  "This command is no longer allowed for the following reason:";
const REVOKED = {
  command: "execute the command or subcommand",
  key: "touch the specified keys",
  channel: "access one of the channels used as arguments",
};

export function explainDenial(user: User, { reason, object }: Denial): string {
  return `User ${user.name} has no permissions to ${reason === "command" ? "run" : "access"} the '${object}' ${reason}`;
}

/** The denied client is not told which key or channel it was. */
const explainBriefly = (user: User, denial: Denial) =>
  denial.reason === "command" ? explainDenial(user, denial) : `No permissions to access a ${denial.reason}`;

/** Checks a request as it arrives, and a blocked command each time that it runs again. */
export const permissionRefusal: PermissionCheck = (access, client, command, args) => {
  const denial = access.check(client, command, args, client.isInTransaction ? "multi" : "toplevel");
  return denial && new ReplyError(`NOPERM ${explainBriefly(client.user, denial)}`);
};

/** Checks each command that EXEC runs, since the rules may have changed after the command was queued. */
export const queuedPermissionRefusal: PermissionCheck = (access, client, command, args) => {
  if (client.user.isUnrestricted) return undefined;
  const denial = access.check(client, command, args, "multi");
  return denial && new ReplyError(`${RULES_CHANGED} no permission to ${REVOKED[denial.reason]}`);
};

/** Checks each command that a client's script calls. */
export const scriptPermissionRefusal: PermissionCheck = (access, client, command, args) => {
  if (client.user.isUnrestricted) return undefined;
  const denial = access.check(client, command, args, "lua");
  return denial && err(`ACL failure in script: ${explainBriefly(client.user, denial)}`);
};
