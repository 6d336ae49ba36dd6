import { SHARED_STRING_LENGTH_MIN } from "@onelane/engine/basics";
import { GrowingWriter } from "@onelane/engine/internal";

const CR = 13;
const ZERO = 48;
/** Above this, the bytes are mostly large values, and decoding them all once more would not pay. */
const DECODED_BYTES_MAX = 64 * 1024;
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

const NAME_SLOTS = 256;
const NAME_LENGTH_MAX = 24;
const recentNames: string[] = new Array(NAME_SLOTS).fill("");

/** Gives the same string for the same name as last time, since looking up a string that is new means hashing it. */
function readName(bytes: Buffer, start: number, length: number): string {
  const slot = (31 * bytes[start] + 7 * bytes[start + (length >> 1)] + bytes[start + length - 1] + length) % NAME_SLOTS;
  const recent = recentNames[slot];
  let same = 0;
  while (same < recent.length && recent.charCodeAt(same) === bytes[start + same]) same++;
  if (same === length && recent.length === length) return recent;
  const name = bytes.toString("latin1", start, start + length);
  if (length <= NAME_LENGTH_MAX) recentNames[slot] = name;
  return name;
}

/**
 * Parses whole requests that a framer has checked.
 *
 * Each call into Node to make a string costs more than the copy, so short words are cut from one decoding of all
 * the bytes. Longer ones are not, since V8 would then keep that whole string alive for as long as the key.
 */
export function parseRequests(bytes: Buffer, start: number, end: number): Request | undefined {
  const mayDecodeAll = end - start <= DECODED_BYTES_MAX;
  let decoded: string | undefined;
  let first: Request | undefined;
  let last: Request | undefined;
  for (let at = start; at < end; ) {
    const count = lengthAt(bytes, at);
    at = nextLine(bytes, at);
    const nameLength = lengthAt(bytes, at);
    at = nextLine(bytes, at);
    const args: string[] = new Array(count - 1);
    const request: Request = { name: readName(bytes, at, nameLength), args, next: undefined };
    at += nameLength + 2;

    for (let i = 0; i < args.length; i++) {
      const length = lengthAt(bytes, at);
      at = nextLine(bytes, at);
      if (length === 1) {
        args[i] = String.fromCharCode(bytes[at]);
      } else if (length < SHARED_STRING_LENGTH_MIN && mayDecodeAll) {
        decoded ??= bytes.toString("latin1", start, end);
        args[i] = decoded.slice(at - start, at - start + length);
      } else {
        args[i] = bytes.toString("latin1", at, at + length);
      }
      at += length + 2;
    }
    if (last === undefined) first = request;
    else last.next = request;
    last = request;
  }
  return first;
}
