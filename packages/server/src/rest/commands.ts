// Reading commands from JSON, and which of them REST does not take.
import { toByteString } from "@onelane/engine/host";
import { keyword } from "@onelane/engine/kit";
import { Refusal } from "./refusal.js";

/** A command's name and arguments, as bytes. */
export type Words = readonly string[];

const refusing = (reason: string, names: string) => names.split(" ").map((name) => [name, reason] as const);

const BLOCKS = "it blocks";
const NEEDS_CONNECTION = "it belongs to a connection";
const REASONS = new Map([
  ...refusing(BLOCKS, "blpop brpop blmpop blmove brpoplpush bzpopmin bzpopmax bzmpop"),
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

/** Takes valid JSON. As strings, its numbers keep the digits that they were written with. */
function quoteNumbers(json: string): string {
  let isInString = false;
  return json.replace(/\\.|"|[-\d][-+.\deE]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    return isInString || token === '"' ? token : `"${token}"`;
  });
}

const hasNumber = (value: unknown) => Array.isArray(value) && value.some((item) => typeof item === "number");

function parseArray(body: Buffer): unknown[] {
  let json: string;
  let value: unknown;
  try {
    json = new TextDecoder("utf-8", { fatal: true }).decode(body);
    value = JSON.parse(json);
  } catch (error) {
    throw new Refusal(`ERR The body is not valid JSON: ${(error as Error).message}`);
  }
  if (!Array.isArray(value)) throw new Refusal("ERR The body must be a JSON array");
  return hasNumber(value) || value.some(hasNumber) ? JSON.parse(quoteNumbers(json)) : value;
}

function toWords(command: unknown): Words {
  if (!Array.isArray(command) || command.length === 0)
    throw new Refusal("ERR A command must be a JSON array that starts with its name");
  return command.map((word) => {
    if (word === null) throw new Refusal("ERR null args are not supported");
    if (typeof word === "object") throw new Refusal("ERR An argument must be a string, a number or a boolean");
    return toByteString(String(word));
  });
}

export const parseCommand = (body: Buffer): Words => toWords(parseArray(body));

export function parseCommands(body: Buffer): Words[] {
  const commands = parseArray(body);
  if (commands.length === 0) throw new Refusal("ERR The body must hold at least one command");
  return commands.map(toWords);
}
