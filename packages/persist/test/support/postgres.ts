import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import pg from "pg";
import { vi } from "vitest";

const DEBIAN = "/usr/lib/postgresql";
export const PASSWORD = "s3cret-word";

export const binDir = [
  ...process.env.PATH.split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
].find((dir) => existsSync(join(dir, "initdb")));

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

/** A private PostgreSQL on loopback. It refuses to run as root, so root runs it as nobody. */
export async function startPostgres() {
  const dir = mkdtempSync(join(tmpdir(), "onelane-postgres-"));
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(dir, user.uid, user.gid);
  writeFileSync(join(dir, "password"), PASSWORD);
  const options = { ...user, cwd: dir, stdio: "ignore" };
  const init = ["-D", "data", "-U", "onelane", "--pwfile=password", "-A", "password", "--no-sync", "--no-locale"];
  execFileSync(join(binDir, "initdb"), init, options);

  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), "close");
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
