import { resolve } from "node:path";
import { Settings, type SettingValues, settingText } from "@onelane/engine/basics";
import { applySetting } from "../config/configuration.js";
import { Supervisor } from "../supervisor/supervisor.js";

export interface ServerOptions {
  /** The default, 0, takes any free port. */
  readonly port?: number;
  /** The folder that keeps the data. Without one the server is in memory, and touches no file. */
  readonly dir?: string;
  /** Makes SPOP, RANDOMKEY and the other random choices the same in every run. */
  readonly seed?: number;
  /** Any other setting, as the binary takes it: `{ requirepass: "secret", "lua-time-limit": 100 }`. */
  readonly settings?: Readonly<Record<string, string | number | boolean>>;
  /** The server prints nothing by itself. */
  readonly onLog?: (level: "debug" | "verbose" | "notice" | "warning", message: string) => void;
}

export interface Server extends AsyncDisposable {
  /** As in "redis://127.0.0.1:50123". */
  readonly url: string;
  readonly port: number;
  /** Resolves when the server next stops, for whatever reason: to the error, if a thread failed. */
  readonly stopped: Promise<Error | undefined>;
  /** Moves the clock ahead, for expiry, TIME and the time-outs of blocked clients. It keeps running from there. */
  advanceClock(ms: number): Promise<void>;
  /** Ends the server with no chance to finish anything, as `kill -9` would. It stays down until `restart`. */
  crash(): Promise<void>;
  /** Stops the server if it is running, and starts it on the same port. Only data in `dir` is kept. */
  restart(): Promise<void>;
  /** Stops the server without losing a write, and frees its port and threads. */
  close(): Promise<void>;
}

function settingsFor({ port = 0, dir, settings: given = {} }: ServerOptions): SettingValues {
  const settings = new Settings();
  const storage = dir === undefined ? { dir: "", appendonly: "store" in given, save: "" } : { dir };
  for (const [name, value] of Object.entries({ bind: "127.0.0.1", port, ...storage, ...given })) {
    applySetting(settings, name, settingText(value));
  }
  if (settings.values["io-threads"] > 1) throw new RangeError("A server inside another program has one I/O thread");
  return settings.values;
}

class EmbeddedServer implements Server {
  url = "";
  port = 0;
  stopped!: Promise<Error | undefined>;

  readonly #options: ServerOptions;
  #supervisor!: Supervisor;
  #clockOffsetMs = 0;
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(options: ServerOptions) {
    // Once, so that a restart finds the data wherever the process has gone since.
    this.#options = { ...options, dir: options.dir === undefined ? undefined : resolve(options.dir) };
  }

  async start(): Promise<void> {
    const { seed, onLog = () => {} } = this.#options;
    const supervisor = new Supervisor({
      settings: settingsFor({ ...this.#options, port: this.port || this.#options.port }),
      log: onLog,
      picksFreePort: true,
      seed,
      clockOffsetMs: this.#clockOffsetMs,
    });
    this.#supervisor = supervisor;
    this.stopped = supervisor.ended.then(async (error) => {
      await supervisor.terminate();
      return error;
    });
    try {
      const [{ host, port }] = await supervisor.ready;
      this.port = port;
      this.url = `redis://${host.includes(":") ? `[${host}]` : host}:${port}`;
    } catch (error) {
      await this.stopped;
      throw error;
    }
  }

  advanceClock(ms: number): Promise<void> {
    return this.#inTurn(async () => {
      if (!(Number.isFinite(ms) && ms >= 0)) throw new RangeError(`The clock cannot advance by ${ms} ms`);
      await this.#supervisor.advanceClock(ms);
      this.#clockOffsetMs += ms;
    });
  }

  async crash(): Promise<void> {
    // At once, since a `close` may be stuck, and again in turn, since a `restart` may be about to start a server.
    const crashNow = async () => {
      await this.#supervisor.terminate();
      await this.stopped;
    };
    await Promise.all([crashNow(), this.#inTurn(crashNow)]);
  }

  restart(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#stop();
      await this.start();
    });
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.#stop());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #stop(): Promise<void> {
    await this.#supervisor.stop();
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
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  const server = new EmbeddedServer(options);
  await server.start();
  return server;
}
