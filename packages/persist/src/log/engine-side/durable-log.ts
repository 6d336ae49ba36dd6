import type { EngineCore, StartSnapshot } from "@onelane/engine/border";
import { type AofDisk, REAL_DISK } from "../../aof/disk.js";
import { Cancelled } from "../../errors.js";
import type { StoreFacts, StorePiece } from "../../recovery/read.js";
import { type RecoveryProgress, recover } from "../../recovery/recover.js";
import type { LinkEvents, StoreLink, StoreMark, StoreNews } from "../store-link.js";
import { LogSession } from "./log-session.js";
import { type Report, SnapshotJob } from "./snapshot-job.js";

/** The store's owner reads, verifies and unpacks this many pieces ahead, while the engine applies them. */
const READ_AHEAD = 4;

export interface OpenStore {
  readonly link: StoreLink;
  readonly facts: StoreFacts;
}

export interface LogOptions {
  connect(events: LinkEvents): StoreLink;
  readonly report: Report;
  readonly disk?: AofDisk;
  /** Whether writers can wait for a compaction. Those of an embedded engine may be synchronous, and cannot. */
  readonly holdsWriters?: boolean;
  /** Fingerprints of Redis's files that hold nothing newer than the engine does. */
  readonly supersededFiles?: () => readonly string[];
}

/**
 * Keeps an engine's data in a store, for the server and for `attach`.
 * A session begins in one of two ways: with the store's data put into the engine, or with the engine's data put into
 * the store. So no log is ever appended to data that it did not grow from.
 */
export class DurableLog {
  readonly compaction: SnapshotJob;
  session: LogSession | undefined;

  /** Between sessions, this is the state of the store that the engine's data started from. A dump records it. */
  private origin: StoreMark | undefined;
  private closing: Promise<void> = Promise.resolve();
  private isStopped = false;

  constructor(
    private readonly engine: EngineCore,
    private readonly options: LogOptions,
  ) {
    this.compaction = new SnapshotJob(engine, options.report, "Compaction", (start) => this.compact(start));
  }

  /** Resolves to undefined if `readOnly` is set and there is no store. */
  async open(readOnly: boolean): Promise<OpenStore | undefined> {
    const link: StoreLink = this.options.connect({
      tell: (news) => this.session?.link === link && this.hear(this.session, news),
      takeChunks: () => (this.session?.link === link ? this.session.takeChunks() : null),
    });
    let facts: StoreFacts | undefined;
    try {
      facts = await link.call("open", readOnly);
      return facts && { link, facts };
    } finally {
      if (facts === undefined) await link.close();
    }
  }

  /** Gives a loading engine the store's data, and if `logs`, goes on logging to it. `onProgress` may throw to stop it. */
  async recover(store: OpenStore, logs: boolean, onProgress?: (progress: RecoveryProgress) => void): Promise<void> {
    const staging = this.engine.stage();
    await recover(store.facts.name, readAhead(store.link), staging, onProgress);
    if (store.facts.warning !== undefined) this.options.report("warning", store.facts.warning);
    if (logs) await this.prepare(store);
    this.engine.replaceData(staging, "load");
    this.origin = store.facts;
    if (logs) await this.newSession(store).follow(this.poll);
  }

  /** Makes the store hold the engine's data in place of its own, and logs from then on. */
  overwrite(store: OpenStore): Promise<void> {
    return this.engine.snapshots.run((start) => this.overwriteIn(store, start));
  }

  /** Notes that the data was loaded from a file which holds this state of the store, and later writes too. */
  continueFrom(origin: StoreMark): void {
    this.origin = origin;
  }

  /** Syncs, and gives the last state of the store that the data includes, and whether that state is all of the data. */
  async relation(): Promise<{ readonly mark: StoreMark | undefined; readonly isStored: boolean }> {
    const { session } = this;
    if (session === undefined) return this.closing.then(() => ({ mark: this.origin, isStored: false }));
    const flushing = session.needsSnapshot ? Promise.reject() : session.flush();
    const { accepted } = session.status();
    const [{ status }] = await Promise.allSettled([flushing]);
    const mark = await session.mark();
    // The caller asks about the data as it was at the call, and the store may have taken later writes since.
    return { mark: mark && { ...mark, end: Math.min(mark.end, accepted) }, isStored: status === "fulfilled" };
  }

  /** Resolves once every finished write is synced. If the store's file has been removed, the data is stored anew first. */
  async flush(): Promise<void> {
    const { session, compaction } = this;
    await session?.flush().catch(async (error) => {
      if (!session.isLost) throw error;
      await compaction.settled();
      if (session.isLost) await compaction.run();
      await session.flush();
    });
  }

  /** Holds back or frees writers, and begins a compaction if one is due. Call it whenever the log may have moved. */
  readonly poll = (): void => {
    const { session, compaction } = this;
    session?.checkBacklog();
    if (session?.isCompactionDue && !this.isStopped && compaction.mayRunByItself) compaction.begin();
  };

  /** Syncs what it can, and closes the store. Rejects, once that is closed, if it has not taken the last writes. */
  end(): Promise<void> {
    const { session } = this;
    if (session === undefined) return this.closing;
    session.detach();
    this.session = undefined;
    const closed = this.close(session);
    this.closing = closed.catch(() => {});
    return closed;
  }

  /** Ends the session, and keeps any other from beginning. */
  stop(): Promise<void> {
    this.isStopped = true;
    return this.end();
  }

  private async close(session: LogSession): Promise<void> {
    try {
      if (!session.needsSnapshot) await session.flush();
    } finally {
      this.origin = await session.mark();
      await session.link.close();
      this.engine.wake();
    }
  }

  private async prepare({ link }: OpenStore): Promise<void> {
    await link.call("prepareToWrite", this.engine.settings.values.appendfsync);
    if (this.isStopped) throw new Cancelled();
  }

  private newSession({ link, facts }: OpenStore): LogSession {
    this.session = new LogSession(this.engine, link, facts, this.options.disk ?? REAL_DISK);
    return this.session;
  }

  private hear(session: LogSession, news: StoreNews): void {
    const { report } = this.options;
    const { storeName, failure: earlierFailure } = session;
    if (news.kind === "aof") {
      if (news.place === undefined && !session.isLost)
        report("warning", `The AOF of ${storeName} has been removed, so another is being made`);
      session.setAof(news.place);
    } else if (news.kind === "lost") {
      report("warning", `${storeName} has been removed or replaced, so the data is being stored anew`);
      session.requireSnapshot("loss");
      // The compaction begins a moment later, since this news may come in the middle of a commit.
      void Promise.resolve().then(() => session === this.session && this.compaction.begin());
    } else if (news.kind === "notice") {
      report("notice", news.text);
    } else {
      session.setFailure(news.failure);
      if (news.failure === undefined) report("notice", `${storeName} can be written again, so writes are accepted`);
      else if (earlierFailure === undefined)
        report("warning", `Writes are refused until ${storeName} can be written again: ${news.failure}`);
    }
  }

  private async compact(start: StartSnapshot): Promise<void> {
    if (this.session !== undefined) return this.compactIn(this.session, start);
    await this.closing;
    if (this.isStopped) throw new Cancelled();
    await this.overwriteIn((await this.open(false)) as OpenStore, start);
    // As in Redis, BGREWRITEAOF stores the data once even while the log is off.
    if (!this.engine.settings.values.appendonly) await this.end();
  }

  private async compactIn(session: LogSession, start: StartSnapshot): Promise<void> {
    try {
      await session.compact(start, this.options.supersededFiles?.() ?? null, this.options.holdsWriters ?? false);
    } catch (error) {
      throw session === this.session ? error : new Cancelled();
    }
  }

  private async overwriteIn(store: OpenStore, start: StartSnapshot): Promise<void> {
    const { origin } = this;
    try {
      await this.prepare(store);
      const session = this.newSession(store);
      const following = session.follow(this.poll);
      session.requireSnapshot("overwrite");
      await following;
      await this.compactIn(session, start);
    } catch (error) {
      await this.end().catch(() => {});
      await store.link.close();
      this.origin = origin;
      throw error;
    }
  }
}

async function* readAhead(link: StoreLink): AsyncGenerator<StorePiece> {
  const read = () => {
    const piece = link.call("read");
    piece.catch(() => {}); // A failure surfaces when its turn comes.
    return piece;
  };
  const ahead = Array.from({ length: READ_AHEAD }, read);
  for (let piece = await ahead.shift(); piece !== undefined; piece = await ahead.shift()) {
    ahead.push(read());
    yield piece;
  }
}
