import { afterEach, expect, test, vi } from "vitest";
import { memoryStore } from "../src/index.js";
import { Persister } from "../src/log/persister.js";
import { entriesIn, FakeLedger } from "./support/fake-ledger.js";

afterEach(() => void vi.useRealTimers());

async function start(appendfsync) {
  const spec = memoryStore();
  const store = spec({ readOnly: false });
  const persister = await Persister.start(store, { appendfsync });
  const ledger = new FakeLedger();
  ledger.onJournal((batch) => {
    persister.accept(batch);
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

test("the status gives the commands, bytes and milliseconds at risk until a sync", async () => {
  vi.useFakeTimers();
  const { persister, ledger } = await start("no");
  ledger.add("a", "b");
  await vi.advanceTimersByTimeAsync(5000);
  ledger.add("c");
  const { accepted } = persister;
  const atRisk = { commands: 3, bytes: accepted, ms: 5000 };
  expect(persister.status()).toMatchObject({ written: accepted, synced: 0, atRisk });
  await persister.flush();
  expect(persister.status()).toMatchObject({ synced: accepted, atRisk: { commands: 0, bytes: 0, ms: 0 } });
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
