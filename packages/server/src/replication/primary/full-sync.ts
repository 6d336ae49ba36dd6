import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { PORTABLE_VERSION, RdbEnvelope, REDIS_VERSION } from "@onelane/engine/internal";
import type { ServiceContext } from "../../engine/service.js";
import type { StartSnapshot } from "../../engine/snapshot-queue.js";
import { type History, randomId } from "../history.js";
import { STREAM_DB_FIELD } from "../wire.js";
import type { Follower } from "./follower.js";

/** The snapshot waits while a replica has this much of it unread. */
const UNREAD_BYTES_MAX = 2 ** 20;
const POLL_MS = 2;

/** One replica's copy of the RDB. Where it must be told the size first, the copy is gathered in memory. */
class Copy {
  /** When it last had room for more. */
  readyAtMs = performance.now();
  private readonly mark = randomId();
  private readonly gathered: Uint8Array[] = [];
  private size = 0;

  constructor(
    readonly follower: Follower,
    { id, offset }: History,
  ) {
    follower.state = "copying";
    if (follower.usesPsync) follower.sendLine(`+FULLRESYNC ${id} ${offset}`);
    if (follower.greeting.readsEndMark) follower.sendLine(`$EOF:${this.mark}`);
  }

  get isBehind(): boolean {
    const { outputBytes, withheldBytes } = this.follower.connection;
    return outputBytes - withheldBytes > UNREAD_BYTES_MAX;
  }

  add(bytes: Uint8Array): void {
    if (this.follower.greeting.readsEndMark) {
      this.follower.send(bytes);
    } else {
      this.gathered.push(bytes);
      this.size += bytes.length;
      this.follower.charge(bytes.length);
    }
  }

  finish(): void {
    const { follower } = this;
    const { readsEndMark, wantsOnlyRdb } = follower.greeting;
    if (readsEndMark) {
      follower.send(Buffer.from(this.mark));
    } else {
      follower.charge(-this.size);
      follower.sendLine(`$${this.size}`);
      for (const bytes of this.gathered) follower.send(bytes);
    }
    if (wantsOnlyRdb) follower.client.lane.disconnect(follower.client);
    else if (readsEndMark) follower.state = "loading";
    else follower.goOnline();
  }
}

/** Sends one snapshot to some replicas, at the pace of the slowest. */
export class FullSync {
  private copies: Copy[];
  /** Since when a compaction or a save has been waiting for its turn. */
  private awaitedSinceMs = Infinity;

  /** The history must be up to date with the data. */
  constructor(
    private readonly context: ServiceContext,
    private readonly history: History,
    followers: readonly Follower[],
  ) {
    this.copies = followers.map((follower) => new Copy(follower, history));
  }

  async run(start: StartSnapshot): Promise<void> {
    const snapshot = start(PORTABLE_VERSION);
    const aux = { "redis-ver": REDIS_VERSION, [STREAM_DB_FIELD]: String(this.history.dbIndex) };
    const envelope = new RdbEnvelope(PORTABLE_VERSION, aux);
    this.add(envelope.header);
    while (await this.hasTakers()) {
      const chunk = snapshot.next();
      if (chunk === undefined) break;
      envelope.add(chunk);
      this.add(chunk);
    }
    this.add(envelope.trailer());
    for (const copy of this.copies) copy.finish();
    this.context.wake();
  }

  private add(bytes: Uint8Array): void {
    for (const copy of this.copies) copy.add(bytes);
    this.context.wake();
  }

  /** Waits until all that are still connected have room. False if none is. */
  private async hasTakers(): Promise<boolean> {
    await setImmediate();
    for (;;) {
      this.dropSlow();
      this.copies = this.copies.filter(({ follower }) => !follower.client.isClosing);
      if (!this.copies.some((copy) => copy.isBehind)) return this.copies.length > 0;
      await sleep(POLL_MS);
    }
  }

  private dropSlow(): void {
    const { lane, snapshots, wake } = this.context;
    const nowMs = performance.now();
    const patienceMs = 1000 * lane.settings.values["repl-timeout"];
    if (snapshots.isAwaited) this.awaitedSinceMs = Math.min(this.awaitedSinceMs, nowMs);
    for (const copy of this.copies) {
      if (!copy.isBehind) {
        copy.readyAtMs = nowMs;
      } else if (nowMs - Math.min(copy.readyAtMs, this.awaitedSinceMs) > patienceMs) {
        copy.follower.drop("it held up the snapshot for longer than repl-timeout");
        wake();
      }
    }
  }
}
