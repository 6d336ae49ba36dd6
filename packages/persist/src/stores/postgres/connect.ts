import type { Client, ClientConfig } from "pg";
import { messageOf, StoreError } from "../../errors.js";
import { loadPackage } from "../../runtime/installation.js";
import { LoginRefusal, logIn, loginPolicy } from "./login.js";
import { type Parameters, parametersOf } from "./parameters.js";
import { type Route, routesFor } from "./tls.js";

const CONNECT_TIMEOUT_SECONDS = 10;
const QUERY_TIMEOUT_MS = 30_000;
const KEEP_ALIVE_IDLE_SECONDS = 10;
/** Node takes a longer delay for one millisecond. */
const TIMER_MS_MAX = 2 ** 31 - 1;

/** The driver gives this error no code. */
const TIMED_OUT = "timeout expired";

/** What must hold of the session for each `target_session_attrs`. With only one host, the others accept any. */
const SESSION_TESTS = new Map([
  ["read-write", "current_setting('transaction_read_only') = 'off'"],
  ["read-only", "current_setting('transaction_read_only') = 'on'"],
  ["primary", "NOT pg_is_in_recovery()"],
  ["standby", "pg_is_in_recovery()"],
]);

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
  const parameters = parametersOf(url);
  const client = await connectByAnyRoute(parameters, applicationName);
  try {
    await checkSessionKind(client, parameters.target_session_attrs ?? "any");
    return client;
  } catch (error) {
    client.connection.stream.destroy();
    throw error;
  }
}

async function connectByAnyRoute(parameters: Parameters, applicationName: string): Promise<Client> {
  const Driver = loadDriver();
  const policy = loginPolicy(parameters);
  const routes = routesFor(parameters).filter((route) => route !== false || !policy.needsBinding);
  if (routes.length === 0) throw new Error("channel_binding=require needs TLS");
  const failures: string[] = [];
  for (const route of routes) {
    const client = new Driver(driverConfig(parameters, route, applicationName));
    // An error that has no listener would end the process. The call that is under way fails with it too.
    client.on("error", () => {});
    let hasReachedServer = false;
    client.connection.once("connect", () => {
      hasReachedServer = true;
    });
    try {
      await logIn(client, policy);
      return client;
    } catch (error) {
      client.connection.stream.destroy();
      const why = messageOf(error);
      // Another route helps only if the server was there and answered.
      if (!hasReachedServer || why === TIMED_OUT) throw error;
      failures.push(`${why} (${route ? "with" : "without"} TLS)`);
      if (error instanceof LoginRefusal) break;
    }
  }
  throw new Error(failures.join("; "));
}

function driverConfig(parameters: Parameters, route: Route, applicationName: string): ClientConfig {
  const numberOf = (name: keyof Parameters) => (parameters[name] === undefined ? undefined : Number(parameters[name]));
  const connectSeconds = numberOf("connect_timeout") ?? CONNECT_TIMEOUT_SECONDS;
  return {
    host: parameters.hostaddr ?? parameters.host,
    port: numberOf("port"),
    database: parameters.dbname,
    user: parameters.user,
    password: parameters.password,
    options: parameters.options,
    application_name: parameters.application_name,
    fallback_application_name: parameters.fallback_application_name ?? applicationName,
    ssl: route,
    sslnegotiation: route && parameters.sslnegotiation === "direct" ? "direct" : "postgres",
    enableChannelBinding: route !== false && parameters.channel_binding !== "disable",
    connectionTimeoutMillis: Math.min(1000 * connectSeconds, TIMER_MS_MAX),
    keepAlive: numberOf("keepalives") !== 0,
    keepAliveInitialDelayMillis: 1000 * (numberOf("keepalives_idle") ?? KEEP_ALIVE_IDLE_SECONDS),
    query_timeout: numberOf("query_timeout") ?? QUERY_TIMEOUT_MS,
    statement_timeout: numberOf("statement_timeout"),
    lock_timeout: numberOf("lock_timeout"),
    idle_in_transaction_session_timeout: numberOf("idle_in_transaction_session_timeout"),
  };
}

async function checkSessionKind(client: Client, kind: string): Promise<void> {
  const test = SESSION_TESTS.get(kind);
  if (test !== undefined && (await client.query(`SELECT WHERE ${test}`)).rows.length === 0)
    throw new Error(`The server is not ${kind}, as target_session_attrs asks`);
}
