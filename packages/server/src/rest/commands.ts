// What REST must know of commands: which it does not take, and where their values stand.
import { keyword } from "@onelane/engine/kit";

/** A command's name and arguments, as bytes. */
export type Words = readonly string[];

const refusing = (reason: string, names: string) => names.split(" ").map((name) => [name, reason] as const);

const BLOCKS = "it blocks";
const NEEDS_CONNECTION = "it belongs to a connection";
const REASONS = new Map([
  ...refusing(BLOCKS, "blpop brpop blmpop blmove brpoplpush bzpopmin bzpopmax bzmpop wait waitaof"),
  ...refusing(NEEDS_CONNECTION, "auth hello select reset quit readonly readwrite asking sync psync replconf"),
  ...refusing(NEEDS_CONNECTION, "watch unwatch ssubscribe unsubscribe punsubscribe sunsubscribe"),
  ...refusing("transactions go to /multi-exec", "multi exec discard"),
  ...refusing("it streams, so it must be the path of a request of its own", "subscribe psubscribe monitor"),
  // The framer takes these for an attack from a web page, and would hang up.
  ...refusing("it is no command", "post host:"),
]);

/** The options come before STREAMS. A group or a consumer may be named like one. */
function hasBlockOption(words: Words): boolean {
  for (let at = 1; at < words.length; at++) {
    const option = keyword(words[at]);
    if (option === "block" || option === "streams") return option === "block";
    if (option === "group") at += 2;
  }
  return false;
}

function reasonAgainst(name: string, words: Words): string | undefined {
  const subcommand = keyword(words[1] ?? "");
  if (name === "client") return subcommand === "setinfo" ? undefined : NEEDS_CONNECTION;
  if (name === "script") return subcommand === "debug" ? NEEDS_CONNECTION : undefined;
  if (name === "xread" || name === "xreadgroup") return hasBlockOption(words) ? BLOCKS : undefined;
  return REASONS.get(name);
}

/** The error for a command that would hold a request open, or get other than one reply. */
export function refusalOf(words: Words): string | undefined {
  const name = keyword(words[0]);
  const reason = reasonAgainst(name, words);
  return reason && `ERR Command "${name.toUpperCase()}" is not allowed in REST, because ${reason}`;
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

/** Whether these words stop just before their command's value. */
export const lacksValue = (words: Words) => WORDS_BEFORE_VALUE.get(keyword(words[0])) === words.length;
