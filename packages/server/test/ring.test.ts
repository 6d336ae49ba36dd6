import { expect, test } from "vitest";
import { seededRandom } from "../../engine/src/base/structures/random.js";
import { Doorbell } from "../src/channel/doorbell.js";
import { createRingMemory, PAYLOAD_BYTES_MAX, RingReader, RingWriter } from "../src/channel/ring.js";

function newRing() {
  const memory = createRingMemory();
  const [readerBell, writerBell] = [new Doorbell(), new Doorbell()];
  const reader = new RingReader(memory, writerBell);
  const seen = [];
  const handleRecord = (kind, id, value, bytes, start, end) =>
    seen.push([kind, id, value, end - start, bytes[end - 1]].join());
  return {
    writer: new RingWriter(memory, readerBell),
    drain: () => reader.drain({ handleRecord }),
    seen,
    readerBell,
    writerBell,
  };
}

test("records arrive whole and in order through wrapping and overflow", () => {
  const { writer, drain, seen } = newRing();
  const random = seededRandom(5);
  const sent = [];
  for (let id = 0; id < 3000; id++) {
    const length = 1 + Math.floor(random() ** 4 * PAYLOAD_BYTES_MAX);
    writer.write(1 + (id % 255), id, id * 2 ** 33, Buffer.alloc(length, id % 256));
    sent.push([1 + (id % 255), id, id * 2 ** 33, length, id % 256].join());
    if (random() < 0.2) writer.publish();
    if (random() < 0.03) drain();
  }
  do {
    writer.publish();
    drain();
  } while (writer.overflowBytes > 0);
  expect(seen).toEqual(sent);
});

test("publishing wakes the reader, and making space wakes a writer that needs it", () => {
  const { writer, drain, readerBell, writerBell } = newRing();
  while (writer.overflowBytes === 0) writer.write(1, 0, 0, Buffer.alloc(PAYLOAD_BYTES_MAX));
  expect(readerBell.hasRung).toBe(false);
  writer.publish();
  expect([readerBell.hasRung, writerBell.hasRung]).toEqual([true, false]);
  drain();
  expect(writerBell.hasRung).toBe(true);
});

test("a patient writer goes on if the reader is stuck, and loses nothing", () => {
  const { writer, drain, seen } = newRing();
  const source = Buffer.alloc(PAYLOAD_BYTES_MAX);
  for (let id = 0; id < 40; id++) writer.writePatiently(1, id, 0, source.fill(id), 0, source.length);
  expect(writer.overflowBytes).toBeGreaterThan(0);
  while (seen.length < 40) {
    writer.publish();
    drain();
  }
  expect(seen).toEqual(Array.from({ length: 40 }, (_, id) => [1, id, 0, PAYLOAD_BYTES_MAX, id].join()));
});
