import { err, STRING_TOO_LONG } from "../../base/protocol/errors.js";
import { STRING_BYTES_MAX } from "../../base/text/bytes.js";
import type { ModuleType } from "../catalog/module-value.js";
import { CHECKSUM_BYTES, check, RdbError, type RdbVersion } from "../codec/format.js";
import { Input, type Reserve } from "../codec/input.js";
import { Output } from "../codec/output.js";
import { rdbVersionOf, type Value } from "../keyspace/value.js";
import { agrees, Crc64 } from "./crc64.js";
import { rdbTypeOf, readValue, writeValue } from "./values.js";

// What DUMP and FUNCTION DUMP give: RDB data, followed by its version and a checksum.

const VERSION_BYTES = 2;

/** Appends the version and checksum to what `write` writes. Throws a ReplyError if that is too long for a string. */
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

function unframe(payload: string, reserve?: Reserve): { readonly input: Input; readonly version: number } {
  const bytes = Buffer.from(payload, "latin1");
  const end = bytes.length - VERSION_BYTES - CHECKSUM_BYTES;
  const isSound =
    end >= 0 &&
    agrees(bytes.subarray(-CHECKSUM_BYTES), new Crc64().update(bytes.subarray(0, -CHECKSUM_BYTES)).digest());
  if (!isSound) throw err("DUMP payload version or checksum are wrong");
  return { input: new Input(bytes.subarray(0, end), reserve), version: bytes.readUInt16LE(end) };
}

/** The data inside a payload. Throws a ReplyError if the frame is wrong. Reading the data can throw an RdbError. */
export const openPayload = (payload: string, reserve?: Reserve): Input => unframe(payload, reserve).input;

/** The payload is of a later version than `oldestVersion` if the value needs that. */
export function dumpValue(value: Value, oldestVersion: RdbVersion): string {
  const version = Math.max(oldestVersion, rdbVersionOf(value) ?? 0) as RdbVersion;
  return makePayload(version, (output) => {
    output.byte(rdbTypeOf(value, version));
    writeValue(output, value, version);
  });
}

/** Throws a ReplyError if the frame is wrong, and an RdbError if the data is. */
export function restoreValue(payload: string, reserve: Reserve, moduleTypes: readonly ModuleType[]): Value {
  const { input, version } = unframe(payload, reserve);
  const { value } = readValue(input, input.byte(), version, moduleTypes).next();
  if (value === undefined) throw new RdbError("a collection is empty");
  check(input.remaining === 0, "bytes follow the value");
  return value;
}
