// One process at a time owns a store. A file lock says so across containers, but POSIX drops a process's locks on a file
// when any part of that process closes it, as a copy of the folder does. So the owner also listens on a socket that is
// named after the file, and takes its locks anew, SQLite's too, whenever another process calls there. For callers in
// another container, who cannot reach that socket, it renews the file lock every second.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer, type Server, Socket } from "node:net";
import { hostname, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { inUse, StoreError } from "../../errors.js";
import { hasCode, OWNER_ONLY, removeFile } from "../../runtime/files.js";
import { connect, type Database } from "./driver.js";

/** The lock of a process that was just killed takes a moment to go. */
const LOCK_PATIENCE_MS = 250;
const ANSWER_PATIENCE_MS = 1000;
const RENEWAL_MS = 1000;
/** Taken now, since a test that fakes timers and runs them all would never come to the end of this one. */
const { setInterval, clearInterval } = globalThis;
/** Node 20 pads a name on Linux to the longer length, which Bun refuses. The other runtimes use both. */
const ABSTRACT_NAME_BYTES = [107, 106];

/** An owner on a program's own thread is "silent" while that is busy. */
type Answer = "absent" | "ready" | "silent";

function socketsOf(path: string): string[] {
  const { dev, ino } = statSync(path, { bigint: true });
  const name = `onelane-${createHash("sha256").update(`${dev} ${ino}`).digest("hex").slice(0, 24)}`;
  if (process.platform === "linux") return ABSTRACT_NAME_BYTES.map((bytes) => `\0${name.padEnd(bytes, "-")}`);
  return [process.platform === "win32" ? `\\\\.\\pipe\\${name}` : join(tmpdir(), name)];
}

async function callOwner(path: string, patienceMs: number): Promise<Answer> {
  for (const name of socketsOf(path)) {
    const socket = new Socket();
    const answer = await new Promise<Answer>((resolve) => {
      socket.on("error", () => resolve("absent"));
      socket.on("data", () => resolve("ready"));
      socket.on("end", () => resolve("silent"));
      socket.setTimeout(patienceMs, () => resolve("silent")).connect({ path: name });
    });
    socket.destroy();
    if (answer !== "absent") return answer;
  }
  return "absent";
}

/** It is SQLite's lock on an empty file of its own, because locking the store would keep readers out. Undefined if taken. */
function tryLock(path: string, timeout: number): Database | undefined {
  const lock = connect(`${path}-lock`, { timeout });
  try {
    return lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if (hasCode(error, "SQLITE_BUSY")) return undefined;
    throw error;
  }
}

function refusal(path: string): StoreError {
  return inUse(path, existsSync(`${path}-owner`) ? readFileSync(`${path}-owner`, "utf8").trim() : undefined);
}

/**
 * Whether the store has a live owner, whose locks then stand. Without them, SQLite would take the reader for the first
 * user of the WAL's index, and rebuild that under the owner's feet.
 */
export async function meetOwner(path: string): Promise<boolean> {
  const answer = await callOwner(path, ANSWER_PATIENCE_MS);
  if (answer !== "silent") return answer === "ready";
  const lock = tryLock(path, 0);
  if (lock === undefined) return true;
  lock.close();
  throw new StoreError(
    "unavailable",
    `The program that has the store ${path} is too busy to let a reader in. Try again`,
  );
}

export class Ownership {
  /** Has SQLite take its own locks anew. */
  onCall: () => void = () => {};

  readonly #path: string;
  readonly #lock: Database;
  /** A read that never ends, so that the lock is only ever lowered to a shared one, which keeps other owners out too. */
  readonly #reading: IterableIterator<unknown>;
  readonly #renewal: NodeJS.Timeout;
  #servers: Server[] = [];

  /** `createFile` runs under the lock, if there is no store yet. `address` is where the owner listens for clients. */
  static async take(path: string, address: string | undefined, createFile: () => void): Promise<Ownership> {
    if (existsSync(path) && (await callOwner(path, LOCK_PATIENCE_MS)) !== "absent") throw refusal(path);
    const ownership = new Ownership(path);
    try {
      if (!existsSync(path)) createFile();
      for (const socket of socketsOf(path)) await ownership.#listen(socket);
      const owner = `process ${process.pid} on ${hostname()}${address ? `, which listens on ${address}` : ""}`;
      writeFileSync(`${path}-owner`, `${owner}\n`, { mode: OWNER_ONLY });
      return ownership;
    } catch (error) {
      ownership.#letGo();
      throw error;
    }
  }

  private constructor(path: string) {
    this.#path = path;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      // "wx" never opens a file that exists. Closing one would drop the lock, if this process held it.
      writeFileSync(`${path}-lock`, "", { flag: "wx", mode: OWNER_ONLY });
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    }
    const lock = tryLock(path, LOCK_PATIENCE_MS);
    if (lock === undefined) throw refusal(path);
    this.#lock = lock.unsafeMode().exec("PRAGMA busy_timeout = 0");
    this.#reading = lock.prepare("SELECT count(*) FROM sqlite_schema").pluck().iterate();
    this.#reading.next();
    this.#renewal = setInterval(() => this.#renewLock(), RENEWAL_MS).unref();
  }

  release(): void {
    removeFile(`${this.#path}-owner`);
    this.#letGo();
  }

  #letGo(): void {
    if (!this.#lock.open) return;
    for (const server of this.#servers.splice(0)) server.close();
    clearInterval(this.#renewal);
    this.#reading.return?.();
    this.#lock.close();
  }

  async #listen(path: string): Promise<void> {
    if (path.startsWith("/")) removeFile(path); // Nobody answered there, so a crash has left it.
    const server = createServer((socket) => {
      socket.on("error", () => {}).unref();
      socket.end(this.#lockAnew() ? "\n" : "", () => socket.destroy());
    }).unref();
    try {
      await once(server.listen({ path, exclusive: true }), "listening");
      this.#servers.push(server.on("error", () => {}));
    } catch (error) {
      if (hasCode(error, "EADDRINUSE")) throw refusal(this.#path);
      // A sandbox may allow no socket, which leaves the lock.
    }
  }

  #renewLock(): void {
    try {
      this.#lock.exec(this.#lock.inTransaction ? "ROLLBACK; BEGIN EXCLUSIVE" : "BEGIN EXCLUSIVE");
    } catch {
      // Another process is trying for it. If that has got the store, this one's next commit finds out.
    }
  }

  #lockAnew(): boolean {
    if (this.#servers.length === 0) return false;
    try {
      this.#renewLock();
      this.onCall();
      return true;
    } catch {
      return false;
    }
  }
}
