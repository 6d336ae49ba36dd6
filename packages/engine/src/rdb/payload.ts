import { CHECKSUM_BYTES, check, LATEST_VERSION, RdbError, type RdbVersion } from "../codec/format.js";
import { Input, type Reserve } from "../codec/input.js";
import { Output } from "../codec/output.js";
import type { Value } from "../keyspace/value.js";
import { err, STRING_TOO_LONG } from "../protocol/errors.js";
import { STRING_BYTES_MAX } from "../text/bytes.js";
import { Crc64 } from "./crc64.js";
import { rdbTypeOf, readValue, writeValue } from "./values.js";

// What DUMP and FUNCTION DUMP give: RDB data, followed by its version and a checksum.

const VERSION_BYTES = 2;

/** Frames what `write` writes. Throws a ReplyError if that is too long for a string. */
export function makePayload(version: RdbVersion, write: (output: Output) => void): string {
  const crc = new Crc64();
  const pieces: Buffer[] = [];
  let size = CHECKSUM_BYTES;
  const output = new Output((piece) => {
    size += piece.length;
    if (size > STRING_BYTES_MAX) throw STRING_TOO_LONG;
    crc.update(piece);
    pieces.push(piece);
  });
  write(output);
  output.signed(version, VERSION_BYTES);
  output.flush();
  return Buffer.concat([...pieces, crc.digest()]).toString("latin1");
}

/** The data inside a payload. Throws a ReplyError if the frame is wrong. Reading the data can throw an RdbError. */
export function openPayload(payload: string, reserve?: Reserve): Input {
  const bytes = Buffer.from(payload, "latin1");
  const end = bytes.length - VERSION_BYTES - CHECKSUM_BYTES;
  const isSound =
    end >= 0 &&
    bytes.readUInt16LE(end) <= LATEST_VERSION &&
    new Crc64().update(bytes.subarray(0, -CHECKSUM_BYTES)).digest().equals(bytes.subarray(-CHECKSUM_BYTES));
  if (!isSound) throw err("DUMP payload version or checksum are wrong");
  return new Input(bytes.subarray(0, end), reserve);
}

export function dumpValue(value: Value, version: RdbVersion): string {
  return makePayload(version, (output) => {
    output.byte(rdbTypeOf(value, version));
    writeValue(output, value, version);
  });
}

/** Throws a ReplyError if the frame is wrong, and an RdbError if the data is. */
export function restoreValue(payload: string, reserve: Reserve): Value {
  const input = openPayload(payload, reserve);
  const { value } = readValue(input, input.byte()).next();
  if (value === undefined) throw new RdbError("a collection is empty");
  check(input.remaining === 0, "bytes follow the value");
  return value;
}
