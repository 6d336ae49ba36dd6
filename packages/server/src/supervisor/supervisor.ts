import { EventEmitter, once } from "node:events";
import timers from "node:timers/promises";
import { MessageChannel, type MessagePort, type ResourceLimits, type Worker } from "node:worker_threads";
import { engineShareBytes, type LogLevel, type SettingValues, shareHeapFlags } from "@onelane/engine/border";
import { startThread } from "@onelane/persist/internal";
import type {
  Endpoint,
  EngineStart,
  FromEngineThread,
  FromIoThread,
  IoStart,
  TestStart,
  ToEngineThread,
} from "../channel/messages.js";
import type { OutageWiring } from "../channel/outages.js";
import { watchThread } from "../channel/thread.js";
import { createCommonWiring, declineIoWiring } from "../channel/wiring.js";
import type { ConfigSource } from "../config/configuration.js";
import { OperatorError } from "../operator-error.js";
import { USES_PUBLIC_APIS_ONLY } from "../runtime.js";
import { startLargeThread } from "./large-thread.js";
import type { THREAD_SCRIPTS } from "./scripts.js";

/** Taken now, before a test can put a fake in its place. */
const sleep = timers.setTimeout;

/** How long the last replies may take to reach clients that are slow to read. */
const FAREWELL_MS = 1000;

const ENGINE_LIMITS: ResourceLimits = {
  // Large enough that what a request allocates dies before it is ever copied. Twice as much gains a few percent.
  maxYoungGenerationSizeMb: 24,
  // V8 lets --max-old-space-size override this.
  maxOldGenerationSizeMb: Math.floor(engineShareBytes() / 2 ** 20),
  stackSizeMb: 16,
};

const isOutOfHeap = ({ code }: NodeJS.ErrnoException) => code === "ERR_WORKER_OUT_OF_MEMORY";
const outOfHeap = () =>
  new OperatorError(
    "A thread ran out of heap. Raise it with NODE_OPTIONS=--max-old-space-size=<MiB>, or add memory",
    "too-large",
  );

/** Whether a server with these settings has anything to store when it stops. */
export const keepsData = ({ dir, store }: SettingValues) => dir !== "" || store !== "";

export interface SupervisorOptions {
  readonly scripts: typeof THREAD_SCRIPTS;
  readonly settings: SettingValues;
  readonly config?: ConfigSource;
  readonly clientsMax?: number;
  readonly log: (level: LogLevel, message: string) => void;
  /** Port 0 asks for any free port, and not, as in Redis, for none. */
  readonly picksFreePort?: boolean;
  readonly seed?: number;
  readonly testing?: TestStart;
  readonly outages?: OutageWiring;
}

/** Starts one server's threads, and ends them all when one fails: there is no half-alive state. */
export class Supervisor {
  /** Resolves once the data is loaded, to what the server listens on. */
  readonly ready: Promise<readonly Endpoint[]>;
  /** Resolves once the server has stopped serving, to the error that stopped it, if any. `terminate` then frees it. */
  readonly ended: Promise<Error | undefined>;

  private readonly engine: Worker;
  private readonly orders = new MessageChannel();
  private readonly isTerminated = new Int32Array(new SharedArrayBuffer(4));
  private readonly ioThreads: Worker[] = [];
  private readonly events = new EventEmitter();
  private readonly wiring = createCommonWiring();
  /** Those of the `whileAlive` calls that are under way. */
  private readonly rejecters = new Set<(error: Error) => void>();
  private endCause: Error | undefined;

  constructor(private readonly options: SupervisorOptions) {
    const { settings, config, clientsMax, seed, testing } = options;
    const unreadLogs = new Int32Array(new SharedArrayBuffer(4));
    const channels = Array.from({ length: settings["io-threads"] }, () => new MessageChannel());
    const ioPorts = channels.map(({ port1 }) => port1);
    this.ended = once(this.events, "ended").then(([error]) => error);
    void this.ended.then((error) => {
      this.endCause = error ?? new OperatorError("The server has stopped", "closed");
      for (const reject of this.rejecters) reject(this.endCause);
    });

    const start: EngineStart = {
      wiring: this.wiring,
      orders: this.orders.port2,
      ioPorts,
      settings,
      config,
      clientsMax,
      unreadLogs,
      isTerminated: this.isTerminated,
      seed,
      testing,
    };
    shareHeapFlags();
    const transferList = [start.orders, ...ioPorts, ...(testing ? [testing.port, testing.recordings] : [])];
    // Only a program that embeds servers starts more than one.
    const sharesCode = config === undefined && !USES_PUBLIC_APIS_ONLY;
    this.engine = this.watch(
      startLargeThread(
        options.scripts.engine,
        { workerData: start, transferList, resourceLimits: ENGINE_LIMITS },
        sharesCode,
      ),
      (message: FromEngineThread) => {
        if (message.type === "log") {
          // First, or a listener that throws would leave the engine waiting for it.
          Atomics.sub(unreadLogs, 0, 1);
          Atomics.notify(unreadLogs, 0);
          options.log(message.level, message.message);
        } else if (message.type === "stopped") {
          void this.closeConnections();
        } else {
          this.events.emit(message.type);
        }
      },
    );
    this.ready = this.whileAlive(this.start(channels.map(({ port2 }) => port2)));
  }

  /** Stops as SHUTDOWN does. Rejects, and goes on serving, if accepted writes cannot be stored. */
  async stop(signal?: "SIGINT" | "SIGTERM"): Promise<void> {
    this.tell({ type: "stop", signal });
    const listening = new AbortController();
    const refused = once(this.events, "stop-refused", { signal: listening.signal }).then(() => {
      throw new OperatorError("The server did not stop, because it could not store its data", "stop-refused");
    });
    await Promise.race([this.ended, refused]).finally(() => listening.abort());
  }

  /** Like `stop`, but resolves to false once the time is up. The server then still stops as soon as it can. */
  stopWithin(ms: number): Promise<boolean> {
    const timing = new AbortController();
    const timeUp = sleep(ms, false, { signal: timing.signal });
    return Promise.race([this.stop().then(() => true), timeUp]).finally(() => timing.abort());
  }

  /** Rejects if the server stops first. */
  whileAlive<T>(work: Promise<T>): Promise<T> {
    // A race with `ended` would leave a reaction on it for each call, for as long as the server lives.
    return new Promise((resolve, reject) => {
      if (this.endCause !== undefined) reject(this.endCause);
      this.rejecters.add(reject);
      work.then(resolve, reject).finally(() => this.rejecters.delete(reject));
    });
  }

  /** Ends the threads wherever they are. With several I/O threads, end the process instead: they share descriptors. */
  async terminate(): Promise<void> {
    this.events.emit("ended");
    Atomics.store(this.isTerminated, 0, 1);
    // The engine goes first, since it may be writing to a socket that an I/O thread would close under it.
    await this.engine.terminate();
    await Promise.all(this.ioThreads.map((thread) => thread.terminate()));
    this.orders.port1.close();
  }

  private async start([firstPort, ...otherPorts]: MessagePort[]): Promise<readonly Endpoint[]> {
    const endpoints = await this.startIoThread(firstPort, undefined);
    // REST stays on the first thread, which keeps the counts for its limits.
    const shared = endpoints.filter(({ kind }) => kind !== "rest");
    if (shared.every(({ fd }) => fd !== undefined)) {
      await Promise.all(otherPorts.map((port) => this.startIoThread(port, shared)));
    } else if (otherPorts.length > 0) {
      this.options.log("warning", "io-threads is lowered to 1, because threads cannot share a listener on this system");
      for (const port of otherPorts) declineIoWiring(port);
    }
    this.tell({ type: "listening", port: endpoints.find(({ kind }) => kind === "tcp")?.port ?? 0 });
    await once(this.events, "ready");
    return endpoints;
  }

  private startIoThread(enginePort: MessagePort, shared: readonly Endpoint[] | undefined): Promise<Endpoint[]> {
    const { settings, picksFreePort = false, outages } = this.options;
    const start: IoStart = { wiring: this.wiring, enginePort, settings, picksFreePort, shared, outages };
    return new Promise((resolve) => {
      const onMessage = (message: FromIoThread) => message.type === "listening" && resolve(message.endpoints);
      const transferList = [enginePort, ...(outages ? [outages.port] : [])];
      this.ioThreads.push(
        this.watch(startThread(this.options.scripts.io, { workerData: start, transferList }), onMessage),
      );
    });
  }

  private async closeConnections(): Promise<void> {
    const closed = this.ioThreads.map((thread) => {
      thread.postMessage("stop");
      return new Promise((resolve) => thread.once("message", resolve));
    });
    await Promise.race([Promise.all(closed), sleep(FAREWELL_MS, undefined, { ref: false })]);
    this.events.emit("ended");
  }

  private watch<Message extends FromEngineThread | FromIoThread>(
    thread: Worker,
    onMessage: (message: Message) => void,
  ): Worker {
    watchThread(thread, onMessage, (error) => this.events.emit("ended", isOutOfHeap(error) ? outOfHeap() : error));
    thread.on("exit", (code) => this.events.emit("ended", new Error(`A thread ended unexpectedly, with code ${code}`)));
    return thread;
  }

  private tell(message: ToEngineThread): void {
    this.orders.port1.postMessage(message);
  }
}
