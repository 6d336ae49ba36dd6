import { resolve } from "node:path";
import { type EngineCore, fromByteString, toByteString } from "@onelane/engine/border";
import { defineCommands, err, OK } from "@onelane/engine/kit";
import { type Directive, faultAt, replaceLines } from "../config/lines.js";
import { parseUsers, readAclFile } from "../config/user-lines.js";
import { isOperatorError } from "../operator-error.js";

const NO_ACL_FILE = err(
  "This Redis instance is not configured to use an ACL file. You may want to specify users via the ACL SETUSER " +
    "command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in order to store " +
    "users in the Redis configuration.",
);
const NOTHING_CHANGED = "WARNING: ACL errors detected, no change to the previously active ACL rules was performed";
const NOT_SAVED = err("There was an error trying to save the ACLs. Please check the server logs for more information");

function aclPath({ settings: { values } }: EngineCore): string {
  if (values.aclfile === "") throw NO_ACL_FILE;
  return resolve(fromByteString(values.dir), fromByteString(values.aclfile));
}

function replaceUsers(engine: EngineCore, directives: readonly Directive[]): void {
  const { access, settings } = engine;
  access.replaceAll(parseUsers(directives, access));
  if (settings.values.requirepass !== "" && access.isOpen) {
    engine.log("warning", "requirepass has no effect, because the default user is defined with nopass");
  }
}

/** Defines the users of `aclfile` or of the `user` lines, once every command is declared. */
export function loadUsers(engine: EngineCore, userLines: readonly Directive[]): void {
  const hasFile = engine.settings.values.aclfile !== "";
  if (hasFile && userLines.length > 0) throw faultAt(userLines[0], "Define users here or in aclfile, but not in both");
  replaceUsers(engine, hasFile ? readAclFile(aclPath(engine)) : userLines);
}

export const aclFileCommands = (engine: EngineCore) =>
  defineCommands("server", [
    {
      name: "acl|load",
      summary: "Replaces all users with those of the ACL file, unless it has a mistake.",
      arity: 2,
      flags: ["admin", "noscript", "loading", "stale"],
      run() {
        try {
          replaceUsers(engine, readAclFile(aclPath(engine)));
        } catch (error) {
          throw isOperatorError(error) ? err(`${toByteString(error.message)}. ${NOTHING_CHANGED}`) : error;
        }
        return OK;
      },
    },
    {
      name: "acl|save",
      summary: "Writes all users to the ACL file.",
      arity: 2,
      flags: ["admin", "noscript", "loading", "stale"],
      run() {
        const path = aclPath(engine);
        try {
          replaceLines(
            path,
            engine.access.all().map((user) => user.describe()),
          );
        } catch (error) {
          engine.log("warning", `Cannot save ${path}: ${(error as Error).message}`);
          throw NOT_SAVED;
        }
        return OK;
      },
    },
  ]);
