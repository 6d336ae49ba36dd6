import { clip, err, SUBCOMMAND_MISUSED, SYNTAX } from "../../base/protocol/errors.js";
import { OK, ReplyError, Verbatim } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { INT64_MAX } from "../../base/text/integers.js";
import type { Client, ClientClass } from "../../lane/dispatch/client.js";
import { clientLine } from "../../lane/dispatch/client-line.js";
import type { Lane } from "../../lane/dispatch/lane.js";
import { integerArg, Options, rangedArg, switchArg } from "../arguments.js";
import { defineCommands, inquiry } from "../define.js";
import { ADMIN_FLAGS, CLIENT_FLAGS } from "../flags.js";
import { deadlineArg } from "../timeouts.js";

const CLASSES: readonly ClientClass[] = ["normal", "master", "replica", "pubsub"];
const CLASS_SYNTAX = "TYPE <NORMAL | MASTER | REPLICA | PUBSUB>";
const UNBLOCKED = new ReplyError("UNBLOCKED client unblocked via CLIENT UNBLOCK");

type ClientTest = (client: Client) => boolean;

function classTest(text: string): ClientTest {
  const word = keyword(text) === "slave" ? "replica" : keyword(text);
  if (!CLASSES.some((name) => name === word)) throw err(`Unknown client type '${clip(text)}'`);
  return (client) => client.class === word;
}

const clientsWhere = (lane: Lane, test: ClientTest) => [...lane.clients.values()].filter(test);

function listedClients(lane: Lane, args: readonly string[]): Client[] {
  const options = new Options(args);
  if (args.length === 0) return [...lane.clients.values()];
  if (args.length === 2 && options.accept("type")) return clientsWhere(lane, classTest(options.next()));
  if (args.length === 1 || !options.accept("id")) throw SYNTAX;
  const invalid = err("Invalid client ID");
  return [...new Set(options.rest().flatMap((id) => lane.clients.get(integerArg(id, invalid)) ?? []))];
}

function killTest(killer: Client, filter: string, value: string): ClientTest {
  switch (filter) {
    case "id": {
      const id = rangedArg(value, 1, INT64_MAX, err("client-id should be greater than 0"));
      return (client) => client.id === id;
    }
    case "type":
      return classTest(value);
    case "addr":
      return (client) => client.connection.address === value;
    case "laddr":
      return (client) => client.connection.localAddress === value;
    case "user":
      if (killer.lane.access.find(value) === undefined) throw err(`No such user '${clip(value)}'`);
      return (client) => client.user.name === value;
    case "maxage": {
      const seconds = integerArg(value, err("maxage is not an integer or out of range"));
      if (seconds <= 0) throw err("maxage should be greater than 0");
      return (client) => killer.lane.nowMs - client.connectedAtMs >= 1000 * seconds;
    }
    case "skipme":
      return switchArg(value, "yes", "no") ? (client) => client !== killer : () => true;
    default:
      throw SYNTAX;
  }
}

/** If a filter is given twice, only its last value counts. */
function kill(killer: Client, filters: readonly string[]): number {
  const tests = new Map([["skipme", killTest(killer, "skipme", "yes")]]);
  for (const options = new Options(filters); options.remaining > 0; ) {
    const filter = options.keyword();
    tests.set(filter, killTest(killer, filter, options.next()));
  }
  const victims = clientsWhere(killer.lane, (client) => [...tests.values()].every((test) => test(client)));
  for (const victim of victims) killer.lane.disconnect(victim);
  return victims.length;
}

/** The CLIENT subcommands that show and steer connections. */
export const clientCommands = defineCommands("connection", [
  {
    name: "client|info",
    summary: "Describes this connection.",
    ...inquiry(CLIENT_FLAGS),
    run: (client) => new Verbatim(clientLine(client)),
  },
  {
    name: "client|list",
    summary: "Describes the connections, one a line.",
    syntax: `[${CLASS_SYNTAX} | ID client-id...]`,
    arity: -2,
    flags: ADMIN_FLAGS,
    isReversible: true,
    run: ({ lane }, args) => new Verbatim(listedClients(lane, args).map(clientLine).join("")),
  },
  {
    name: "client|kill",
    summary: "Closes the connection from one address, or those that pass all the filters.",
    syntax: `<address | <ID client-id | ${CLASS_SYNTAX} | USER username | ADDR address | LADDR address | SKIPME <YES | NO> | MAXAGE seconds>...>`,
    arity: -3,
    flags: ADMIN_FLAGS,
    run(client, args) {
      if (args.length > 1) return kill(client, args);
      if (kill(client, ["addr", args[0], "skipme", "no"]) === 0) throw err("No such client");
      return OK;
    },
  },
  {
    name: "client|unblock",
    summary: "Ends another client's blocking command, as if it had timed out or with an error.",
    syntax: "client-id [TIMEOUT | ERROR]",
    arity: -3,
    flags: ADMIN_FLAGS,
    run({ lane }, [id, reason = "timeout", extra]) {
      if (extra !== undefined) throw SUBCOMMAND_MISUSED;
      const isError = switchArg(reason, "error", "timeout", err("CLIENT UNBLOCK reason should be TIMEOUT or ERROR"));
      const target = lane.clients.get(integerArg(id));
      const blocked = target && lane.blocking.of(target);
      if (blocked === undefined) return 0;
      lane.blocking.resolve(blocked.client, isError ? UNBLOCKED : blocked.wait.onTimeout());
      return 1;
    },
  },
  {
    name: "client|pause",
    summary: "Holds back all commands, or only writes, for some milliseconds.",
    syntax: "timeout [WRITE | ALL]",
    arity: -3,
    flags: ADMIN_FLAGS,
    run(client, [timeout, scope = "all", extra]) {
      if (extra !== undefined) throw SUBCOMMAND_MISUSED;
      const holdsAll = switchArg(scope, "all", "write", err("CLIENT PAUSE mode must be WRITE or ALL"));
      const untilMs = deadlineArg(client, timeout, "milliseconds");
      // `deadlineArg` reads 0 as "for ever", as blocking commands do, but here 0 means no pause at all.
      if (untilMs !== Infinity) client.lane.pauses.begin("client", holdsAll ? "all" : "writes", untilMs);
      return OK;
    },
  },
  {
    name: "client|unpause",
    summary: "Ends a CLIENT PAUSE early.",
    arity: 2,
    flags: ADMIN_FLAGS,
    run({ lane }) {
      lane.pauses.end("client");
      return OK;
    },
  },
]);
