import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import pg from "pg";
import { onTestFinished, vi } from "vitest";

const DEBIAN = "/usr/lib/postgresql";
export const PASSWORD = "s3cret-word";

export const binDir = [
  ...process.env.PATH.split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
].find((dir) => existsSync(join(dir, "initdb")));

export const pgbouncer = [...process.env.PATH.split(delimiter), "/usr/sbin"]
  .map((dir) => join(dir, "pgbouncer"))
  .find((path) => existsSync(path));

/** PostgreSQL and PgBouncer refuse to run as root, so root runs them as nobody. */
const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

async function freePort() {
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), "close");
  return port;
}

/** A certificate for 127.0.0.1 and db.test. Without an issuer, it is its own authority. */
export function makeCertificate(dir, name, issuer = undefined) {
  const [key, cert] = [join(dir, `${name}.key`), join(dir, `${name}.crt`)];
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -addext subjectAltName=IP:127.0.0.1,DNS:db.test";
  const signing = issuer ? ["-CA", issuer.cert, "-CAkey", issuer.key] : [];
  execFileSync("openssl", [...request.split(" "), ...signing, "-subj", `/CN=${name}`, "-keyout", key, "-out", cert], {
    stdio: "pipe",
  });
  return { key, cert };
}

/** A private PostgreSQL on loopback, with `files` put in its data folder. */
export async function startPostgres(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), "onelane-postgres-"));
  if (user.uid) chownSync(dir, user.uid, user.gid);
  writeFileSync(join(dir, "password"), PASSWORD);
  const options = { ...user, cwd: dir, stdio: "ignore" };
  const init = ["-D", "data", "-U", "onelane", "--pwfile=password", "-A", "password", "--no-sync", "--no-locale"];
  execFileSync(join(binDir, "initdb"), init, options);
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(dir, "data", name), content, { mode: 0o600 });
    if (user.uid) chownSync(join(dir, "data", name), user.uid, user.gid);
  }

  const port = await freePort();
  const server = spawn(
    join(binDir, "postgres"),
    ["-D", "data", "-h", "127.0.0.1", "-p", port, "-k", dir, "-F"],
    options,
  );
  const url = `postgres://onelane:${PASSWORD}@127.0.0.1:${port}/postgres`;
  const query = async (text, at = url) => {
    const client = new pg.Client(at);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  };
  await vi.waitFor(() => query("SELECT 1"), { timeout: 60_000 });

  let schemas = 0;
  return {
    port,
    url,
    socketDir: dir,
    query,
    async newStore() {
      const schema = `store${++schemas}`;
      await query(`CREATE SCHEMA ${schema}`);
      return `${url}?options=-c%20search_path%3D${schema}`;
    },
    async stop() {
      server.kill("SIGQUIT");
      await once(server, "exit");
      rmSync(dir, { recursive: true });
    },
  };
}

/** A PgBouncer in front of a new database, until the test ends. Gives that database's URLs, through it and not. */
export async function startPgbouncer(postgres, settings) {
  const port = await freePort();
  const database = `pooled${port}`;
  await postgres.query(`CREATE DATABASE ${database}`);
  const dir = mkdtempSync(join(tmpdir(), "onelane-pgbouncer-"));
  if (user.uid) chownSync(dir, user.uid, user.gid);
  const own = { listen_addr: "127.0.0.1", listen_port: port, unix_socket_dir: "", auth_type: "any", ...settings };
  const lines = [
    "[databases]",
    `${database} = host=127.0.0.1 port=${postgres.port} user=onelane password=${PASSWORD}`,
    "[pgbouncer]",
    ...Object.entries(own).map(([name, value]) => `${name} = ${value}`),
  ];
  writeFileSync(join(dir, "pgbouncer.ini"), `${lines.join("\n")}\n`);
  const pooler = spawn(pgbouncer, ["pgbouncer.ini"], { ...user, cwd: dir, stdio: "ignore" });
  const exited = once(pooler, "exit");
  onTestFinished(async () => {
    pooler.kill("SIGKILL");
    await exited;
    rmSync(dir, { recursive: true });
  });
  const url = `postgres://onelane@127.0.0.1:${port}/${database}`;
  await vi.waitFor(() => postgres.query("SELECT 1", url), { timeout: 60_000 });
  return { url, directUrl: postgres.url.replace(/postgres$/, database) };
}
