import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LentDescriptors } from "../src/channel/descriptors.js";
import { Slabs } from "../src/persistence/store/slabs.js";
import { Mailbox, MessageBoard } from "../src/serving/message-board.js";
import { launch, temporaryDir } from "./support/server.js";
import { encode } from "./support/wire.js";

const range = (length) => Array.from({ length }, (_, i) => i);

test("a descriptor is written only for the connection that it is lent for, and only while it is", () => {
  const path = join(temporaryDir(), "file");
  const fd = openSync(path, "w");
  const descriptors = new LentDescriptors();
  const write = (id, text) => descriptors.write(fd, id, Buffer.from(text), text.length);
  descriptors.lend(fd, 1);
  const counts = [write(1, "a"), write(2, "b")];
  descriptors.takeBack(fd, 1);
  counts.push(write(1, "c"));
  descriptors.lend(fd, 2);
  counts.push(write(1, "d"), write(2, "e"));
  closeSync(fd);
  expect([counts, readFileSync(path, "utf8")]).toEqual([[1, 0, 0, 0, 1], "ae"]);
});

test("a burst reaches each subscriber in one piece, with only its own messages", () => {
  const board = new MessageBoard({ lapMs: 0, journal: { positionForReply: 0 } }, { flush() {} });
  const pieces = [[], [], []];
  const [all, odd, resp3] = pieces.map(
    (own) => new Mailbox({ deliver: (bytes, length) => own.push(bytes.toString("latin1", 0, length)) }),
  );
  for (const n of range(4)) {
    const message = { kind: "push", items: [n] };
    board.post(all, message, 2);
    if (n % 2 === 1) board.post(odd, message, 2);
    if (n === 2) board.post(resp3, message, 3);
  }
  board.flush();
  const messages = (...numbers) => [numbers.map((n) => `*1\r\n:${n}\r\n`).join("")];
  expect(pieces).toEqual([messages(0, 1, 2, 3), messages(1, 3), [">1\r\n:2\r\n"]]);
});

test("a slab is not used again while the store may still read it", () => {
  const slabs = new Slabs(true);
  const copy = (n) => slabs.copy(Buffer.alloc(100_000, n), 0, 100_000);
  const copies = range(60).map((n) => {
    slabs.release(1_200_000);
    return copy(n);
  });
  expect(copies.slice(-12).map((bytes) => [bytes[0], bytes.at(-1)])).toEqual(range(12).map((n) => [48 + n, 48 + n]));
  expect(new Set(copies.map(({ buffer }) => buffer)).size).toBeLessThan(6);
});

test("short replies, long ones and messages keep their order, whichever thread writes them", async () => {
  const server = await launch();
  const [publisher, ...clients] = await Promise.all(range(4).map(() => server.connect()));
  const texts = [5, 50_000, 300_000].map((length) => "x".repeat(length));
  for (const [i, text] of texts.entries()) await publisher.send("SET", i, text);
  await Promise.all(
    clients.map(async (client, id) => {
      await client.send("HELLO 3");
      await client.send("SUBSCRIBE", `c${id}`);
      for (const n of range(150)) {
        // Mostly single requests, which the engine answers itself, and now and then a mixed pipeline.
        expect(await client.send("INCR", `n${id}`)).toBe(`:${n + 1}`);
        if (n % 30 !== 29) continue;
        client.write([2, 0, 1].map((i) => encode("GET", i) + encode("PUBLISH", `c${id}`, texts[i])).join(""));
        for (const i of [2, 0, 1]) {
          const replies = [await client.read(), await client.read(), await client.read()];
          expect(replies).toEqual([`"${texts[i]}"`, ":1", expect.stringContaining(`"c${id}", "${texts[i]}"`)]);
        }
      }
    }),
  );
});
