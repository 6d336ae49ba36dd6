import { MAGIC, OPCODE, RdbError, type RdbVersion, VALKEY_MAGIC, VERSION_DIGITS } from "../codec/format.js";
import { Input } from "../codec/input.js";
import { Output } from "../codec/output.js";
import { Crc64 } from "./crc64.js";

export const HEADER_BYTES = MAGIC.length + VERSION_DIGITS;
const HEADER = new RegExp(`^(?:${MAGIC}|${VALKEY_MAGIC})(\\d+)$`);

/** The version that a file's first bytes state, or undefined if it is no RDB file. */
export const versionInHeader = (head: string) => Number(HEADER.exec(head.slice(0, HEADER_BYTES))?.[1]) || undefined;

/** Turns a snapshot's chunks into an RDB file: write `header`, then each chunk as it is, and then `trailer()`. */
export class RdbEnvelope {
  readonly header: Buffer;
  private readonly crc = new Crc64();

  /** `aux` holds fields such as "redis-ver" and "repl-id", as byte strings. */
  constructor(version: RdbVersion, aux: Readonly<Record<string, string>> = {}) {
    const pieces: Buffer[] = [];
    const output = new Output((piece) => pieces.push(piece));
    output.text(MAGIC + String(version).padStart(VERSION_DIGITS, "0"));
    for (const [name, value] of Object.entries(aux)) {
      output.byte(OPCODE.aux);
      output.string(name);
      output.string(value);
    }
    output.flush();
    this.header = Buffer.concat(pieces);
    this.crc.update(this.header);
  }

  /** Call this with every chunk, in the order of the file, so that the checksum covers it. */
  add(chunk: Uint8Array): void {
    this.crc.update(chunk);
  }

  /** Call this only once, after the last chunk. */
  trailer(): Buffer {
    const end = Buffer.of(OPCODE.end);
    return Buffer.concat([end, this.crc.update(end).digest()]);
  }
}

/** Returns the aux fields that can be read from a file's first bytes. Damage is left for the loader to report. */
export function readAuxFields(head: Buffer): Map<string, string> {
  const aux = new Map<string, string>();
  const input = new Input(head.subarray(HEADER_BYTES));
  try {
    while (input.byte() === OPCODE.aux) aux.set(input.string(), input.string());
  } catch (error) {
    if (!(error instanceof RdbError)) throw error;
  }
  return aux;
}
