import { pipeline } from "node:stream/promises";

export async function print(pieces: Iterable<Uint8Array> | AsyncIterable<string>): Promise<void> {
  await pipeline(pieces, process.stdout, { end: false }).catch((error) => {
    if (error.code !== "EPIPE") throw error; // The reader, such as `head`, has had enough.
  });
}
