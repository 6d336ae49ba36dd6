import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import pg from "pg";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { storeContract } from "../src/contract.js";
import { RECORD_BYTES_MAX, toRecords } from "../src/format/records.js";
import { attach, copyStore, openStore } from "../src/index.js";
import { locateStore, withoutSecrets } from "../src/internal.js";
import { entriesIn, Ledger, tempDir } from "./support/ledger.js";
import {
  binDir,
  listen,
  makeCertificate,
  PASSWORD,
  pgbouncer,
  startPgbouncer,
  startPostgres,
} from "./support/postgres.js";

vi.setConfig({ testTimeout: 60_000, hookTimeout: 120_000 });
if (!binDir) console.warn("Skipping the PostgreSQL store's tests: initdb was not found");
if (!pgbouncer) console.warn("Skipping the tests behind a pooler: pgbouncer was not found");

test.each([
  ["postgres://me:pw@db:5432/app?sslmode=require", "postgres://db:5432/app"],
  ["postgres://me:p/w?#@x@db/app", "postgres://db/app"],
  ["postgresql://db/app?user=me&password=p@w", "postgresql://db/app"],
  ["postgres://me:pw@db/app?sslmode=require&dbname=other", "postgres://db/app?dbname=other"],
  ["postgres:///app?password=p@w&host=/run/db&port=5433", "postgres:///app?host=/run/db&port=5433"],
  ["postgres://db/app?dbname=other?password=pw", "postgres://db/app"],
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

async function opened(url, options = {}) {
  const store = await openStore(url, options);
  onTestFinished(() => store.close());
  return store;
}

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
    const relay = { url, dropsNextReply: false, refuses: false, isSilent: false, rewrite: (data) => data };
    const proxy = createServer({ allowHalfOpen: true }, (client) => {
      if (relay.refuses) return client.destroy();
      const upstream = connect(postgres.port, "127.0.0.1").on("error", () => {});
      client.on("error", () => {}).on("data", (data) => relay.isSilent || upstream.write(relay.rewrite(data)));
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

  test("the owner's session limits how long a reply may go unacknowledged", async () => {
    const url = await postgres.newStore();
    const { ledger, persistence } = await attached(url);
    // A column's default is worked out in the session that inserts.
    await postgres.query("ALTER TABLE onelane_log ADD setting text DEFAULT current_setting('tcp_user_timeout')", url);
    ledger.add("a");
    await persistence.flush();
    const setting = process.platform === "linux" ? "25000" : expect.any(String);
    expect(await postgres.query("SELECT DISTINCT setting FROM onelane_log", url)).toEqual([{ setting }]);
  });

  test("a server that has no tcp_user_timeout keeps a store all the same", async () => {
    const url = await postgres.newStore();
    const relay = await relayTo(url);
    relay.rewrite = (data) =>
      Buffer.from(data.toString("latin1").replace("tcp_user_timeout", "not_a_known_name"), "latin1");
    const { ledger, persistence } = await attached(relay.url);
    ledger.add("a");
    await persistence.flush();
    expect(await entriesIn(url)).toEqual(["a"]);
  });

  const onPath = (path) => `${postgres.url}?options=${encodeURIComponent(`-c search_path=${path}`)}`;

  async function storeEntry(url, entry) {
    const { ledger, persistence } = await attached(url);
    ledger.add(entry);
    await persistence.close();
  }

  test("a store is found, with its lock, behind a schema that came later", async () => {
    const url = onPath('newer,"Old.one"');
    await postgres.query('CREATE SCHEMA "Old.one"');
    await storeEntry(url, "a");
    await postgres.query("CREATE SCHEMA newer");
    expect(await entriesIn(url)).toEqual(["a"]);
    expect((await attached(url)).ledger.entries).toEqual(["a"]);
    await expect(openStore(onPath('"Old.one"'))).rejects.toThrow("is in use");
    expect(await postgres.query("SELECT FROM pg_tables WHERE schemaname = 'newer'")).toEqual([]);
  });

  test("an owner keeps to its store when another appears earlier on the path, also on a new connection", async () => {
    await postgres.query("CREATE SCHEMA back");
    const { ledger, persistence } = await attached(onPath("front,back"));
    await postgres.query("CREATE SCHEMA front");
    await storeEntry(onPath("front"), "other");
    ledger.add("a");
    await persistence.flush();
    await cutOwners();
    ledger.add("b");
    await vi.waitFor(() => persistence.flush(), { timeout: 20_000 });
    await expect(openStore(onPath("back"))).rejects.toThrow("is in use");
    expect(await entriesIn(onPath("back"))).toEqual(["a", "b"]);
    expect((await attached(onPath("front,back"))).ledger.entries).toEqual(["other"]);
  });

  test("the lock of release 0.1.0 keeps an owner out, and the refusal names its session", async () => {
    await postgres.query("CREATE SCHEMA early; CREATE SCHEMA released");
    await storeEntry(onPath("released"), "a");
    const old = new pg.Client(`${onPath("released")}&application_name=onelane`);
    await old.connect();
    onTestFinished(() => old.end());
    const lock = "SELECT pg_advisory_lock(x'314c414e'::int, hashtext(current_schema())), pg_backend_pid() AS pid";
    const [{ pid }] = (await old.query(lock)).rows;
    await expect(openStore(onPath("early,released"))).rejects.toThrow(
      `in use by another server, "onelane" at 127.0.0.1, whose session is PostgreSQL's process ${pid}.`,
    );
  });

  test("a search path with no schema is refused", async () => {
    await expect(openStore(onPath("absent"))).rejects.toThrow("has no schema that exists");
    await expect(openStore(onPath("absent"), { readOnly: true })).rejects.toThrow("There is no store");
  });

  test.each([
    ["127.0.0.1:6379", ", which listens on 127.0.0.1:6379. Stop"],
    [`/${"long/".repeat(20)}socket`, "... Stop"],
  ])("a second owner is told the process of the one at %s", async (address, ending) => {
    const url = await postgres.newStore();
    await opened(url, { address });
    const { message } = await openStore(url).catch((error) => error);
    expect(message).toContain(`another server, process ${process.pid} on ${hostname().slice(0, 9)}`);
    expect(message).toContain(ending);
  });

  test("a large append is several statements that store all or nothing, and a small one is one", async () => {
    const url = await postgres.newStore();
    const store = await opened(url);
    const data = Buffer.alloc(40 * RECORD_BYTES_MAX, "0123456");
    const records = [...toRecords("log", 0, 1, [data])];
    await postgres.query(
      `ALTER TABLE onelane_log ADD CONSTRAINT fault CHECK (position < ${records[39].position})`,
      url,
    );
    await expect(store.append(records)).rejects.toThrow("fault");
    expect((await store.describe()).end).toBe(0);

    await postgres.query("ALTER TABLE onelane_log DROP CONSTRAINT fault", url);
    await store.append(records.slice(0, 2));
    await store.append(records);
    const reader = await opened(url, { readOnly: true });
    const stored = await reader.readLog(0, data.length);
    expect(Buffer.concat(stored.map((record) => record.data)).equals(data)).toBe(true);
    expect(await postgres.query("SELECT DISTINCT cmin::text FROM onelane_log", url)).toHaveLength(3);

    const query = vi.spyOn(pg.Client.prototype, "query");
    onTestFinished(() => query.mockRestore());
    await store.append([...toRecords("log", data.length, 2, [Buffer.from("small")])]);
    expect(query).toHaveBeenCalledOnce();
  });

  test("sslmode=require does not settle for a server without TLS", async () => {
    await expect(openStore(`${await postgres.newStore()}&sslmode=require`)).rejects.toThrow("does not support SSL");
  });

  /** The URL of a new database. */
  async function newDatabase(name) {
    await postgres.query(`CREATE DATABASE ${name}`);
    return postgres.url.replace(/postgres$/, name);
  }

  test("dbname picks the database, over the path and PGDATABASE", async () => {
    const url = await newDatabase("named");
    vi.stubEnv("PGDATABASE", "template1");
    onTestFinished(() => vi.unstubAllEnvs());
    await storeEntry(`${postgres.url}?dbname=named`, "a");
    expect(await entriesIn(url)).toEqual(["a"]);
    expect(await entriesIn(url.replace("/named", "?dbname=named"))).toEqual(["a"]);
  });

  test("an owner's session is not ended for being idle", async () => {
    const url = `${await postgres.newStore()}%20-c%20idle_session_timeout%3D1h`;
    const { ledger, persistence } = await attached(url);
    await postgres.query(
      "ALTER TABLE onelane_log ADD setting text DEFAULT current_setting('idle_session_timeout')",
      url,
    );
    ledger.add("a");
    await persistence.flush();
    expect(await postgres.query("SELECT DISTINCT setting FROM onelane_log", url)).toEqual([{ setting: "0" }]);
  });

  const AS_OF_0_2_0 = "ALTER TABLE onelane_store REPLICA IDENTITY DEFAULT";

  test("a new store, and one of 0.2.0, work under a publication of all tables", async () => {
    const url = await newDatabase("published");
    await postgres.query("CREATE PUBLICATION everything FOR ALL TABLES", url);
    await storeEntry(url, "a");
    await postgres.query(AS_OF_0_2_0, url);
    const { ledger, persistence } = await attached(url);
    for (const entry of ["b", "c"]) {
      ledger.add(entry);
      await persistence.compact();
    }
    expect(await entriesIn(url)).toEqual(["a", "b", "c"]);
  });

  test("a store of 0.2.0 opens while a backup reads it, and for a role that does not own it", async () => {
    await postgres.query("CREATE SCHEMA lent");
    const url = onPath("lent");
    await storeEntry(url, "a");
    await postgres.query(
      `${AS_OF_0_2_0}; CREATE USER guest PASSWORD '${PASSWORD}';
       GRANT USAGE ON SCHEMA lent TO guest; GRANT ALL ON ALL TABLES IN SCHEMA lent TO guest`,
      url,
    );
    await storeEntry(`${url}&user=guest`, "b");
    await opened(url, { readOnly: true });
    await storeEntry(url, "c");
    expect(await entriesIn(url)).toEqual(["a", "b", "c"]);
  });

  describe.skipIf(!pgbouncer)("behind PgBouncer", () => {
    /** Has the pool open so many sessions, and gives each one's search path and keep-alive setting. */
    async function sessionsOf(url, count) {
      const clients = Array.from({ length: count }, () => new pg.Client(url));
      const settings = [];
      for (const client of clients) {
        await client.connect();
        await client.query("BEGIN");
        settings.push(
          (await client.query("SELECT name FROM pg_settings WHERE source = 'session' AND name ~ 'search_path|tcp_'"))
            .rows,
        );
      }
      for (const client of clients) await client.query("COMMIT").then(() => client.end());
      return settings.flat();
    }

    test.each([
      [{ pool_mode: "transaction" }, 3],
      [{ pool_mode: "transaction", default_pool_size: 1 }, 1],
      [{ pool_mode: "transaction", server_round_robin: 1 }, 2],
      [{ pool_mode: "statement" }, 0],
    ])("%j is refused, and nothing is left behind", async (settings, sessions) => {
      const { url, directUrl } = await startPgbouncer(postgres, settings);
      await sessionsOf(url, sessions);
      await expect(openStore(url)).rejects.toThrow("Connect to PostgreSQL directly, or through a pool in session mode");
      expect(await sessionsOf(url, sessions)).toEqual([]);
      const traces = `SELECT FROM pg_tables WHERE tablename ~ 'onelane'
        UNION ALL SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
        WHERE locktype = 'advisory' AND datname = current_database()`;
      expect(await postgres.query(traces, directUrl)).toEqual([]);
    });

    test("a backup may read in transaction mode", async () => {
      const { url, directUrl } = await startPgbouncer(postgres, { pool_mode: "transaction", default_pool_size: 1 });
      await storeEntry(directUrl, "a");
      const reader = await openStore(url, { readOnly: true });
      expect(await reader.readLog(0, (await reader.describe()).end)).toHaveLength(1);
      await reader.close();
      expect(await sessionsOf(url, 1)).toEqual([]);
    });

    test("session mode keeps a store for one owner, also through a new connection", async () => {
      const { url } = await startPgbouncer(postgres, { pool_mode: "session" });
      const { ledger, persistence } = await attached(url);
      await cutOwners();
      ledger.add("a");
      await vi.waitFor(() => persistence.flush(), { timeout: 20_000 });
      await expect(openStore(url)).rejects.toThrow("is in use");
      expect(await entriesIn(url)).toEqual(["a"]);
    });

    test("session mode needs no session to spare", async () => {
      const { url, directUrl } = await startPgbouncer(postgres, { pool_mode: "session", default_pool_size: 1 });
      await storeEntry(url, "a");
      expect(await entriesIn(directUrl)).toEqual(["a"]);
    });
  });

  test("a newer format is refused", async () => {
    const url = await postgres.newStore();
    await (await openStore(url)).close();
    await postgres.query("UPDATE onelane_store SET format = 4", url);
    await expect(openStore(url)).rejects.toThrow("has format 4");
  });

  test("a store of format 1 keeps its data, and its format until it is opened for writing", async () => {
    const url = await postgres.newStore();
    const formats = () => postgres.query("SELECT format FROM onelane_store", url);
    await storeEntry(url, "a");
    await postgres.query("UPDATE onelane_store SET format = 1", url);
    await (await openStore(url, { readOnly: true })).close();
    expect(await formats()).toEqual([{ format: 1 }]);
    await storeEntry(url, "b");
    expect([await entriesIn(url), await formats()]).toEqual([["a", "b"], [{ format: 3 }]]);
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

describe.skipIf(!binDir)("PostgreSQL with TLS", () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  let dir: string;
  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), "onelane certificates-"));
    const [server, client] = ["server", "certified", "stranger"].map((name) => makeCertificate(dir, name));
    // PostgreSQL shows a certificate that "server" has issued, as Node 26 does not look for a root in revocation lists.
    const issued = makeCertificate(dir, "issued", server);
    const openssl = (line) => execFileSync("openssl", line.split(" "), { cwd: dir, stdio: "pipe" });
    openssl(`pkey -in certified.key -aes128 -passout pass:${PASSWORD} -out locked.key`);
    writeFileSync(join(dir, "empty.crt"), "");
    writeFileSync(join(dir, "index"), "");
    writeFileSync(
      join(dir, "ca.conf"),
      "[ca]\ndefault_ca=own\n[own]\ndatabase=index\ndefault_md=sha256\ndefault_crl_days=1",
    );
    const asAuthority = (name, line) => openssl(`ca -config ca.conf -cert ${name}.crt -keyfile ${name}.key ${line}`);
    const lists = ["stranger", "server"].map((name) => asAuthority(name, "-gencrl"));
    writeFileSync(join(dir, "clean.crl"), Buffer.concat(lists));
    asAuthority("server", "-revoke issued.crt");
    asAuthority("server", "-gencrl -out revoked.crl");
    postgres = await startPostgres({
      "server.crt": Buffer.concat([issued, server].map(({ cert }) => readFileSync(cert))),
      "server.key": readFileSync(issued.key),
      "clients.crt": readFileSync(client.cert),
      "postgresql.auto.conf": "ssl = on\nssl_ca_file = 'clients.crt'\n",
      "pg_hba.conf": `local all all password
        host all onelane 127.0.0.1/32 password
        host all scram 127.0.0.1/32 scram-sha-256
        hostssl all encrypted 127.0.0.1/32 trust
        hostnossl all plain 127.0.0.1/32 trust
        hostssl all certified 127.0.0.1/32 cert\n`,
    });
    for (const role of ["encrypted", "plain", "certified", "scram"])
      await postgres.query(`CREATE USER ${role} SUPERUSER PASSWORD '${PASSWORD}'`);
  });
  afterAll(async () => {
    await postgres?.stop();
    rmSync(dir, { recursive: true });
  });
  beforeEach(() => {
    vi.stubEnv("HOME", tempDir());
    for (const name of Object.keys(process.env)) if (name.startsWith("PG")) vi.stubEnv(name, undefined);
  });
  afterEach(() => vi.unstubAllEnvs());

  /** "TLS" or "plain" as PostgreSQL sees the owner's session, or else the error. Words in capitals are variables. */
  async function outcomeOf(settings) {
    let url = await postgres.newStore();
    const variables = [];
    for (const [name, text] of new URLSearchParams(settings)) {
      const value = /\.(crt|key|crl)$/.test(text) ? join(dir, text) : text;
      if (name.startsWith("PG")) variables.push([name, value]);
      else url += `&${name}=${encodeURIComponent(value)}`;
    }
    for (const [name, value] of variables) vi.stubEnv(name, value);
    try {
      await opened(url);
    } catch (error) {
      expect(inspect(error)).not.toContain(PASSWORD);
      return error.message;
    } finally {
      for (const [name] of variables) vi.stubEnv(name, undefined);
    }
    const [{ ssl }] = await postgres.query(
      `SELECT ssl FROM pg_stat_ssl JOIN pg_locks USING (pid)
       WHERE locktype = 'advisory' AND objid = hashtext(current_schema())::oid`,
      url.split("&")[0],
    );
    return ssl ? "TLS" : "plain";
  }

  test.each([
    ["", /^TLS$/],
    ["user=plain", /^plain$/],
    ["sslmode=disable&sslrootcert=absent.crt", /^plain$/],
    ["sslmode=disable&user=encrypted", /no pg_hba.conf entry/],
    ["sslmode=allow", /^plain$/],
    ["sslmode=allow&user=encrypted", /^TLS$/],
    ["sslmode=prefer", /^TLS$/],
    ["sslmode=prefer&sslrootcert=stranger.crt", /^plain$/],
    ["sslmode=require", /^TLS$/],
    ["sslmode=require&uselibpqcompat=true", /^TLS$/],
    ["sslmode=require&user=plain", /no pg_hba.conf entry/],
    ["sslmode=require&sslrootcert=server.crt&host=localhost", /^TLS$/],
    ["sslmode=require&sslrootcert=stranger.crt", /self.signed/],
    ["sslmode=require&sslrootcert=absent.crt", /ENOENT/],
    ["sslmode=verify-ca", /needs a root certificate/],
    ["sslmode=verify-ca&sslrootcert=server.crt&host=localhost", /^TLS$/],
    ["sslmode=verify-ca&sslrootcert=stranger.crt", /self.signed/],
    ["sslmode=verify-full", /self.signed/],
    ["sslmode=verify-full&sslrootcert=server.crt", /^TLS$/],
    ["sslmode=verify-full&sslrootcert=server.crt&host=localhost", /does not match/],
    ["sslrootcert=system", /self.signed/],
    ["sslrootcert=system&sslmode=require", /needs sslmode=verify-full/],
    ["sslnegotiation=direct", /needs sslmode=require/],
    ["ssl=true", /self.signed/],
    ["sslmode=no-verify", /Use require instead/],
    [`sslmode=require?password=${PASSWORD}`, /must be one of disable, allow, prefer, require, verify-ca, verify-full/],
    ["PGSSLMODE=requir", /must be one of/],
    ["PGSSLMODE=disable", /^plain$/],
    ["PGSSLMODE=disable&sslmode=require", /^TLS$/],
    ["PGSSLMODE=verify-full&PGSSLROOTCERT=server.crt", /^TLS$/],
    ["sslmode=verify-full&sslrootcert=server.crt&PGSSLROOTCERT=stranger.crt", /^TLS$/],
    ["user=certified", /requires a valid client certificate/],
    ["user=certified&sslcert=certified.crt", /has no key/],
    ["user=certified&sslcert=certified.crt&sslkey=certified.key", /^TLS$/],
    ["user=certified&PGSSLCERT=certified.crt&PGSSLKEY=certified.key", /^TLS$/],
    [`user=certified&sslcert=certified.crt&sslkey=locked.key&sslpassword=${PASSWORD}`, /^TLS$/],
    ["user=certified&sslcert=certified.crt&sslkey=certified.key&sslcertmode=disable", /requires a valid client/],
    ["sslmode=verify-ca&sslrootcert=empty.crt", /holds no certificate/],
    ["sslmode=verify-ca&sslrootcert=server.crt&sslcrl=clean.crl", /^TLS$/],
    ["sslmode=verify-ca&sslrootcert=server.crt&PGSSLCRL=revoked.crl", /revoked/],
    ["sslmode=verify-ca&sslrootcert=server.crt&sslcrl=empty.crt", /CRL/],
    ["sslmode=verify-full&sslrootcert=server.crt&host=db.test&hostaddr=127.0.0.1", /^TLS$/],
    ["sslmode=verify-full&sslrootcert=server.crt&host=other.test&PGHOSTADDR=127.0.0.1", /does not match/],
    ["sslmode=require&ssl_min_protocol_version=tlsv1.3", /^TLS$/],
    ["sslmode=require&ssl_min_protocol_version=TLSv1.3&ssl_max_protocol_version=TLSv1.2", /no protocols available/],
    ["requiressl=1&user=plain", /no pg_hba.conf entry/],
    ["PGREQUIRESSL=1&user=plain", /no pg_hba.conf entry/],
    ["user=scram&sslmode=require&channel_binding=require", /^TLS$/],
    ["user=scram&sslmode=allow&channel_binding=require", /^TLS$/],
    ["user=scram&sslmode=disable&channel_binding=require", /needs TLS/],
    ["user=scram&sslmode=disable", /^plain$/],
    ["user=scram&channel_binding=disable&require_auth=md5,scram-sha-256", /^TLS$/],
    ["user=scram&require_auth=password", /asks for SCRAM, which require_auth forbids/],
    ["channel_binding=require", /asks for a password in clear text, with no binding/],
    ["PGCHANNELBINDING=require&user=encrypted", /did not authenticate/],
    ["require_auth=!md5,!none", /^TLS$/],
    ["require_auth=none&user=encrypted", /^TLS$/],
    ["PGREQUIREAUTH=!none&user=encrypted", /did not authenticate/],
    ["target_session_attrs=read-write", /^TLS$/],
    ["PGTARGETSESSIONATTRS=standby", /is not standby/],
    ["sslmode=require&supa=base-pooler.x&pgbouncer=true&connect_timeout=15&gssencmode=disable", /^TLS$/],
  ])("%j gives %s", async (settings, outcome) => {
    expect(await outcomeOf(settings)).toMatch(outcome);
  });

  test("the files in ~/.postgresql are the defaults", async () => {
    const folder = join(process.env.HOME, ".postgresql");
    mkdirSync(folder);
    copyFileSync(join(dir, "server.crt"), join(folder, "root.crt"));
    copyFileSync(join(dir, "certified.crt"), join(folder, "postgresql.crt"));
    copyFileSync(join(dir, "certified.key"), join(folder, "postgresql.key"));
    expect(await outcomeOf("sslmode=verify-full&user=certified")).toBe("TLS");
    copyFileSync(join(dir, "stranger.crt"), join(folder, "root.crt"));
    expect(await outcomeOf("sslmode=require")).toMatch(/self.signed/);
  });

  test("a Unix socket has no TLS, whatever the mode", async () => {
    expect(await outcomeOf(`sslmode=verify-ca&host=${postgres.socketDir}`)).toBe("plain");
    vi.stubEnv("PGHOST", postgres.socketDir);
    await opened(`postgres://onelane:${PASSWORD}@/postgres?port=${postgres.port}&sslmode=require`);
  });
});
