import {
  fromByteString,
  InvalidRule,
  isValidUsername,
  joinSelectors,
  type RuleContext,
  User,
} from "@onelane/engine/border";
import { type Directive, faultAt, isBlankOrComment, readLines } from "./lines.js";

function parseUser(directive: Directive, context: RuleContext): User {
  const [keyword, name, ...words] = directive.words;
  if (keyword.toLowerCase() !== "user" || name === undefined) {
    throw faultAt(directive, "The line should start with user keyword followed by the username, with plain spaces");
  }
  if (!isValidUsername(name)) throw faultAt(directive, "Usernames can't be empty or contain spaces or null characters");
  const { rules, unclosed } = joinSelectors(words);
  if (unclosed !== undefined) throw faultAt(directive, "Unmatched parenthesis in selector definition");
  const user = new User(name, context);
  for (const [index, rule] of rules.entries()) {
    try {
      user.apply(rule);
    } catch (error) {
      if (!(error instanceof InvalidRule)) throw error;
      // Anything but a command's name might be part of a password.
      const shown = /^[+-][@a-z|_-]+$/i.test(rule) ? `operation '${rule}'` : `rule number ${index + 1}`;
      throw faultAt(directive, `Error in applying ${shown}: ${error.message}`);
    }
  }
  return user;
}

/** One user for each line of an ACL file, or each `user` line of a configuration file. */
export function parseUsers(directives: readonly Directive[], context: RuleContext): User[] {
  const users = new Map<string, User>();
  for (const directive of directives) {
    const user = parseUser(directive, context);
    if (users.has(user.name)) throw faultAt(directive, `Duplicate user '${fromByteString(user.name)}' found`);
    users.set(user.name, user);
  }
  return [...users.values()];
}

/** Unlike a configuration file, an ACL file has no quoting: a quote is part of its word. */
export function readAclFile(path: string): Directive[] {
  return readLines(path).lines.flatMap((line, index) =>
    isBlankOrComment(line) ? [] : { words: line.match(/[^ \t\v\f]+/g) ?? [], origin: `${path}:${index + 1}` },
  );
}
