// The owner's lock belongs to its session. A pooler in transaction mode passes that session from client to client, so
// the lock would keep nobody out, and would stay when its owner had gone.
import type { Client } from "pg";

/** A busy pool may give a client the same session twice by chance, but hardly so many times. */
const ROUNDS = 4;
/** A pooler in session mode makes a second client wait for as long as it has no session to spare. */
const SECOND_CLIENT_WAIT_MS = 1000;

/**
 * Whether the client's session also serves other clients. Poolers do not tell their mode, so this watches which server
 * process answers: a client that has a session to itself always gets the same one, and a second client never gets that.
 * It only reads, so it leaves nothing behind in a shared session.
 */
export async function sharesSession(client: Client, connectAgain: () => Promise<Client>): Promise<boolean> {
  const ownPid = await backendPid(client);
  // PostgreSQL itself greets a client with its process's number, and a pooler makes one up. The driver's types lack it.
  if (ownPid === (client as Client & { processID: number }).processID) return false;

  // A pool in session mode may be too small for a second client. The first one's answers must then do.
  const second = await connectAgain().catch(() => undefined);
  try {
    for (let round = 0; round < ROUNDS; round++) {
      if (second && (await backendPidSoon(second)) === ownPid) return true;
      // Twice, or two clients could keep in step with a pool that hands out two sessions in turn.
      if ((await backendPid(client)) !== ownPid || (await backendPid(client)) !== ownPid) return true;
    }
    return false;
  } finally {
    // This does not wait, as a silent network would keep the goodbye from ending.
    void second?.end();
    second?.connection.stream.destroy();
  }
}

async function backendPid(client: Client): Promise<number> {
  return (await client.query<{ pid: number }>("SELECT pg_backend_pid() AS pid")).rows[0].pid;
}

/** Undefined if the pooler refuses the query, or keeps it waiting. The latter ends the client, so it waits only once. */
async function backendPidSoon(client: Client): Promise<number | undefined> {
  const timer = setTimeout(() => client.connection.stream.destroy(), SECOND_CLIENT_WAIT_MS);
  const pid = await backendPid(client).catch(() => undefined);
  clearTimeout(timer);
  return pid;
}
