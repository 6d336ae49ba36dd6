import { sharedWord } from "../text/shared-words.js";
import { GrowingWriter } from "./growing-writer.js";

const CR = 13;
const ZERO = 48;
/** The memory that each argument needs beyond its text: a string's header, its padding and an array slot. */
const WORD_OVERHEAD_BYTES = 32;
const NAME_BYTES_MAX = 1024;

/** One of a client's requests, in a list of those that have been parsed. */
export interface Request {
  readonly name: string;
  readonly args: string[];
  next: Request | undefined;
}

/** Reads the number that follows the `*` or `$` at `at`. */
function lengthAt(bytes: Buffer, at: number): number {
  let value = 0;
  for (let digit = at + 1; bytes[digit] !== CR; digit++) value = value * 10 + bytes[digit] - ZERO;
  return value;
}

function nextLine(bytes: Buffer, at: number): number {
  let lineEnd = at + 2;
  while (bytes[lineEnd] !== CR) lineEnd++;
  return lineEnd + 2;
}

/** Estimates the memory that parsing takes. It counts only the first request's arguments, so that should dominate. */
export const parsedBytes = (bytes: Buffer) => bytes.length + WORD_OVERHEAD_BYTES * lengthAt(bytes, 0);

/** Returns the command name of the first request, cut to a length that no real name reaches. */
export function firstName(bytes: Buffer): string {
  const at = nextLine(bytes, 0);
  const start = nextLine(bytes, at);
  return bytes.toString("latin1", start, start + Math.min(lengthAt(bytes, at), NAME_BYTES_MAX));
}

export function withoutFirstRequest(bytes: Buffer): Buffer {
  let at = nextLine(bytes, 0);
  for (let words = lengthAt(bytes, 0); words > 0; words--) at = nextLine(bytes, at) + lengthAt(bytes, at) + 2;
  return bytes.subarray(at);
}

export function encodeRequests(first: Request): Buffer {
  const writer = new GrowingWriter();
  for (let request: Request | undefined = first; request !== undefined; request = request.next) {
    writer.writeCommand(request.name, request.args);
  }
  return writer.take();
}

/** Parses whole requests that a framer has checked. */
export function parseRequests(bytes: Buffer, start: number, end: number): Request | undefined {
  let first: Request | undefined;
  let last: Request | undefined;
  for (let at = start; at < end; ) {
    const args: string[] = new Array(lengthAt(bytes, at) - 1);
    let name = "";
    at = nextLine(bytes, at);
    for (let i = -1; i < args.length; i++) {
      // One pass over the digits, where `lengthAt` and `nextLine` would make two.
      let length = bytes[at + 1] - ZERO;
      for (at += 2; bytes[at] !== CR; at++) length = length * 10 + bytes[at] - ZERO;
      at += 2;
      const word = sharedWord(bytes, at, at + length);
      if (i < 0) name = word;
      else args[i] = word;
      at += length + 2;
    }
    const request: Request = { name, args, next: undefined };
    if (last === undefined) first = request;
    else last.next = request;
    last = request;
  }
  return first;
}
