import type { Client, QueryResultRow } from "pg";
import { closed, isStoreError, messageOf, StoreError } from "../../errors.js";
import { Alarm } from "../../runtime/alarm.js";
import { withoutSecrets } from "../spec.js";
import { connect } from "./connect.js";
import { sharesSession } from "./pooler.js";

const GOODBYE_TIMEOUT_MS = 1000;
const RECONNECT_MS = 250;

export type Query = <Row extends QueryResultRow>(text: string, values?: unknown[]) => Promise<Row[]>;

/** Runs on each new connection before anything else does. `isShared` tells whether a pooler lends the session to others. */
export type Prepare = (query: Query, isShared: () => Promise<boolean>) => Promise<void>;

/** One connection at a time, used by one job at a time. After any failure the next job gets a new one. */
export class Session {
  readonly name: string;
  readonly #url: string;
  readonly #applicationName: string;
  readonly #prepare: Prepare;
  #client: Client | undefined;
  #lastJob: Promise<unknown> = Promise.resolve();
  #isClosed = false;
  #reconnection: Alarm | undefined;

  constructor(url: string, applicationName: string, prepare: Prepare) {
    this.name = withoutSecrets(url);
    this.#url = url;
    this.#applicationName = applicationName;
    this.#prepare = prepare;
  }

  run<T>(job: (query: Query) => Promise<T>): Promise<T> {
    const result = this.#lastJob.then(() => this.#run(job));
    this.#lastJob = result.catch(() => {});
    return result;
  }

  /** From now on a lost connection is made anew without waiting for a job. */
  stayConnected(): void {
    // A failure sets the alarm again, and the next job meets it too.
    this.#reconnection = new Alarm(() => this.run(async () => {}).catch(() => {}));
  }

  async close(): Promise<void> {
    this.#reconnection?.clear();
    this.#reconnection = undefined;
    await this.#lastJob;
    this.#isClosed = true;
    await this.#disconnect();
  }

  async #run<T>(job: (query: Query) => Promise<T>): Promise<T> {
    if (this.#isClosed) throw closed(this.name);
    try {
      const client = this.#client ?? (await this.#connect());
      holdProcess(client, true);
      const result = await job(queryOn(client));
      holdProcess(client, false);
      return result;
    } catch (error) {
      // The driver's error is not passed on, even as a cause: some carry the whole URL.
      const failure = isStoreError(error)
        ? error
        : new StoreError("unavailable", `PostgreSQL at ${this.name} failed: ${messageOf(error)}`);
      if (failure.code !== "refused") await this.#disconnect();
      throw failure;
    }
  }

  async #connect(): Promise<Client> {
    const open = () => connect(this.#url, this.#applicationName);
    const client = await open();
    client.on("error", () => {
      if (this.#client === client) void this.#disconnect();
    });
    this.#client = client;
    await this.#prepare(queryOn(client), () => sharesSession(client, open));
    return client;
  }

  async #disconnect(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    if (client) await sayGoodbye(client);
    this.#reconnection?.set(RECONNECT_MS);
  }
}

async function sayGoodbye(client: Client): Promise<void> {
  holdProcess(client, true);
  // The driver waits for the other end to close, which one that is out of reach never does.
  const timer = setTimeout(() => client.connection.stream.destroy(), GOODBYE_TIMEOUT_MS);
  await client.end();
  clearTimeout(timer);
}

function queryOn(client: Client): Query {
  return async (text, values) => (await client.query(text, values)).rows;
}

/** An idle connection does not keep the process alive. The driver's types leave these two methods out. */
function holdProcess(client: Client, isHeld: boolean): void {
  (client as Client & Record<"ref" | "unref", () => void>)[isHeld ? "ref" : "unref"]();
}
