// One process at a time owns a store. A file lock says so across containers, but POSIX drops a process's locks on a file
// when any part of that process closes it, as a copy of the folder does. So the owner also listens on a socket that is
// named after the file, and takes its locks anew, SQLite's too, whenever another process calls there. For callers in
// another container, who cannot reach that socket, it renews the file lock every second.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { createServer, type Server, Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { StoreError, takenOver } from "../../errors.js";
import { repeat } from "../../runtime/alarm.js";
import { hasCode, OWNER_ONLY, removeFile } from "../../runtime/files.js";
import { connect, type Database } from "./driver.js";
import { checkNoRemoteOwner, OwnerFile, refusal } from "./owner-file.js";

/** The lock of a process that was just killed takes a moment to go. */
const LOCK_PATIENCE_MS = 250;
const ANSWER_PATIENCE_MS = 1000;
const RENEWAL_MS = 1000;
/** macOS takes no longer path for a socket, and Node 20 silently cuts one off. */
const SOCKET_PATH_BYTES_MAX = 103;
/** Node 20 pads a name on Linux to the longer length, which Bun refuses. The other runtimes use both. */
const ABSTRACT_NAME_BYTES = [107, 106];

/** An owner on a program's own thread is "silent" while that is busy. */
type Answer = "absent" | "ready" | "silent";

function socketsOf(path: string): string[] {
  const { dev, ino } = statSync(path, { bigint: true });
  const name = `onelane-${createHash("sha256").update(`${dev} ${ino}`).digest("hex").slice(0, 24)}`;
  if (process.platform === "linux") return ABSTRACT_NAME_BYTES.map((bytes) => `\0${name.padEnd(bytes, "-")}`);
  if (process.platform === "win32") return [`\\\\.\\pipe\\${name}`];
  const usual = join(tmpdir(), name);
  return [Buffer.byteLength(usual) > SOCKET_PATH_BYTES_MAX ? join("/tmp", name) : usual];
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

/**
 * Whether the store has a live owner, whose locks then stand. Without them, SQLite would take the reader for the first
 * user of the WAL's index, and rebuild that under the owner's feet.
 */
export async function meetOwner(path: string): Promise<boolean> {
  await checkNoRemoteOwner(path, false);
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

/** The file lock. The read never ends, so that the lock is only ever lowered to a shared one, which keeps owners out too. */
function holdLock(path: string): { readonly db: Database; readonly reading: IterableIterator<unknown> } {
  try {
    // "wx" never opens a file that exists. Closing one would drop the lock, if this process held it.
    writeFileSync(`${path}-lock`, "", { flag: "wx", mode: OWNER_ONLY });
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  }
  const db = tryLock(path, LOCK_PATIENCE_MS)?.unsafeMode().exec("PRAGMA busy_timeout = 0");
  if (db === undefined) throw refusal(path);
  const reading = db.prepare("SELECT count(*) FROM sqlite_schema").pluck().iterate();
  reading.next();
  return { db, reading };
}

export interface OwnershipOptions {
  /** Where the owner listens for clients. */
  readonly address: string | undefined;
  readonly isRemote: boolean;
  /** Runs under the lock, if there is no store yet. */
  createFile(): void;
}

export class Ownership {
  /** Has SQLite take its own locks anew. */
  onCall: () => void = () => {};

  readonly #path: string;
  readonly #isRemote: boolean;
  readonly #stopRenewing: () => void;
  #lock: ReturnType<typeof holdLock>;
  #file: OwnerFile | undefined;
  #servers: Server[] = [];

  static async take(path: string, { address, isRemote, createFile }: OwnershipOptions): Promise<Ownership> {
    if (existsSync(path) && (await callOwner(path, LOCK_PATIENCE_MS)) !== "absent") throw refusal(path);
    await checkNoRemoteOwner(path, isRemote);
    const ownership = new Ownership(path, isRemote);
    try {
      if (!existsSync(path)) createFile();
      for (const socket of socketsOf(path)) await ownership.#listen(socket);
      ownership.#file = new OwnerFile(path, address, isRemote);
      return ownership;
    } catch (error) {
      ownership.release();
      throw error;
    }
  }

  private constructor(path: string, isRemote: boolean) {
    this.#path = path;
    this.#isRemote = isRemote;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.#lock = holdLock(path);
    this.#stopRenewing = repeat(RENEWAL_MS, () => this.#renew());
  }

  /** Call it before each write. It also keeps the lease of a program that is too busy for its timers. */
  checkLease(): void {
    if (!this.#isRemote) return;
    if (this.#file?.isReplaced) throw takenOver(this.#path);
    this.#file?.renew();
  }

  release(): void {
    if (!this.#lock.db.open) return;
    this.#stopRenewing();
    for (const server of this.#servers.splice(0)) server.close();
    try {
      this.#file?.remove();
    } finally {
      this.#dropLock();
    }
  }

  #dropLock(): void {
    this.#lock.reading.return?.();
    this.#lock.db.close();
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

  #renew(): void {
    if (!existsSync(this.#path)) return; // A new file would make a removal of the folder that is under way fail.
    this.#file?.renew();
    try {
      if (!existsSync(`${this.#path}-lock`)) {
        const lock = holdLock(this.#path);
        this.#dropLock();
        this.#lock = lock;
      }
      const { db } = this.#lock;
      db.exec(db.inTransaction ? "ROLLBACK; BEGIN EXCLUSIVE" : "BEGIN EXCLUSIVE");
    } catch {
      // Another process is trying for it. If that has got the store, this one's next commit finds out.
    }
  }

  #lockAnew(): boolean {
    if (this.#servers.length === 0) return false;
    try {
      this.#renew();
      this.onCall();
      return true;
    } catch {
      return false;
    }
  }
}
