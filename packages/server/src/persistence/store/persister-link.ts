import type { Worker } from "node:worker_threads";
import type { JournalBatch } from "@onelane/engine/border";
import {
  Gauges,
  type LinkEvents,
  type Outcome,
  type StoreCalls,
  type StoreLink,
  startThread,
} from "@onelane/persist/internal";
import { Doorbell } from "../../channel/doorbell.js";
import { ReplyGate } from "../../channel/reply-gate.js";
import { createRingMemory, PAYLOAD_BYTES_MAX, RingWriter } from "../../channel/ring.js";
import { watchThread } from "../../channel/thread.js";
import type { Wiring } from "../../channel/wiring.js";
import { OperatorError } from "../../operator-error.js";
import { collectYoungAfter } from "./litter.js";
import persisterThread from "./persister-thread.js?thread";
import { type FromStore, LOOK_AGAIN_MS, type StoreThreadStart, ToStore } from "./protocol.js";
import { fromMessage, toMessage } from "./transfer.js";

/** The persister is woken once this much has been sent to it, which is a quarter of the ring. */
const QUIET_BYTES_MAX = 256 * 1024;
/** While the ring is full, a batch up to this size waits as a copy, so that its own buffer can be freed young. */
const COPIED_BYTES_MAX = 4 * 2 ** 20;
const LITTER_BYTES_MAX = 4 * 2 ** 20;

interface PendingCall {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** Starts a persister thread, and is the engine's end of the line to it. */
export class PersisterLink implements StoreLink {
  readonly gauges = new Gauges();
  /** Resolves at the thread's first message, by when it has loaded all its code. */
  readonly started: Promise<void>;

  private readonly thread: Worker;
  private readonly ring: RingWriter<ToStore>;
  private readonly calls = new Map<number, PendingCall>();
  private readonly gate: ReplyGate;
  private mustWake = false;
  private wokenAtMs = 0;
  private quietBytes = 0;
  private lastCallId = 0;
  private hasAnswered = false;
  private closing: Promise<void> | undefined;

  constructor(
    { spec, address }: Pick<StoreThreadStart, "spec" | "address">,
    wiring: Wiring,
    private readonly events: LinkEvents,
  ) {
    const doorbell = new Doorbell();
    const ring = createRingMemory();
    const workerData: StoreThreadStart = {
      spec,
      address,
      wiring,
      ring,
      doorbell: doorbell.memory,
      gauges: this.gauges.memory,
    };
    this.gate = new ReplyGate(wiring);
    this.ring = new RingWriter(ring, doorbell);
    this.thread = startThread(persisterThread, { workerData });
    this.started = new Promise((resolve) => this.thread.once("message", () => resolve()));
    watchThread(
      this.thread,
      (message: FromStore) => this.receive(message),
      (error) => {
        // Once the store is open, a fault on that thread ends the server. Until then, only the opening fails.
        if (this.hasAnswered) throw error;
        this.closing ??= Promise.resolve();
        this.rejectCalls(`The store's thread could not start: ${error.message}`);
      },
    );
    this.thread.on("exit", (code) => {
      if (this.closing === undefined) throw new Error(`The persister's thread ended unexpectedly, with code ${code}`);
    });
  }

  call<Name extends keyof StoreCalls>(name: Name, ...args: Parameters<StoreCalls[Name]>): Outcome<Name> {
    if (this.closing !== undefined) return Promise.reject(new OperatorError("The store is closed"));
    const id = ++this.lastCallId;
    this.ring.write(ToStore.Call, id, 0, Buffer.from(JSON.stringify([name, ...args])));
    this.ring.publish();
    return new Promise((resolve, reject) => this.calls.set(id, { resolve, reject })) as Outcome<Name>;
  }

  /** The persister sees it after the next `publish`. */
  send({ chunks, commands }: JournalBatch, timeMs: number, isUrgent: boolean): void {
    const lastKind = isUrgent ? ToStore.UrgentBatch : ToStore.Batch;
    for (let index = 0; index < chunks.length; index++) {
      const chunk = chunks[index];
      const bytes = chunk instanceof Buffer ? chunk : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      for (let at = 0; at < bytes.length; at += PAYLOAD_BYTES_MAX) {
        const end = Math.min(at + PAYLOAD_BYTES_MAX, bytes.length);
        const isLast = end === bytes.length && index === chunks.length - 1;
        const kind = isLast ? lastKind : ToStore.Part;
        if (bytes.length > COPIED_BYTES_MAX) this.ring.writeLasting(kind, commands, timeMs, bytes, at, end);
        else this.ring.write(kind, commands, timeMs, bytes, at, end);
      }
    }
    this.quietBytes += this.ring.unpublishedBytes;
    if (isUrgent || this.quietBytes > QUIET_BYTES_MAX || Math.abs(timeMs - this.wokenAtMs) >= LOOK_AGAIN_MS / 2) {
      this.mustWake = true;
      this.quietBytes = 0;
      this.wokenAtMs = timeMs;
    }
  }

  release(position: number): void {
    this.gate.noteAppended(this.gauges.toFeedPosition(position));
  }

  publish(): void {
    // If the ring has overflowed, the persister is waiting for the rest, so it must be woken.
    this.ring.publish(!this.mustWake && this.ring.overflowBytes === 0);
    this.mustWake = false;
  }

  /** Closes the store without waiting for what is queued, and ends the thread. */
  close(): Promise<void> {
    this.closing ??= this.call("close").finally(async () => {
      await this.thread.terminate();
      this.rejectCalls("The store is closed");
    });
    return this.closing;
  }

  private rejectCalls(reason: string): void {
    for (const { reject } of this.calls.values()) reject(new OperatorError(reason));
  }

  private receive(message: FromStore): void {
    this.hasAnswered = true;
    if (message.type === "news") {
      this.events.tell(message.news);
    } else if (message.type === "chunks-wanted") {
      const chunks = this.events.takeChunks();
      // The chunks are copied, since a thread's first transfer makes V8 drop its optimised code for typed arrays.
      this.thread.postMessage(chunks?.map(toMessage) ?? null);
      for (const { length } of chunks ?? []) collectYoungAfter(length, LITTER_BYTES_MAX);
    } else {
      const call = this.calls.get(message.id);
      this.calls.delete(message.id);
      if (message.type === "result")
        call?.resolve(message.data ? { ...(message.value as object), data: fromMessage(message.data) } : message.value);
      else call?.reject(new OperatorError(message.message, message.code));
    }
  }
}
