import { resolve } from "node:path";
import {
  allowTarget,
  HALFWAY,
  type SettingValues,
  showAddress,
  type Target,
  unlistTarget,
} from "@onelane/engine/border";
import { withOwner } from "@onelane/persist/internal";
import type { Endpoint } from "../channel/messages.js";
import { OperatorError, withoutFlagAdvice } from "../operator-error.js";
import { restAccessOf } from "../rest/access.js";
import { THREAD_SCRIPTS } from "../supervisor/scripts.js";
import { keepsData, Supervisor } from "../supervisor/supervisor.js";
import { TestControls } from "../testing/test-controls.js";
import { type ServerOptions, settingsFor } from "./options.js";
import type { CommandFilter, Fault, FaultOptions, Recording } from "./testing-types.js";

export type { ServerOptions };

/** What stopping may take beyond `shutdown-timeout`. */
const STOP_MARGIN_MS = 2000;
const TIMER_MS_MAX = 2 ** 31 - 1;

/** What `new Redis()` of `@upstash/redis` takes. */
export interface RestAccess {
  readonly url: string;
  readonly token: string;
}

export interface Server extends AsyncDisposable {
  /** As in "redis://127.0.0.1:50123", or "unix:///tmp/redis.sock" for a server that listens on a socket alone. */
  readonly url: string;
  /** 0 for a server that listens on a socket alone. */
  readonly port: number;
  /** Undefined unless the server was started with `rest`, or with the setting `rest-port` or `rest-token`. */
  readonly rest: RestAccess | undefined;
  /** Resolves when the server next stops, for whatever reason: to the error, if a thread failed. */
  readonly stopped: Promise<Error | undefined>;
  /** Sets the clock, also to the past, and holds it there until `advanceClock` or `reset`. */
  setClock(unixMs: number): Promise<void>;
  /** Moves the clock ahead, for expiry, TIME and the time-outs of blocked clients. Unless it is held, it runs on. */
  advanceClock(ms: number): Promise<void>;
  /** Puts back the data, settings, users and clock of the first start, and ends faults. Clients stay connected. */
  reset(): Promise<void>;
  /** Makes commands fail, wait or lose their connection. It holds for every command that is sent after this call. */
  inject(fault: FaultOptions): Fault;
  /** Records the commands that run from now on, those inside transactions and scripts included. */
  record(filter?: CommandFilter): Recording;
  /** Ends the server with no chance to finish anything, as `kill -9` would. It stays down until `restart`. */
  crash(): Promise<void>;
  /** Stops the server if it is running, and starts it on the same port. Only data in `dir` is kept. */
  restart(): Promise<void>;
  /** Stops the server without losing an acknowledged write, and frees its port and threads. Rejects if it cannot. */
  close(): Promise<void>;
}

const urlOf = ({ kind, host, port }: Endpoint) =>
  kind === "unix" ? `unix://${resolve(host)}` : `redis://${showAddress(host, port)}`;

function explainInUse(error: OperatorError): Error {
  if (error.code === "in-use")
    error.message = `${withoutFlagAdvice(error.message)}. To share one folder between processes, use open in place of startServer`;
  return withOwner(error);
}

/** Its methods are bound, so that they can be destructured, or handed to a test runner's hooks. */
class EmbeddedServer implements Server {
  url = "";
  port = 0;
  rest: RestAccess | undefined;
  stopped!: Promise<Error | undefined>;

  readonly #options: ServerOptions;
  /** From the first start on, with the ports that were picked. */
  #settings: SettingValues;
  #supervisor!: Supervisor;
  readonly #controls = new TestControls(() => this.#isRunning);
  #isRunning = false;
  /** Where the server listens. `onelane/register` lets clients through to these. */
  #targets: Target[] = [];
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(options: ServerOptions) {
    this.#settings = settingsFor(options);
    this.#options = { ...options };
    Object.defineProperty(this, HALFWAY, { value: () => this.#controls.halfwayFailures() });
  }

  async start(): Promise<void> {
    const { seed, onLog = () => {} } = this.#options;
    const supervisor = new Supervisor({
      scripts: THREAD_SCRIPTS,
      settings: this.#settings,
      log: onLog,
      picksFreePort: true,
      seed,
      testing: this.#controls.connect(),
      outages: this.#controls.outageSwitch.connect(),
    });
    this.#supervisor = supervisor;
    this.stopped = supervisor.ended.then(async (error) => {
      this.#isRunning = false;
      this.#controls.takeRecorded();
      await supervisor.terminate();
      return error;
    });
    try {
      const endpoints = await supervisor.ready;
      const [endpoint] = endpoints;
      await supervisor.whileAlive(this.#controls.started);
      this.#isRunning = true;
      this.#targets = endpoints.map(({ kind, host, port }) =>
        kind === "unix" ? { path: resolve(host) } : { host, port },
      );
      for (const target of this.#targets) allowTarget(target);
      this.port = endpoint.port;
      this.url = urlOf(endpoint);
      this.rest = restAccessOf(endpoints, this.#settings);
      const restPort = endpoints.find(({ kind }) => kind === "rest")?.port ?? 0;
      this.#settings = { ...this.#settings, port: this.port, "rest-port": restPort };
    } catch (error) {
      await this.stopped;
      throw explainInUse(error as OperatorError);
    }
  }

  readonly setClock = (unixMs: number): Promise<void> => this.#order(() => this.#controls.setClock(unixMs));

  readonly advanceClock = (ms: number): Promise<void> => this.#order(() => this.#controls.advanceClock(ms));

  readonly reset = (): Promise<void> => this.#order(() => this.#controls.reset());

  readonly inject = (fault: FaultOptions): Fault => this.#controls.inject(fault);

  readonly record = (filter: CommandFilter = {}): Recording => this.#controls.record(filter);

  readonly crash = async (): Promise<void> => {
    // At once, since a `close` may be stuck, and again in turn, since a `restart` may be about to start a server.
    await Promise.all([this.#terminate(), this.#inTurn(() => this.#terminate())]);
  };

  readonly restart = (): Promise<void> =>
    this.#inTurn(async () => {
      await this.#stop();
      await this.start();
    });

  readonly close = (): Promise<void> =>
    this.#inTurn(async () => {
      await this.#stop();
      for (const target of this.#targets.splice(0)) unlistTarget(target);
    });

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** It waits for its turn but does not hold it, so that a server too busy to answer can still be closed. */
  async #order(send: () => Promise<void>): Promise<void> {
    await this.#lastChange;
    if (!this.#isRunning) throw (await this.stopped) ?? new OperatorError("The server has stopped", "closed");
    await this.#supervisor.whileAlive(send());
  }

  async #stop(): Promise<void> {
    const seconds = this.#settings["shutdown-timeout"];
    const limitMs = Math.min(1000 * seconds + STOP_MARGIN_MS, TIMER_MS_MAX);
    const hasStopped = await this.#supervisor.stopWithin(limitMs);
    if (!hasStopped && keepsData(this.#settings)) {
      throw new OperatorError(
        `The server has not stored its data after ${limitMs} ms, and stops once it has. To end it now, call crash()`,
        "stop-timeout",
      );
    }
    await this.#terminate();
  }

  async #terminate(): Promise<void> {
    await this.#supervisor.terminate();
    await this.stopped;
  }

  /** So that a `close` that overlaps a `restart` leaves no server running. */
  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#lastChange.then(change);
    this.#lastChange = done.catch(() => {});
    return done;
  }
}

/** Starts a server on threads of this process. It installs no signal handler, and never ends the process. */
export function startServer(options: ServerOptions & { rest: true }): Promise<Server & { readonly rest: RestAccess }>;
export function startServer(options?: ServerOptions): Promise<Server>;
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  const server = new EmbeddedServer(options);
  await server.start();
  return server;
}
