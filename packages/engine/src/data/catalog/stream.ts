import { PORTABLE_VERSION, type RdbVersion, TYPE } from "../codec/format.js";
import { StreamEditor } from "../types/stream/editor.js";
import { ID_MAX, ID_MIN, msOf, sequenceOf } from "../types/stream/id.js";
import type { Stream } from "../types/stream/stream.js";
import { type DataType, FROM_CONTAINER } from "./data-type.js";
import { readStream } from "./read-stream.js";
import { writeStream } from "./write-stream.js";

/** Picks the oldest RDB type that can hold the stream. Only the consumers' times of last activity may be lost. */
function rdbType({ rdbVersion }: Stream, version: RdbVersion): number {
  if (rdbVersion !== undefined) return rdbVersion === 14 ? TYPE.stream5 : TYPE.stream4;
  return version === PORTABLE_VERSION ? TYPE.stream2 : TYPE.stream3;
}

export const STREAM: DataType<Stream> = {
  ...FROM_CONTAINER,
  eventLetter: "t",
  objectType: 6,
  digest(stream, digest) {
    for (const { id, pairs } of stream.range(ID_MIN, ID_MAX, stream.size)) {
      digest.mix(`${msOf(id)}.${sequenceOf(id)}`);
      for (const word of pairs) digest.mix(word);
    }
  },
  // Look-ups already ignore expired receipts, so removing them is not journalled.
  expireSubkeys: (db, key, _stream, limit) =>
    db.shared.apartFromCommand(() => new StreamEditor(db, key).dropExpiredReceipts(limit)),
  rdbType,
  write: (output, stream, version) => writeStream(output, stream, rdbType(stream, version)),
  readers: {
    [TYPE.stream1]: (input) => readStream(input, TYPE.stream1),
    [TYPE.stream2]: (input) => readStream(input, TYPE.stream2),
    [TYPE.stream3]: (input) => readStream(input, TYPE.stream3),
    [TYPE.stream4]: (input) => readStream(input, TYPE.stream4),
    [TYPE.stream5]: (input) => readStream(input, TYPE.stream5),
  },
};
