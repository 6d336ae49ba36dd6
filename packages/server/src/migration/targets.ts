import { createHash } from "node:crypto";
import { type EngineCore, GrowingWriter } from "@onelane/engine/border";
import { messageOf } from "@onelane/persist/internal";
import type { TlsReloader } from "../io/tls-reloader.js";
import type { Service } from "../serving/service.js";
import type { Destination } from "./arguments.js";
import { MigrationLink } from "./migration-link.js";
import { CANNOT_CONNECT, Target } from "./target.js";

const CACHED_MAX = 64;
const IDLE_MS_MAX = 10_000;

/** A connection stays logged in, so only a command with the same credentials may use it again. */
function cacheKey({ host, port, credentials }: Destination, usesTls: boolean): string {
  const hash = createHash("sha256");
  for (const word of [host, `${port} ${usesTls}`, ...credentials])
    hash.update(`${word.length} `).update(word, "latin1");
  return hash.digest("hex");
}

/**
 * Logs in and selects the database. Keys are sent only once both have been accepted, or the target would store them
 * in whichever database the connection was in, while this server kept them too.
 */
function greet(target: Target, { credentials, dbIndex }: Destination): void {
  const writer = new GrowingWriter();
  const logsIn = credentials.length > 0;
  if (logsIn) writer.writeCommand("AUTH", credentials);
  writer.writeCommand("SELECT", [dbIndex]);
  target.write(writer.take());
  const refusal = (logsIn ? target.readRefusal() : undefined) ?? target.readRefusal();
  if (refusal === undefined) return;
  target.close();
  throw refusal;
}

/** MIGRATE's connections. They are kept for a while, as keys are moved in many commands, and their thread with them. */
export class Targets implements Service {
  /** The one that was used longest ago is first. */
  private readonly cached = new Map<string, { readonly target: Target; readonly usedAtMs: number }>();
  private thread: MigrationLink | undefined;
  private lastSocketId = 0;

  constructor(
    private readonly engine: EngineCore,
    private readonly tls: TlsReloader,
    private readonly isStopWaiting: () => boolean,
  ) {
    engine.info.add("stats", () => ({ migrate_cached_sockets: this.cached.size }));
  }

  /** Lends a connection that is logged in and in the right database. Throws the reply if there is none to be had. */
  use(destination: Destination, work: (target: Target) => void): void {
    const usesTls = this.engine.settings.values["tls-cluster"];
    const key = cacheKey(destination, usesTls);
    const target = this.reuse(key, destination) ?? this.connect(destination);
    try {
      work(target);
    } finally {
      if (target.isOpen) this.cached.set(key, { target, usedAtMs: performance.now() });
      if (this.cached.size > CACHED_MAX) this.drop(this.cached.keys().next().value as string);
    }
  }

  /** Once a second. */
  sweep(): void {
    for (const [key, { usedAtMs }] of this.cached) if (performance.now() - usedAtMs > IDLE_MS_MAX) this.drop(key);
    if (this.cached.size === 0) void this.stop();
  }

  async stop(): Promise<void> {
    const { thread } = this;
    this.cached.clear();
    this.thread = undefined;
    await thread?.end();
  }

  private reuse(key: string, destination: Destination): Target | undefined {
    const target = this.cached.get(key)?.target;
    this.cached.delete(key);
    if (!target?.isOpen) return undefined;
    target.timeoutMs = destination.timeoutMs;
    try {
      greet(target, destination);
      return target;
    } catch (error) {
      // The other end may have closed it while it was idle. No key has been sent yet, so a new one is safe to try.
      if (target.state === "broken") return undefined;
      throw error;
    }
  }

  private connect(destination: Destination): Target {
    const { host, port, timeoutMs } = destination;
    // Given no host, Node would connect to this machine.
    if (!/^[\w.:%-]{1,255}$/.test(host)) throw CANNOT_CONNECT;
    const target = new Target(this.runningThread(), ++this.lastSocketId, timeoutMs);
    target.connect({ host, port }, this.tls.optionsFor("tls-cluster"));
    greet(target, destination);
    return target;
  }

  /** The system may be out of threads, which is no reason for the server to fail. */
  private runningThread(): MigrationLink {
    try {
      if (this.thread === undefined || this.thread.hasEnded) this.thread = new MigrationLink(this.isStopWaiting);
      return this.thread;
    } catch (error) {
      this.engine.log("warning", `MIGRATE cannot connect: ${messageOf(error)}`);
      throw CANNOT_CONNECT;
    }
  }

  private drop(key: string): void {
    this.cached.get(key)?.target.close();
    this.cached.delete(key);
  }
}
