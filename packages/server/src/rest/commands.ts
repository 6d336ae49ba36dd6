// What REST must know of commands: which it does not take, and where their values stand.
import type { EngineCore, HostClient, ReplyError } from "@onelane/engine/border";
import { err, keyword } from "@onelane/engine/kit";

/** A command's name and arguments, as bytes. */
export type Words = readonly string[];

export const STREAMING_COMMANDS = ["subscribe", "psubscribe", "monitor"];
const TRANSACTION_COMMANDS = ["multi", "exec", "discard"];

/** The engine must allow these, since the gateway sends them for special paths. So the gateway refuses them itself. */
const GATEWAY_REASONS = new Map([
  ...TRANSACTION_COMMANDS.map((name) => [name, "transactions go to /multi-exec"] as const),
  ...STREAMING_COMMANDS.map((name) => [name, "it streams, so it must be the path of a request of its own"] as const),
  // The framer takes these for an attack from a web page, and would hang up.
  ...["post", "host:"].map((name) => [name, "it is no command"] as const),
]);

const notAllowed = (name: string, reason: string) =>
  `Command "${name.toUpperCase()}" is not allowed in REST, because ${reason}`;

/** The gateway's own check, on the I/O thread. */
export function refusalOf([name]: Words): string | undefined {
  const reason = GATEWAY_REASONS.get(keyword(name));
  return reason && `ERR ${notAllowed(name, reason)}`;
}

/** Logs a REST client in on the engine's thread, and bars it from commands that block or need a connection. */
export function admitRestClient(engine: EngineCore, client: HostClient, token: string): ReplyError | undefined {
  client.restriction = (command, args) => {
    if (command.mayBlock(args)) return err(notAllowed(command.wireName, "it blocks"));
    const isRefused = command.needsConnection && !GATEWAY_REASONS.has(command.name);
    return isRefused ? err(notAllowed(command.wireName, "it belongs to a connection")) : undefined;
  };
  return engine.authenticateToken(client, token);
}

const preceding = (wordCount: number, names: string) => names.split(" ").map((name) => [name, wordCount] as const);

/** For the commands that take a value which may be empty: how many words come before it, counting the name. */
const WORDS_BEFORE_VALUE = new Map([
  ...preceding(1, "echo"),
  ...preceding(2, "set setnx getset append mset msetnx delifeq publish spublish"),
  ...preceding(2, "lpush rpush lpushx rpushx lpos sadd srem sismember smismember zrem zscore zmscore zrank zrevrank"),
  ...preceding(3, "setex psetex setrange hset hmset hsetnx lset lrem smove zadd zincrby json.set json.merge"),
  ...preceding(4, "linsert xadd"),
]);

/** Whether a command ends just before the argument that holds its value. */
export const lacksValue = (words: Words) => WORDS_BEFORE_VALUE.get(keyword(words[0])) === words.length;
