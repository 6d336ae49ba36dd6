import { clip, err } from "../../base/protocol/errors.js";
import { type Protocol, ReplyError, recordReply } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { REDIS_VERSION } from "../../base/version.js";
import type { Client } from "../../lane/dispatch/client.js";
import { followingWord } from "../../lane/monitoring/redaction.js";
import { integerArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { moduleList } from "../server/info.js";
import { clientNameArg } from "./labels.js";

const NO_PROTOCOL = new ReplyError("NOPROTO unsupported protocol version");
const NO_AUTH = new ReplyError(
  "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> " +
    "option can be used to authenticate the client and select the RESP protocol version at the same time",
);

function protocolArg(text: string): Protocol {
  const version = integerArg(text, err("Protocol version is not an integer or out of range"));
  if (version !== 2 && version !== 3) throw NO_PROTOCOL;
  return version;
}

function parseHello(client: Client, options: Options) {
  const protocol = options.remaining > 0 ? protocolArg(options.next()) : client.protocol;
  let { name } = client;
  let login: { username: string; password: string } | undefined;
  while (options.remaining > 0) {
    const option = options.next();
    const word = keyword(option);
    if (word === "auth" && options.remaining >= 2) login = { username: options.next(), password: options.next() };
    else if (word === "setname" && options.remaining >= 1) name = clientNameArg(options.next());
    else throw err(`Syntax error in HELLO option '${clip(option)}'`);
  }
  return { protocol, name, login };
}

export const helloCommands = defineCommands("connection", [
  {
    name: "hello",
    summary: "Chooses the protocol, and describes the server. It can also log in and name the connection.",
    syntax: "[protover [AUTH username password] [SETNAME name]]",
    arity: -1,
    flags: ["noscript", "loading", "stale", "fast", "no_auth", "allow_busy"],
    isSecret: followingWord("auth", 2),
    run(client, args) {
      const { access, isCluster, life } = client.lane;
      const { protocol, name, login } = parseHello(client, new Options(args));
      if (login !== undefined) access.authenticate(client, login.username, login.password);
      if (client.needsAuth) throw NO_AUTH;
      client.name = name;
      client.protocol = protocol;
      return recordReply({
        server: "redis",
        version: REDIS_VERSION,
        proto: protocol,
        id: client.id,
        mode: isCluster ? "cluster" : "standalone",
        role: life.isReplica ? "replica" : "master",
        modules: moduleList(client),
      });
    },
  },
]);
