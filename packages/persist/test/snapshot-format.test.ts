import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { ChunkUnpacker, packChunkSync, writeDraft } from "../src/format/snapshot.js";

test("chunks that would not shrink are stored without being packed, and all read back", async () => {
  const dense = [65_535, 65_536, 2 * 65_535, 600_000].map((length) => randomBytes(length));
  const chunks = [...dense, Buffer.alloc(100_000, "plain"), randomBytes(10)];
  const [records, packedLengths, left] = [[], [], [...chunks]];
  const store = { clearDraft() {}, writeDraft: (record) => void records.push(record) };
  const pack = (chunk) => packedLengths.push(chunk.length) && packChunkSync(chunk);
  await writeDraft(store, 0, () => left.shift(), pack);
  const unpacker = new ChunkUnpacker();
  const read = records.map((record) => unpacker.add(record)).filter(Boolean);
  expect(read.map((chunk, i) => chunks[i].equals(chunk))).toEqual(chunks.map(() => true));
  expect(packedLengths).toEqual([100_000, 10]);
});
