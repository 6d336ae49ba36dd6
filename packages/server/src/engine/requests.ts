import { SHARED_STRING_LENGTH_MIN } from "@onelane/engine/basics";
import { GrowingWriter } from "@onelane/engine/internal";

const CR = 13;
const ZERO = 48;
/** Above this, the bytes are mostly large values, and decoding them all once more would not pay. */
const DECODED_BYTES_MAX = 128 * 1024;
/** A string's header, its padding and its place in the arguments. */
const WORD_OVERHEAD_BYTES = 32;

/** One of a client's requests, in a list of those that have been parsed. */
export interface Request {
  readonly name: string;
  readonly args: string[];
  next: Request | undefined;
}

/** The length that the line at `at` gives, and where the next line starts. */
function readLength(bytes: Buffer, at: number): [length: number, next: number] {
  const lineEnd = bytes.indexOf(CR, at);
  return [Number(bytes.toString("latin1", at + 1, lineEnd)), lineEnd + 2];
}

/** About what parsing takes, for bytes that are mostly their first request. */
export const parsedBytes = (bytes: Buffer) => bytes.length + WORD_OVERHEAD_BYTES * readLength(bytes, 0)[0];

export function withoutFirstRequest(bytes: Buffer): Buffer {
  let [words, at] = readLength(bytes, 0);
  for (; words > 0; words--) {
    const [length, body] = readLength(bytes, at);
    at = body + length + 2;
  }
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
 * Parses whole requests that a framer has checked.
 *
 * Each call into Node to make a string costs more than the copy, so short words are cut from one decoding of all
 * the bytes. Longer ones are not, since V8 would then keep that whole string alive for as long as the key.
 */
export function parseRequests(bytes: Buffer, start: number, end: number): Request | undefined {
  const decoded = end - start <= DECODED_BYTES_MAX ? bytes.toString("latin1", start, end) : undefined;
  let at = start;

  function readHeader(): number {
    let value = 0;
    for (at++; bytes[at] !== CR; at++) value = value * 10 + bytes[at] - ZERO;
    at += 2;
    return value;
  }

  function readWord(): string {
    const length = readHeader();
    const from = at;
    at += length + 2;
    if (decoded === undefined || length >= SHARED_STRING_LENGTH_MIN)
      return bytes.toString("latin1", from, from + length);
    return decoded.slice(from - start, from - start + length);
  }

  let first: Request | undefined;
  let last: Request | undefined;
  while (at < end) {
    const args: string[] = new Array(readHeader() - 1);
    const request: Request = { name: readWord(), args, next: undefined };
    for (let i = 0; i < args.length; i++) args[i] = readWord();
    if (last === undefined) first = request;
    else last.next = request;
    last = request;
  }
  return first;
}
