import { formatDouble } from "../text/doubles.js";
import { type Aggregate, OK, type Protocol, QUEUED, type Reply } from "./reply.js";

const CR = 13;
const LF = 10;
const ZERO = 48;
const BULK = "$".charCodeAt(0);
const ARRAY = "*".charCodeAt(0);
const INTEGER = ":".charCodeAt(0);
const RESP3_MARKS = { map: "%".charCodeAt(0), set: "~".charCodeAt(0), push: ">".charCodeAt(0) };

/** A header is a type byte, up to ten digits and CRLF. */
const HEADER_BYTES_MAX = 13;
/** Up to this length, copying bytes in JavaScript is quicker than a call into Node. */
const LOOPED_LENGTH_MAX = 24;
const SHORT_BULK_BYTES_MAX = HEADER_BYTES_MAX + LOOPED_LENGTH_MAX;

/** Encodes replies and commands straight into a buffer. A subclass decides what happens when that is full. */
export abstract class RespWriter {
  protected length = 0;

  constructor(protected buffer: Buffer) {}

  /** Makes space for `bytes` more, or for as many as the buffer can hold. */
  protected abstract makeRoom(bytes: number): void;

  writeCommand(name: string, args: readonly string[]): void {
    this.header(ARRAY, args.length + 1);
    this.bulk(name);
    for (let i = 0; i < args.length; i++) this.bulk(args[i]);
  }

  writeReply(reply: Reply, protocol: Protocol): void {
    if (typeof reply === "string") this.bulk(reply);
    else if (reply === OK) this.text("+OK\r\n");
    else if (reply === QUEUED) this.text("+QUEUED\r\n");
    else if (typeof reply === "number" && reply === reply >>> 0) this.header(INTEGER, reply);
    else if (typeof reply === "number" || typeof reply === "bigint") this.text(`:${reply}\r\n`);
    else if (reply === null) this.text(protocol === 2 ? "$-1\r\n" : "_\r\n");
    else if (typeof reply === "boolean") this.boolean(reply, protocol);
    else if (Array.isArray(reply)) this.list(ARRAY, reply.length, reply, protocol);
    else this.typed(reply, protocol);
  }

  private typed(reply: Extract<Reply, { kind: string }>, protocol: Protocol): void {
    switch (reply.kind) {
      case "status":
        this.line("+", reply.text);
        break;
      case "error":
        this.line("-", reply.message);
        break;
      case "null-array":
        this.text(protocol === 2 ? "*-1\r\n" : "_\r\n");
        break;
      case "double":
        if (protocol === 2) this.bulk(reply.spelling ?? formatDouble(reply.value));
        else this.line(",", reply.spelling ?? formatDouble(reply.value));
        break;
      case "bignumber":
        if (protocol === 2) this.bulk(reply.digits);
        else this.line("(", reply.digits);
        break;
      case "verbatim":
        if (protocol === 2) this.bulk(reply.text);
        else this.line(`=${reply.text.length + 4}\r\n${reply.format}:`, reply.text);
        break;
      case "lent-bytes":
        this.bulkBytes(reply.bytes);
        break;
      default:
        this.aggregate(reply, protocol);
    }
  }

  private aggregate({ kind, items }: Aggregate, protocol: Protocol): void {
    if (kind === "several") {
      for (const item of items) this.writeReply(item, protocol);
    } else if (protocol === 2) {
      this.list(ARRAY, items.length, items, protocol);
    } else if (kind === "pairs") {
      this.header(ARRAY, items.length / 2);
      for (let i = 0; i < items.length; i += 2) this.list(ARRAY, 2, [items[i], items[i + 1]], protocol);
    } else {
      this.list(RESP3_MARKS[kind], kind === "map" ? items.length / 2 : items.length, items, protocol);
    }
  }

  private boolean(value: boolean, protocol: Protocol): void {
    if (protocol === 2) this.header(INTEGER, value ? 1 : 0);
    else this.text(value ? "#t\r\n" : "#f\r\n");
  }

  private list(mark: number, count: number, items: Reply[], protocol: Protocol): void {
    this.header(mark, count);
    for (let i = 0; i < items.length; i++) this.writeReply(items[i], protocol);
  }

  private bulk(text: string): void {
    if (text.length <= LOOPED_LENGTH_MAX && this.length + SHORT_BULK_BYTES_MAX <= this.buffer.length) {
      this.shortBulk(text);
    } else {
      this.header(BULK, text.length);
      this.text(text);
      this.lineEnd();
    }
  }

  private bulkBytes(bytes: Buffer): void {
    this.header(BULK, bytes.length);
    for (let at = 0; at < bytes.length; ) {
      if (this.length + bytes.length - at > this.buffer.length) this.makeRoom(bytes.length - at);
      const copied = bytes.copy(this.buffer, this.length, at);
      this.length += copied;
      at += copied;
    }
    this.lineEnd();
  }

  /** A fast path for short strings, which most of the journal is. It needs one check for room instead of three. */
  private shortBulk(text: string): void {
    const { buffer } = this;
    const { length } = text;
    let at = this.length;
    buffer[at++] = BULK;
    if (length >= 10) buffer[at++] = ZERO + ((length / 10) | 0);
    buffer[at++] = ZERO + (length % 10);
    buffer[at++] = CR;
    buffer[at++] = LF;
    for (let i = 0; i < length; i++) buffer[at++] = text.charCodeAt(i);
    buffer[at++] = CR;
    buffer[at++] = LF;
    this.length = at;
  }

  private line(prefix: string, text: string): void {
    this.text(prefix);
    this.text(text);
    this.lineEnd();
  }

  private header(mark: number, count: number): void {
    if (this.length + HEADER_BYTES_MAX > this.buffer.length) this.makeRoom(HEADER_BYTES_MAX);
    const { buffer } = this;
    let end = this.length + 2;
    for (let limit = 10; limit <= count; limit *= 10) end++;
    buffer[this.length] = mark;
    for (let at = end - 1, rest = count; at > this.length; at--, rest = (rest / 10) >>> 0) {
      buffer[at] = ZERO + (rest % 10);
    }
    buffer[end] = CR;
    buffer[end + 1] = LF;
    this.length = end + 2;
  }

  private lineEnd(): void {
    if (this.length + 2 > this.buffer.length) this.makeRoom(2);
    this.buffer[this.length++] = CR;
    this.buffer[this.length++] = LF;
  }

  private text(text: string): void {
    if (text.length > LOOPED_LENGTH_MAX) {
      this.longText(text);
      return;
    }
    if (this.length + text.length > this.buffer.length) this.makeRoom(text.length);
    const { buffer, length } = this;
    for (let i = 0; i < text.length; i++) buffer[length + i] = text.charCodeAt(i);
    this.length = length + text.length;
  }

  private longText(text: string): void {
    for (let at = 0; at < text.length; ) {
      if (this.length + text.length - at > this.buffer.length) this.makeRoom(text.length - at);
      // Deno encodes all the text that it is given, so it is given only the piece that fits.
      const piece = text.slice(at, at + this.buffer.length - this.length);
      this.length += this.buffer.write(piece, this.length, "latin1");
      at += piece.length;
    }
  }
}
