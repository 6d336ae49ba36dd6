import type { IncomingMessage } from "node:http";
import { toByteString } from "@onelane/engine/border";
import type { Words } from "./commands.js";
import { Refusal } from "./refusal.js";

/** Upstash's own limit. */
const BODY_BYTES_MAX = 10 * 2 ** 20;
/** A body is parsed in one go, and this many values already block the thread for a few tenths of a second. */
const VALUES_MAX = 500_000;
/** About what a parsed value takes, beyond its text. */
const VALUE_BYTES = 128;

const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

/** Counts memory that a request takes, and throws if there is no room for it. */
export type Hold = (bytes: number) => void;

const tooLarge = (limit: string) => new Refusal(`ERR max request size exceeded. A body may have ${limit}`, 413);

export async function readBody(request: IncomingMessage, hold: Hold): Promise<Buffer> {
  const checkLength = (bytes: number) => {
    if (bytes > BODY_BYTES_MAX) throw tooLarge(`${BODY_BYTES_MAX} bytes`);
  };
  checkLength(Number(request.headers["content-length"]));
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    length += chunk.length;
    checkLength(length);
    hold(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Each value in an array or object follows a comma or an opening mark. */
function countValues(json: Buffer): number {
  let [count, isInString] = [0, false];
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) isInString = !isInString;
    else if (byte === BACKSLASH) at++;
    else if (!isInString && (byte === COMMA || byte === BRACKET || byte === BRACE)) count++;
  }
  return count;
}

/** Quotes the numbers in valid JSON, so that parsing keeps the digits that they were written with. */
function quoteNumbers(json: string): string {
  let isInString = false;
  return json.replace(/\\.|"|[-\d][-+.\deE]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    return isInString || token === '"' ? token : `"${token}"`;
  });
}

const hasNumber = (value: unknown) => Array.isArray(value) && value.some((item) => typeof item === "number");

function parseArray(body: Buffer, hold: Hold): unknown[] {
  const valueCount = countValues(body);
  if (valueCount > VALUES_MAX) throw tooLarge(`${VALUES_MAX} commands and arguments`);
  hold(valueCount * VALUE_BYTES);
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

export const parseCommand = (body: Buffer, hold: Hold): Words => toWords(parseArray(body, hold));

export function parseCommands(body: Buffer, hold: Hold): Words[] {
  const commands = parseArray(body, hold);
  if (commands.length === 0) throw new Refusal("ERR The body must hold at least one command");
  return commands.map(toWords);
}
