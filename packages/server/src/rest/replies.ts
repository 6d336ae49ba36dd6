import { StringDecoder } from "node:string_decoder";
import { fromByteString } from "@onelane/engine/border";

const LF = 10;
const LINE_END = "\r\n";

type Write = (text: string) => void;
export type StringEncoding = "utf8" | "base64";

export const isError = (line: string) => line[0] === "-";
export const textOf = (line: string) => fromByteString(line.slice(1));
/** The length of an array or a string. A null has -1. */
export const lengthOf = (line: string) => Number(line.slice(1));

export const errorJson = (message: string) => JSON.stringify({ error: message });

/**
 * Translates RESP2 replies piece by piece, as they arrive. A parser that gives whole replies would hold one of any
 * size, outside the limits on clients' memory. Each method takes the first line of its reply.
 */
export class Replies {
  private bytes: Buffer = Buffer.alloc(0);
  private at = 0;

  constructor(private readonly receive: () => Promise<Buffer>) {}

  /** Reads a line as a byte string, with its type marker and without its line end. */
  async line(): Promise<string> {
    for (let line = ""; ; await this.refill()) {
      const end = this.bytes.indexOf(LF, this.at);
      line += this.bytes.toString("latin1", this.at, end < 0 ? this.bytes.length : end);
      if (end < 0) continue;
      this.at = end + 1;
      return line.slice(0, -1);
    }
  }

  /** Writes a reply unchanged, in latin1. */
  async copy(first: string, write: Write): Promise<void> {
    for (let line = first, left = 0; ; line = await this.line(), left--) {
      write(line + LINE_END);
      if (line[0] === "*") left += Math.max(lengthOf(line), 0);
      if (line[0] === "$" && lengthOf(line) >= 0) {
        await this.string(line, (piece) => write(piece.toString("latin1")));
        write(LINE_END);
      }
      if (left === 0) return;
    }
  }

  /** Writes an object with either a `result` or an `error`. */
  async writeJson(first: string, encoding: StringEncoding, write: Write): Promise<void> {
    if (isError(first)) return write(errorJson(textOf(first)));
    // Upstash's clients decode base64 in every result except a top-level "OK".
    if (first === "+OK") return write('{"result":"OK"}');
    write('{"result":');
    // For each array that is open, how many of its items are still to come.
    const open: number[] = [];
    for (let line = first; ; line = await this.line()) {
      if (line[0] === "*" && lengthOf(line) > 0) {
        open.push(lengthOf(line));
        write("[");
        continue;
      }
      if (line[0] === "$" && lengthOf(line) >= 0) await this.writeJsonString(line, encoding, write);
      else write(jsonOfLine(line, encoding));
      for (; open.length > 0 && --open[open.length - 1] === 0; open.pop()) write("]");
      if (open.length === 0) return write("}");
      write(",");
    }
  }

  /** The text of a message, a subscription or a monitor's line, with commas between its parts. */
  async flatten(first: string): Promise<string> {
    if (first[0] !== "*" && first[0] !== "$") return textOf(first);
    if (first[0] === "$") {
      const pieces: Buffer[] = [];
      await this.string(first, (piece) => pieces.push(piece));
      return Buffer.concat(pieces).toString();
    }
    const parts: string[] = [];
    while (parts.length < lengthOf(first)) parts.push(await this.flatten(await this.line()));
    return parts.join();
  }

  private async writeJsonString(line: string, encoding: StringEncoding, write: Write): Promise<void> {
    const decoder = new StringDecoder(encoding);
    const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
    write('"');
    await this.string(line, (piece) => write(escaped(decoder.write(piece))));
    write(`${escaped(decoder.end())}"`);
  }

  private async string(line: string, take: (piece: Buffer) => void): Promise<void> {
    for (let left = lengthOf(line); left > 0; ) {
      if (this.at === this.bytes.length) await this.refill();
      const piece = this.bytes.subarray(this.at, this.at + left);
      this.at += piece.length;
      left -= piece.length;
      take(piece);
    }
    await this.line();
  }

  private async refill(): Promise<void> {
    this.bytes = await this.receive();
    this.at = 0;
  }
}

/** Converts a reply that is one line. An integer keeps all its digits. */
function jsonOfLine(line: string, encoding: StringEncoding): string {
  if (line[0] === "+") return JSON.stringify(Buffer.from(line.slice(1), "latin1").toString(encoding));
  if (line[0] === ":") return line.slice(1);
  if (isError(line)) return errorJson(textOf(line));
  return line === "*0" ? "[]" : "null";
}
