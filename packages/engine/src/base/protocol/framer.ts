import { STRING_BYTES_MAX } from "../text/bytes.js";
import { splitWords } from "../text/words.js";

const CR = 13;
const LF = 10;
const STAR = 42;
const DOLLAR = 36;
const MINUS = 45;
const ZERO = 48;
const NINE = 57;

const LINE_BYTES_MAX = 64 * 1024;
const DECLARED_ARGUMENTS_MAX = 2 ** 31 - 1;
/** This is lower than Redis's limit, because a request's arguments all become strings on the heap at once. */
const ARGUMENTS_MAX = 2 ** 22;
const UNTRUSTED_ARGUMENTS_MAX = 10;
const UNTRUSTED_BULK_BYTES_MAX = 16 * 1024;

/** These words start HTTP lines. A web page could otherwise make a browser post commands to a port on loopback. */
const HTTP_WORD = /^(?:post|host:)$/i;

/** Input reaches an inbox in pieces of at most this size, so that no piece takes much memory once it is parsed. */
export const INPUT_PIECE_BYTES = 128 * 1024;

export interface FrameSink {
  /** Receives well-formed RESP that ends at the end of a request. */
  requests(bytes: Buffer, start: number, end: number): void;
  /** Receives part of an unfinished request. The next call of `requests` brings the end of it. */
  fragment(bytes: Buffer, start: number, end: number): void;
  /** The input is malformed, so the framer has stopped. If the complaint is empty, no reply should be sent. */
  protocolError(complaint: string): void;
  /** The request is too large for a client that has not authenticated. The framer waits until `trust` is called. */
  trustWanted(complaint: string): void;
  /** If present, this receives inline commands. Otherwise they are converted to RESP and passed to `requests`. */
  inline?(words: string[]): void;
}

/** Reads the plainly written integer that fills `bytes` from `start` to `end`. NaN if there is none. */
function readInteger(bytes: Buffer, start: number, end: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  if (first === end || (bytes[first] === ZERO && end - start > 1)) return Number.NaN;
  let value = 0;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit < 0 || digit > 9) return Number.NaN;
    value = value * 10 + digit;
  }
  return first === start ? value : -value;
}

const isLineEnd = (bytes: Buffer, at: number, end: number) => at + 2 <= end && bytes[at] === CR && bytes[at + 1] === LF;

function encode(words: string[]): Buffer {
  return Buffer.from(`*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join("")}`, "latin1");
}

/**
 * Validates a client's byte stream and finds where its requests end, so that the engine can parse them without checks.
 * Inline commands are turned into RESP. It holds back at most one unfinished line, and passes on the rest at once.
 */
export class Framer {
  private isTrusted = false;
  private state: "open" | "untrusted" | "failed" = "open";
  private carried: Buffer | undefined;

  private argumentsLeft = 0;
  private argumentsSeen = 0;
  /** This includes the CRLF after the body. */
  private bulkBytesLeft = 0;
  private bulkLength = 0;

  // The bytes being fed have been passed on up to `sent`, form whole requests up to `framed`, and are valid up to `at`.
  private sent = 0;
  private framed = 0;
  private at = 0;
  private complaint = "";

  constructor(
    private readonly sink: FrameSink,
    private readonly limits: { readonly bulkBytesMax: number },
  ) {}

  get isBetweenRequests(): boolean {
    return this.argumentsLeft === 0 && this.carried === undefined;
  }

  /** The start of a line whose end has not come yet. */
  get unfinishedLine(): string {
    return this.carried?.toString("latin1") ?? "";
  }

  /** How many bytes of the current argument have yet to arrive. */
  get awaitedBytes(): number {
    return this.bulkBytesLeft;
  }

  /** Takes `chunk` up to `length`, and keeps no reference to it. */
  feed(chunk: Buffer, length = chunk.length): void {
    if (this.state === "failed") return;
    const bytes = this.carried === undefined ? chunk : Buffer.concat([this.carried, chunk.subarray(0, length)]);
    const end = bytes === chunk ? length : bytes.length;
    if (this.state === "untrusted") this.carried = Buffer.from(bytes.subarray(0, end));
    else this.scan(bytes, end);
  }

  /** Lifts the limits that apply before authentication, and resumes if they had stopped the framer. */
  trust(): void {
    this.isTrusted = true;
    if (this.state !== "untrusted") return;
    this.state = "open";
    this.feed(Buffer.alloc(0));
  }

  private scan(bytes: Buffer, end: number): void {
    this.sent = this.framed = this.at = 0;
    while (this.at < end && this.step(bytes, end));
    this.passRequests(bytes);
    this.carried = this.at < end && this.state !== "failed" ? Buffer.from(bytes.subarray(this.at, end)) : undefined;
    if (this.state === "failed") this.sink.protocolError(this.complaint);
    else if (this.sent < this.at) this.sink.fragment(bytes, this.sent, this.at);
    if (this.state === "untrusted") this.sink.trustWanted(this.complaint);
  }

  /** Checks one line or body. Returns false if more input is needed, or the framer has stopped. */
  private step(bytes: Buffer, end: number): boolean {
    if (this.bulkBytesLeft > 0) return this.stepBody(bytes, end);
    const isFirstLine = this.argumentsLeft === 0;
    if (isFirstLine && bytes[this.at] !== STAR) return this.stepInline(bytes, end);
    if (isFirstLine && this.skipSmallRequest(bytes, end)) return true;

    let lineEnd = this.at;
    while (lineEnd < end && bytes[lineEnd] !== CR) lineEnd++;
    if (lineEnd - this.at > LINE_BYTES_MAX) return this.fail(`too big ${isFirstLine ? "mbulk" : "bulk"} count string`);
    if (lineEnd + 1 >= end) return false;
    const value = bytes[lineEnd + 1] === LF ? readInteger(bytes, this.at + 1, lineEnd) : Number.NaN;
    return isFirstLine
      ? this.takeCount(bytes, value, lineEnd + 2)
      : this.takeLength(bytes[this.at], value, lineEnd + 2);
  }

  /** A fast path for a complete request that is within every limit. It halves the framer's time on pipelines. */
  private skipSmallRequest(bytes: Buffer, end: number): boolean {
    let at = this.at;
    for (let line = 0, count = 0; line <= count; line++) {
      if (bytes[at] !== (line === 0 ? STAR : DOLLAR)) return false;
      let value = bytes[at + 1] - ZERO;
      if (!(value >= 1 && value <= 9)) return false;
      for (at += 2; at < end && bytes[at] >= ZERO && bytes[at] <= NINE; at++) value = value * 10 + bytes[at] - ZERO;
      if (value > (line === 0 ? UNTRUSTED_ARGUMENTS_MAX : UNTRUSTED_BULK_BYTES_MAX) || !isLineEnd(bytes, at, end))
        return false;
      at += 2;
      if (line === 0) count = value;
      else if (isLineEnd(bytes, at + value, end)) at += value + 2;
      else return false;
    }
    this.at = this.framed = at;
    return true;
  }

  private takeCount(bytes: Buffer, count: number, next: number): boolean {
    if (!(count <= DECLARED_ARGUMENTS_MAX && count >= -(2 ** 63))) return this.fail("invalid multibulk length");
    if (count > UNTRUSTED_ARGUMENTS_MAX && !this.isTrusted) return this.askTrust("unauthenticated multibulk length");
    if (count <= 0) return this.skipTo(bytes, next);
    this.argumentsLeft = count;
    this.argumentsSeen = 0;
    this.at = next;
    return true;
  }

  private takeLength(mark: number, length: number, next: number): boolean {
    if (mark !== DOLLAR) return this.fail(`expected '$', got '${String.fromCharCode(mark)}'`);
    if (!(length >= 0 && length <= this.limits.bulkBytesMax)) return this.fail("invalid bulk length");
    if (length > UNTRUSTED_BULK_BYTES_MAX && !this.isTrusted) return this.askTrust("unauthenticated bulk length");
    if (++this.argumentsSeen > ARGUMENTS_MAX) return this.fail(`more than ${ARGUMENTS_MAX} arguments`);
    this.bulkLength = length;
    this.bulkBytesLeft = length + 2;
    this.at = next;
    return true;
  }

  private stepBody(bytes: Buffer, end: number): boolean {
    const body = Math.min(this.bulkBytesLeft - 2, end - this.at);
    this.at += body;
    this.bulkBytesLeft -= body;
    if (this.bulkBytesLeft > 2 || this.at + 2 > end) return false;
    if (bytes[this.at] !== CR || bytes[this.at + 1] !== LF) return this.fail("expected CRLF after a bulk string");
    if (this.bulkLength > STRING_BYTES_MAX) return this.fail("invalid bulk length");
    this.at += 2;
    this.bulkBytesLeft = 0;
    if (--this.argumentsLeft === 0) this.framed = this.at;
    return true;
  }

  private stepInline(bytes: Buffer, end: number): boolean {
    const found = bytes.subarray(0, end).indexOf(LF, this.at);
    if ((found < 0 ? end : found) - this.at > LINE_BYTES_MAX) return this.fail("too big inline request");
    if (found < 0) return false;
    const words = splitWords(bytes.toString("latin1", this.at, found));
    if (words === undefined) return this.fail("unbalanced quotes in request");
    if (words.length > 0 && HTTP_WORD.test(words[0])) return this.fail("");
    this.skipTo(bytes, found + 1);
    if (words.length === 0) return true;
    if (this.sink.inline) this.sink.inline(words);
    else {
      const request = encode(words);
      this.sink.requests(request, 0, request.length);
    }
    return true;
  }

  /** Discards the bytes from the end of the last request up to `next`. */
  private skipTo(bytes: Buffer, next: number): true {
    this.passRequests(bytes);
    this.sent = this.framed = this.at = next;
    return true;
  }

  private passRequests(bytes: Buffer): void {
    if (this.sent >= this.framed) return;
    this.sink.requests(bytes, this.sent, this.framed);
    this.sent = this.framed;
  }

  private fail(complaint: string): false {
    this.state = "failed";
    this.complaint = complaint;
    return false;
  }

  private askTrust(complaint: string): false {
    this.state = "untrusted";
    this.complaint = complaint;
    return false;
  }
}
