import { clip, err, SYNTAX } from "../../base/protocol/errors.js";
import { OK } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import type { Client } from "../../lane/dispatch/client.js";
import { switchArg } from "../arguments.js";
import { type CommandSpec, defineCommands, inquiry } from "../define.js";
import { ADMIN_FLAGS, CLIENT_FLAGS } from "../flags.js";
import { clientNameArg, labelArg } from "./labels.js";

const onOff = (name: string, summary: string, apply: (client: Client, isOn: boolean) => void): CommandSpec => ({
  name: `client|${name}`,
  summary,
  syntax: "<ON | OFF>",
  arity: 3,
  flags: CLIENT_FLAGS,
  run(client, [word]) {
    apply(client, switchArg(word));
    return OK;
  },
});

/** The CLIENT subcommands with which a client names and sets up its own connection. */
export const preferenceCommands = defineCommands("connection", [
  {
    name: "client|id",
    summary: "Tells this connection's id.",
    ...inquiry(CLIENT_FLAGS),
    run: (client) => client.id,
  },
  {
    name: "client|getname",
    summary: "Tells this connection's name.",
    ...inquiry(CLIENT_FLAGS),
    run: (client) => client.name || null,
  },
  {
    name: "client|setname",
    summary: "Names this connection. An empty name removes it.",
    syntax: "name",
    arity: 3,
    flags: CLIENT_FLAGS,
    run(client, [name]) {
      client.name = clientNameArg(name);
      return OK;
    },
  },
  {
    name: "client|setinfo",
    summary: "Records which library is behind this connection.",
    syntax: "<LIB-NAME name | LIB-VER version>",
    arity: 4,
    flags: CLIENT_FLAGS,
    needsConnection: false,
    run(client, [attribute, value]) {
      if (keyword(attribute) === "lib-name") client.libraryName = labelArg(value, attribute);
      else if (keyword(attribute) === "lib-ver") client.libraryVersion = labelArg(value, attribute);
      else throw err(`Unrecognized option '${clip(attribute)}'`);
      return OK;
    },
  },
  {
    name: "client|capa",
    summary: "Takes the capabilities that Valkey's clients announce. None changes a reply: a replica never redirects.",
    syntax: "capability...",
    arity: -3,
    flags: [...CLIENT_FLAGS, "allow_busy"],
    isReversible: true,
    run: () => OK,
  },
  {
    name: "client|reply",
    summary: "Turns this connection's replies on or off, or drops the next one.",
    syntax: "<ON | OFF | SKIP>",
    arity: 3,
    flags: CLIENT_FLAGS,
    run(client, [word]) {
      const mode = keyword(word);
      if (mode === "on" || mode === "off") client.replyMode = mode;
      else if (mode !== "skip") throw SYNTAX;
      else if (client.replyMode !== "off") client.replyMode = "skip-two";
      return OK;
    },
  },
  onOff(
    "atomic",
    "Chooses whether this connection's transactions and scripts roll back on failure.",
    (client, isOn) => {
      client.atomicChoice = isOn;
    },
  ),
  onOff("no-touch", "Keeps this connection's commands from counting as use of a key.", (client, isOn) => {
    client.touchesKeys = !isOn;
  }),
  {
    ...onOff("no-evict", "Exempts this connection from maxmemory-clients.", (client, isOn) => {
      client.isEvictable = !isOn;
    }),
    flags: ADMIN_FLAGS,
  },
]);
