import { afterEach, expect, test, vi } from "vitest";
import { memoryStore } from "../src/index.js";
import { Persister } from "../src/log/store-side/persister.js";
import { entriesIn, FakeLedger } from "./support/fake-ledger.js";

afterEach(() => void vi.useRealTimers());

async function start(appendfsync) {
  const spec = memoryStore();
  const store = spec({ readOnly: false });
  const persister = new Persister(store, 0, appendfsync, () => {});
  await persister.start();
  const ledger = new FakeLedger();
  ledger.onJournal((batch) => {
    persister.accept(batch, Date.now());
    persister.commit();
  });
  return { spec, store, persister, ledger };
}

test("batches that arrive during an append share the next one", async () => {
  const { spec, store, persister, ledger } = await start("no");
  const { append } = store;
  store.append = vi.fn(async (records) => append(records));
  for (const entry of "abcde") ledger.add(entry);
  await persister.flush();
  expect(store.append).toHaveBeenCalledTimes(2);
  expect(await entriesIn(spec)).toEqual([..."abcde"]);
});

test("everysec stops acknowledging while a sync hangs", async () => {
  vi.useFakeTimers();
  const { store, persister, ledger } = await start("everysec");
  store.sync = () => new Promise((resolve) => setTimeout(resolve, 10_000));
  ledger.add("a");
  await vi.advanceTimersByTimeAsync(3500);
  ledger.add("b");
  expect(persister.acknowledged).toBeLessThan(persister.accepted);
  await vi.advanceTimersByTimeAsync(8000);
  expect(persister.acknowledged).toBe(persister.accepted);
});
