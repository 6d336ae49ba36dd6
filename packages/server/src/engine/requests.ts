import { SHARED_STRING_LENGTH_MIN } from "@onelane/engine/basics";
import { GrowingWriter } from "@onelane/engine/internal";

const CR = 13;
const ZERO = 48;
const DECODED_BYTES_MAX = 1024;
const RECENT_WORD_SLOTS = 1024;
/** A string's header, its padding and its place in the arguments. */
const WORD_OVERHEAD_BYTES = 32;

/** One of a client's requests, in a list of those that have been parsed. */
export interface Request {
  readonly name: string;
  readonly args: string[];
  next: Request | undefined;
}

/** The number in the line that starts at `at`, after its mark. */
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

/** About what parsing takes, for bytes that are mostly their first request. */
export const parsedBytes = (bytes: Buffer) => bytes.length + WORD_OVERHEAD_BYTES * lengthAt(bytes, 0);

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

/**
 * Short words repeat: names of commands, options and fields, and small numbers. Reusing their strings saves making,
 * hashing and storing each copy.
 */
const recentWords: string[] = new Array(RECENT_WORD_SLOTS).fill("");

function slotOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = (31 * hash + bytes[at]) & (RECENT_WORD_SLOTS - 1);
  return hash;
}

function isSame(word: string, bytes: Buffer, start: number, length: number): boolean {
  if (word.length !== length) return false;
  for (let i = 0; i < length; i++) if (word.charCodeAt(i) !== bytes[start + i]) return false;
  return true;
}

/**
 * Parses whole requests that a framer has checked.
 *
 * Each call into Node to make a string costs more than the copy, so short words are cut from one decoding of many
 * bytes. Longer ones are not, since V8 would then keep that whole string alive for as long as the key.
 */
export function parseRequests(bytes: Buffer, start: number, end: number): Request | undefined {
  let decoded = "";
  let decodedAt = start;
  let first: Request | undefined;
  let last: Request | undefined;
  for (let at = start; at < end; ) {
    const args: string[] = new Array(lengthAt(bytes, at) - 1);
    let name = "";
    at = nextLine(bytes, at);
    for (let i = -1; i < args.length; i++) {
      const length = lengthAt(bytes, at);
      at = nextLine(bytes, at);
      let word: string;
      if (length >= SHARED_STRING_LENGTH_MIN) {
        word = bytes.toString("latin1", at, at + length);
      } else {
        const slot = slotOf(bytes, at, at + length);
        if (!isSame(recentWords[slot], bytes, at, length)) {
          if (at + length > decodedAt + decoded.length) {
            decoded = bytes.toString("latin1", at, Math.min(at + DECODED_BYTES_MAX, end));
            decodedAt = at;
          }
          recentWords[slot] = decoded.slice(at - decodedAt, at - decodedAt + length);
        }
        word = recentWords[slot];
      }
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
