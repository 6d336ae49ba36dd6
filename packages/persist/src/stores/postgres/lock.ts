// The advisory lock that keeps a second owner out. There is one for each schema, as each can hold a store. Its keys must
// never change, or owners of different releases would not exclude each other.
import { inUse } from "../../errors.js";
import { describeHolder, type Holder } from "./owner-name.js";
import type { Query } from "./session.js";

const LOCK_ATTEMPTS = 20;

/** The first key is "1LAN". */
const LOCK_CLASS = 0x314c414e;
const TRY_LOCK = `SELECT pg_try_advisory_lock(${LOCK_CLASS}, hashtext($1)) AS locked, pg_backend_pid() AS pid`;
const HOLDER_PID = `SELECT pid FROM pg_locks
  WHERE locktype = 'advisory' AND granted AND classid = ${LOCK_CLASS} AND objid = hashtext($1)::oid
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

const KEEP_ALIVE = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3";
/** TCP sends no keep-alive probe while a reply is unacknowledged, so a busy owner needs a limit of its own. */
const UNACKNOWLEDGED_LIMIT = "SET tcp_user_timeout = 25000";
/** Where PostgreSQL is set to end idle sessions, it would take the lock from an owner that had nothing to write. */
const STAY_WHEN_IDLE = "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'";

/**
 * Returns the server process that now holds the lock, which is freed within half a minute if this machine vanishes.
 * Waits a little, since the lock of a process that was just killed takes a moment to go.
 */
export async function takeLock(query: Query, schema: string, store: string): Promise<number> {
  await query(KEEP_ALIVE);
  await query(STAY_WHEN_IDLE);
  // PostgreSQL before 12 and some platforms lack the setting. A lost connection fails the next query too.
  await query(UNACKNOWLEDGED_LIMIT).catch(() => {});
  for (let attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
    const [{ locked, pid }] = await query<{ locked: boolean; pid: number }>(TRY_LOCK, [schema]);
    if (locked) return pid;
    await query("SELECT pg_sleep(0.05)");
  }
  throw inUse(store, await findHolder(query, schema));
}

/** Ends that server process, but only if it holds the lock: its number may have been used again. */
export async function evictHolder(query: Query, schema: string, backendPid: number | undefined): Promise<void> {
  await query(`SELECT pg_terminate_backend(pid) FROM (${HOLDER_PID} AND pid = $2) holder`, [schema, backendPid]);
}

async function findHolder(query: Query, schema: string): Promise<string | undefined> {
  // The refusal stands even if this role may not read the views.
  const [holder] = await query<Holder>(
    `SELECT pid AS "backendPid", application_name AS "applicationName", host(client_addr) AS "clientAddress"
     FROM pg_stat_activity WHERE pid IN (${HOLDER_PID})`,
    [schema],
  ).catch(() => []);
  return holder && describeHolder(holder);
}
