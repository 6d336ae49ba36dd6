import { clip, err } from "../../base/protocol/errors.js";
import { OK, recordReply, setReply } from "../../base/protocol/reply.js";
import { isPasswordRule } from "../../lane/access/passwords.js";
import { InvalidRule, isValidUsername, joinSelectors } from "../../lane/access/rules.js";
import { User } from "../../lane/access/user.js";
import { defineCommands, inquiry } from "../define.js";
import { ADMIN_FLAGS } from "../flags.js";

function applyRules(user: User, words: readonly string[]): void {
  const { rules, unclosed } = joinSelectors(words);
  if (unclosed !== undefined) throw err(`Unmatched parenthesis in acl selector starting at '${clip(unclosed)}'.`);
  for (const rule of rules) {
    try {
      user.apply(rule);
    } catch (error) {
      if (!(error instanceof InvalidRule)) throw error;
      const shown = isPasswordRule(rule)
        ? `${rule[0]}(redacted)`
        : clip(rule).replace(/(?<=[( ][<>])[^ ]+/g, "(redacted)");
      throw err(`Error in ACL SETUSER modifier '${shown}': ${error.message}`);
    }
  }
}

/** Logs hide all the arguments: rules hold passwords, and a password may be typed where the name belongs. */
const afterSubcommand = (_args: readonly string[], index: number) => index > 0;

export const aclUserCommands = defineCommands("server", [
  {
    name: "acl|setuser",
    summary: "Creates or changes a user, by all of the rules or none.",
    syntax: "username [rule...]",
    arity: -3,
    flags: ADMIN_FLAGS,
    isSecret: afterSubcommand,
    run({ lane: { access } }, [name, ...words]) {
      if (!isValidUsername(name)) throw err("Usernames can't contain spaces or null characters");
      const draft = new User(name, access);
      draft.copyFrom(access.find(name) ?? draft);
      applyRules(draft, words);
      access.put(draft);
      return OK;
    },
  },
  {
    name: "acl|getuser",
    summary: "Shows a user's flags, password hashes and permissions.",
    syntax: "username",
    arity: 3,
    flags: ADMIN_FLAGS,
    isSecret: afterSubcommand,
    isReversible: true,
    run({ lane }, [name]) {
      const user = lane.access.find(name);
      if (user === undefined) return null;
      const [root, ...others] = user.selectors.map((selector) => selector.describeParts());
      return recordReply({
        flags: setReply(user.flags),
        passwords: [...user.passwordHashes],
        ...root,
        selectors: others.map(recordReply),
      });
    },
  },
  {
    name: "acl|deluser",
    summary: "Removes users and disconnects their clients.",
    syntax: "username...",
    arity: -3,
    flags: ADMIN_FLAGS,
    isSecret: afterSubcommand,
    run({ lane: { access } }, names) {
      const users = new Set(names.flatMap((name) => access.find(name) ?? []));
      if (users.has(access.defaultUser)) throw err("The 'default' user cannot be removed");
      access.remove(users);
      return users.size;
    },
  },
  {
    name: "acl|list",
    summary: "Shows each user as a line of an ACL file.",
    ...inquiry(ADMIN_FLAGS),
    run: ({ lane }) => lane.access.all().map((user) => user.describe()),
  },
  {
    name: "acl|users",
    summary: "Lists the users' names.",
    ...inquiry(ADMIN_FLAGS),
    run: ({ lane }) => lane.access.all().map((user) => user.name),
  },
  {
    name: "acl|whoami",
    summary: "Names the user that this connection is logged in as.",
    ...inquiry(["noscript", "loading", "stale"]),
    run: ({ user }) => user.name,
  },
]);
