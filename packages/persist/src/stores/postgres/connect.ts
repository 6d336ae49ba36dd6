import type { Client } from "pg";
import { messageOf, StoreError } from "../../errors.js";
import { loadPackage } from "../../runtime/installation.js";
import { routesTo } from "./tls.js";

const CONNECT_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 30_000;
const KEEP_ALIVE_IDLE_MS = 10_000;

/** The driver gives this error no code. */
const TIMED_OUT = "timeout expired";

function loadDriver(): typeof Client {
  try {
    return loadPackage<{ Client: typeof Client }>("pg").Client;
  } catch (error) {
    const why = messageOf(error).split("\n")[0];
    throw new StoreError(
      "unavailable",
      `The PostgreSQL store needs the package pg, which did not load (${why}). Run "npm install pg"`,
    );
  }
}

/** Connects by the first route that the server accepts. An application name in the URL or PGAPPNAME wins over ours. */
export async function connect(url: string, applicationName: string): Promise<Client> {
  const Driver = loadDriver();
  const failures: string[] = [];
  for (const route of routesTo(url, (connectionString) => new Driver({ connectionString }).host)) {
    const client = new Driver({
      connectionString: route.url,
      fallback_application_name: applicationName,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: QUERY_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_IDLE_MS,
    });
    // An error that has no listener would end the process. The call that is under way fails with it too.
    client.on("error", () => {});
    let hasReachedServer = false;
    client.connection.once("connect", () => {
      hasReachedServer = true;
    });
    try {
      await client.connect();
      return client;
    } catch (error) {
      client.connection.stream.destroy();
      const why = messageOf(error);
      // Another route helps only if the server was there and answered.
      if (!hasReachedServer || why === TIMED_OUT) throw error;
      failures.push(`${why} (${route.isEncrypted ? "with" : "without"} TLS)`);
    }
  }
  throw new Error(failures.join("; "));
}
