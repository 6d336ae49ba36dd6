import { connect, createServer } from "node:net";
import { inspect } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { storeContract } from "../src/contract.js";
import { attach, copyStore, openStore } from "../src/index.js";
import { locateStore, withoutSecrets } from "../src/internal.js";
import { entriesIn, Ledger, tempDir } from "./support/ledger.js";
import { binDir, listen, PASSWORD, startPostgres } from "./support/postgres.js";

vi.setConfig({ testTimeout: 60_000, hookTimeout: 120_000 });
if (!binDir) console.warn("Skipping the PostgreSQL store's tests: initdb was not found");

test.each([
  ["postgres://me:pw@db:5432/app?sslmode=require", "postgres://db:5432/app"],
  ["postgres://me:p/w?#@x@db/app", "postgres://db/app"],
  ["postgresql://db/app?user=me&password=p@w", "postgresql://db/app"],
  ["/data/me@work", "/data/me@work"],
])("%s is shown as %s", (spec, shown) => {
  expect(withoutSecrets(spec)).toBe(shown);
});

test.each([
  `jdbc:postgresql://db/app?password=${PASSWORD}`,
  `"postgres://me:${PASSWORD}@db/app"`,
  `postgres:/me:${PASSWORD}@db/app`,
  `host=db password=${PASSWORD}`,
])("%s is not taken for a folder, nor repeated", (spec) => {
  expect(() => locateStore(spec)).toThrow("is no postgres:// URL");
  expect(() => locateStore(spec)).not.toThrow(PASSWORD);
});

describe.skipIf(!binDir)("PostgreSQL", () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres?.stop());

  const cutOwners = () =>
    postgres.query("SELECT pg_terminate_backend(pid, 10000) FROM pg_locks WHERE locktype = 'advisory'");

  async function attached(url) {
    const ledger = new Ledger();
    const persistence = await attach(ledger, url, { onError() {} });
    onTestFinished(() => persistence.close().catch(() => {}));
    return { ledger, persistence };
  }

  /** Stands between a store and PostgreSQL, as a network that a test can upset. */
  async function relayTo(url) {
    const relay = { url, dropsNextReply: false, refuses: false, isSilent: false };
    const proxy = createServer({ allowHalfOpen: true }, (client) => {
      if (relay.refuses) return client.destroy();
      const upstream = connect(postgres.port, "127.0.0.1").on("error", () => {});
      client.on("error", () => {}).on("data", (data) => relay.isSilent || upstream.write(data));
      client.on("end", () => relay.isSilent || upstream.end());
      upstream.on("close", () => client.end());
      upstream.on("data", (data) => {
        if (relay.dropsNextReply) client.destroy();
        else client.write(data);
        relay.dropsNextReply = false;
      });
    });
    onTestFinished(() => void proxy.close());
    relay.url = url.replace(`:${postgres.port}/`, `:${await listen(proxy)}/`);
    return relay;
  }

  for (const { name, run } of storeContract(() => postgres.newStore())) test(name, run);

  test("an append whose reply was lost is stored once, though the old connection lingers", async () => {
    const url = await postgres.newStore();
    const relay = await relayTo(url);
    const { ledger, persistence } = await attached(relay.url);
    relay.dropsNextReply = true;
    ledger.add("a");
    await expect(persistence.flush()).rejects.toThrow();
    await persistence.flush();
    ledger.add("b");
    await persistence.flush();
    expect(await entriesIn(url)).toEqual(["a", "b"]);
  });

  test("an owner that was cut off and replaced can change nothing, even after its successor has left", async () => {
    const url = await postgres.newStore();
    const relay = await relayTo(url);
    const old = await attached(relay.url);
    relay.refuses = true;
    await cutOwners();
    const successor = await attached(url);
    successor.ledger.add("new");
    await successor.persistence.close();
    relay.refuses = false;
    old.ledger.add("stale");
    await expect(old.persistence.flush()).rejects.toThrow("Another server has taken over");
    await expect(old.persistence.compact()).rejects.toThrow("Another server has taken over");
    expect(await entriesIn(url)).toEqual(["new"]);
  });

  test("an idle owner whose connection was cut takes its lock again", async () => {
    const url = await postgres.newStore();
    await attached(url);
    await cutOwners();
    const locks = () => postgres.query("SELECT FROM pg_locks WHERE locktype = 'advisory'");
    await expect.poll(locks, { timeout: 20_000 }).toHaveLength(1);
    await expect(openStore(url)).rejects.toThrow("is in use");
  });

  test("a backup that is refused does not take the store from an owner that is cut off", async () => {
    const [url, source] = [await postgres.newStore(), tempDir()];
    await (await openStore(source)).close();
    const relay = await relayTo(url);
    const { ledger, persistence } = await attached(relay.url);
    ledger.add("a");
    await persistence.flush();
    relay.refuses = true;
    await cutOwners();
    await expect(copyStore(source, url)).rejects.toThrow("exists already");
    relay.refuses = false;
    ledger.add("b");
    await persistence.flush();
    const copy = await postgres.newStore();
    await copyStore(url, copy);
    expect(await entriesIn(copy)).toEqual(["a", "b"]);
  });

  test("a store closes though the network has fallen silent", async () => {
    const relay = await relayTo(await postgres.newStore());
    const store = await openStore(relay.url);
    relay.isSilent = true;
    await expect(store.close()).resolves.toBeUndefined();
    await cutOwners();
  });

  test("a log that lost its tail in a failover gets no gap, and a compaction mends it", async () => {
    const url = await postgres.newStore();
    const { ledger, persistence } = await attached(url);
    ledger.add("a");
    await persistence.flush();
    await postgres.query("DELETE FROM onelane_log", url);
    await cutOwners();
    ledger.add("b");
    await expect(persistence.flush()).rejects.toThrow("has lost the log after position 0");
    await persistence.compact();
    expect(persistence.status().failure).toBeUndefined();
    expect(await entriesIn(url)).toEqual(["a", "b"]);
  });

  test("a newer format is refused", async () => {
    const url = await postgres.newStore();
    await (await openStore(url)).close();
    await postgres.query("UPDATE onelane_store SET format = 2", url);
    await expect(openStore(url)).rejects.toThrow("has format 2");
  });

  test("no error holds the password", async () => {
    const url = await postgres.newStore();
    for (const bad of [url.replace(PASSWORD, `${PASSWORD}x`), url.replace(`:${postgres.port}`, ":port")]) {
      const error = await openStore(bad).catch((thrown) => thrown);
      expect(error.message).toContain("PostgreSQL at postgres://127.0.0.1");
      expect(inspect(error)).not.toContain(PASSWORD);
    }
  });
});
