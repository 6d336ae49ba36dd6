import type { Duplex } from "node:stream";
import { checkOptions } from "../../base/option-types.js";
import { CORE } from "../../border/options.js";
import type { CommandFilter, Fault, FaultOptions, Recording } from "../../border/testing/types.js";
import type { Accept } from "../socket/local-socket.js";
import { ACCEPTING } from "../socket/own-engine.js";
import { Driver } from "./driver.js";
import type { EngineOptions } from "./options.js";
import { RespStream } from "./resp-stream.js";
import { LocalSession, type Session } from "./session.js";

/** Runs Redis's commands, transactions and scripts on data in this thread. Engines share nothing. */
export class Engine implements Disposable {
  readonly #driver: Driver;

  constructor(options: EngineOptions = {}) {
    this.#driver = new Driver(options, "always");
    const accepting = (): Accept => {
      this.#driver.checkOpen();
      return (peer) => this.#driver.accept(peer);
    };
    Object.defineProperties(this, { [CORE]: { value: this.#driver.core }, [ACCEPTING]: { value: accepting } });
  }

  /** Opens a session. `atomic` overrides the engine's option of that name for this session. */
  session(options: { readonly atomic?: boolean } = {}): Session {
    checkOptions(options, { atomic: "boolean" });
    this.#driver.checkOpen();
    return new LocalSession(this.#driver, options.atomic);
  }

  /** Opens a connection that speaks RESP, as a socket to a server would. */
  connect(): Duplex {
    return new RespStream(this.#driver);
  }

  /** Makes commands fail, wait or lose their connection. */
  inject(fault: FaultOptions): Fault {
    return this.#driver.inject(fault);
  }

  /** Records the commands that run from now on, those inside transactions and scripts included. */
  record(filter: CommandFilter = {}): Recording {
    return this.#driver.record(filter);
  }

  /** Expires keys and times out waits now. The engine does so by itself, so call this only after moving its clock. */
  tick(): void {
    this.#driver.tick("all");
  }

  /** Closes every session and connection. */
  close(): void {
    this.#driver.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
