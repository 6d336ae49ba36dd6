import { err, SYNTAX } from "../../base/protocol/errors.js";
import { OK } from "../../base/protocol/reply.js";
import { defineCommands } from "../define.js";

const NO_PASSWORD_SET = err(
  "AUTH <password> called without any password configured for the default user. " +
    "Are you sure your configuration is correct?",
);

export const authCommands = defineCommands("connection", [
  {
    name: "auth",
    summary: "Logs in, as the default user unless another is named.",
    syntax: "[username] password",
    arity: -2,
    flags: ["noscript", "loading", "stale", "fast", "no_auth", "allow_busy"],
    isSecret: () => true,
    run(client, args) {
      const { access } = client.lane;
      if (args.length > 2) throw SYNTAX;
      if (args.length === 1 && access.defaultUser.acceptsAnyPassword) throw NO_PASSWORD_SET;
      const [username, password] = args.length === 1 ? [access.defaultUser.name, args[0]] : args;
      access.authenticate(client, username, password);
      return OK;
    },
  },
]);
