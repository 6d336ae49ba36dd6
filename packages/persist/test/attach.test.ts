import { CORE } from "@onelane/engine/border";
import { expect, onTestFinished, test, vi } from "vitest";
import { attach, memoryStore, StoreError } from "../src/index.js";
import { entriesIn, Ledger } from "./support/ledger.js";

test.each(["everysec", "no", "async"])("with appendfsync %s, the next engine has the writes", async (appendfsync) => {
  const store = memoryStore();
  const first = new Ledger();
  const persistence = await attach(first, store, { appendfsync });
  first.add("a", "\xff\r\n");
  await persistence.close();
  const second = new Ledger();
  const onProgress = vi.fn();
  await attach(second, store, { onProgress });
  expect(second.entries).toEqual(["a", "\xff\r\n"]);
  const { accepted } = persistence.status();
  expect(onProgress).toHaveBeenLastCalledWith({ loadedBytes: accepted, totalBytes: accepted });
});

test("the status gives the commands, bytes and milliseconds at risk until a sync", async () => {
  const ledger = new Ledger();
  const persistence = await attach(ledger, memoryStore(), { appendfsync: "no" });
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  ledger.add("a", "b");
  await vi.advanceTimersByTimeAsync(5000);
  ledger.add("c");
  const { accepted } = persistence.status();
  const atRisk = { commands: 3, bytes: accepted, ms: 5000 };
  expect(persistence.status()).toMatchObject({ written: accepted, synced: 0, atRisk });
  await persistence.flush();
  expect(persistence.status()).toMatchObject({ synced: accepted, atRisk: { commands: 0, bytes: 0, ms: 0 } });
});

test("the log is compacted once it outgrows the rule", async () => {
  const store = memoryStore();
  const ledger = new Ledger();
  const persistence = await attach(ledger, store, { compaction: { minBytes: 1000 } });
  for (let i = 0; i < 100; i++) ledger.add(String(i));
  await persistence.close();
  expect(persistence.status().snapshot.position).toBeGreaterThan(1000);
  expect(await entriesIn(store)).toEqual(ledger.entries);
});

test.each([1, 2])("after %d full syncs, nothing is appended until a snapshot has the last", async (count) => {
  const spec = memoryStore();
  const [store, ledger] = [spec({ readOnly: false }), new Ledger()];
  const persistence = await attach(ledger, store);
  ledger.add("logged");
  const [append, commitDraft] = [vi.spyOn(store, "append"), vi.spyOn(store, "commitDraft")];
  ledger[CORE].settings.set("replicaof", { host: "primary", port: 1 });
  for (let sync = 1; sync <= count; sync++) {
    const staging = ledger[CORE].stage();
    staging.replay(["RPUSH", "l", `unlogged ${sync}`]);
    ledger[CORE].replaceData(staging, "sync");
    ledger.add(`later ${sync}`);
  }
  const { accepted, written } = persistence.status();
  expect(written).toBeLessThan(accepted);
  await expect.poll(() => commitDraft.mock.calls.length).toBe(1);
  if (count > 1) {
    expect(append).not.toHaveBeenCalled();
    await persistence.compact();
  }
  await expect.poll(() => entriesIn(spec)).toEqual([`unlogged ${count}`, `later ${count}`]);
  expect(append).toHaveBeenCalledTimes(count > 1 ? 0 : 1);
});

test("a failing store is reported once, and gets the writes when it is well again", async () => {
  const spec = memoryStore();
  const store = spec({ readOnly: false });
  const ledger = new Ledger();
  const onError = vi.fn();
  const persistence = await attach(ledger, store, { onError });
  const append = vi.spyOn(store, "append").mockRejectedValue(new Error("disk full"));
  ledger.add("a");
  await expect(persistence.flush()).rejects.toThrow("disk full");
  await expect(persistence.flush()).rejects.toThrow("disk full");
  append.mockRestore();
  await expect.poll(() => entriesIn(spec), { timeout: 10_000 }).toEqual(["a"]);
  expect(onError.mock.calls).toEqual([
    [new StoreError("unavailable", "Writes are refused until in memory can be written again: disk full")],
  ]);
});

test("close says so when the store would not take the last writes", async () => {
  const store = { ...memoryStore()({ readOnly: false }), append: () => Promise.reject(new Error("disk full")) };
  const ledger = new Ledger();
  const persistence = await attach(ledger, store, { onError() {} });
  ledger.add("a");
  await expect(persistence.close()).rejects.toThrow("disk full");
});

test("after close, flush and compact do not claim to have stored anything", async () => {
  const persistence = await attach(new Ledger(), memoryStore());
  await persistence.close();
  await expect(persistence.flush()).rejects.toMatchObject({ code: "closed" });
  await expect(persistence.compact()).rejects.toMatchObject({ code: "closed" });
});

test("an engine that is broken stays so when the next store is out of reach", async () => {
  const ledger = new Ledger();
  const failWith = (code) => () => Promise.reject(new StoreError(code, code));
  await expect(attach(ledger, failWith("damaged"))).rejects.toMatchObject({ code: "damaged" });
  await expect(attach(ledger, failWith("in-use"))).rejects.toMatchObject({ code: "in-use" });
  expect(() => ledger.add("a")).toThrow(expect.objectContaining({ code: "broken" }));
});

test("closing the engine ends an attach", async () => {
  const ledger = new Ledger();
  const attaching = attach(ledger, memoryStore());
  ledger.close();
  await expect(attaching).rejects.toMatchObject({ code: "closed" });
});

test.each([{ backlogBytes: -1 }, { compaction: { minBytes: Number.NaN } }])("%j is refused", async (options) => {
  await expect(attach(new Ledger(), memoryStore(), options)).rejects.toMatchObject({ code: "invalid-option" });
});

test("appendfsync always is refused, since a synchronous command cannot wait for it", async () => {
  await expect(attach(new Ledger(), memoryStore(), { appendfsync: "always" })).rejects.toThrow("await flush()");
});

test.each([[undefined], [null], [""], [{ dir: "./data" }], [7]])("%j is refused as a store", async (store) => {
  await expect(attach(new Ledger(), store)).rejects.toThrow("A store is a folder's");
});

test("a misspelt option is refused, since it could mean less safety than was asked for", async () => {
  await expect(attach(new Ledger(), memoryStore(), { appendFsync: "always" })).rejects.toThrow("'appendFsync'");
});
