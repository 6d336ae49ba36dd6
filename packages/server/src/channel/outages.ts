// An outage that a test injects really closes the server's ports, since only then do clients get ECONNREFUSED.
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";

/** Ample for a thread that never blocks. It only keeps a thread that has died from hanging the test. */
const ANSWER_MS_MAX = 10_000;
const IS_DOWN = 0;
const ANSWERED = 1;

export interface OutageWiring {
  /** Carries the number of each change to the I/O thread, and the text of a failure back. */
  readonly port: MessagePort;
  readonly state: Int32Array;
}

/** The test's side. It outlasts a restart. */
export class OutageSwitch {
  private readonly state = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  private port: MessagePort | undefined;
  private changeCount = 0;

  /** Gives what the I/O thread needs, for each start of the server. */
  connect(): OutageWiring {
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    return { port: port2, state: this.state };
  }

  /**
   * Blocks until a running server has obeyed, because `inject` and `remove` return no promise, and a client may connect
   * straight after them. Returns why the ports could not be opened again, if that is so.
   */
  set(isDown: boolean, isRunning: boolean): string | undefined {
    const { port, state } = this;
    if (Atomics.exchange(state, IS_DOWN, Number(isDown)) === Number(isDown) || port === undefined) return undefined;
    port.postMessage(++this.changeCount);
    if (!isRunning) return undefined;
    for (let answered = Atomics.load(state, ANSWERED); answered < this.changeCount; ) {
      if (Atomics.wait(state, ANSWERED, answered, ANSWER_MS_MAX) === "timed-out") return "The server does not answer";
      answered = Atomics.load(state, ANSWERED);
    }
    return receiveMessageOnPort(port)?.message;
  }
}

/** The I/O thread's side. Call it as soon as the ports are open, so that no client gets in during an outage. */
export function obeyOutages({ port, state }: OutageWiring, server: { close(): void; reopen(): Promise<void> }): void {
  const follow = async () => (Atomics.load(state, IS_DOWN) === 1 ? server.close() : server.reopen());
  let following = follow();
  port.on("message", (change: number) => {
    following = following
      .then(follow)
      .catch((error: Error) => port.postMessage(error.message))
      .then(() => {
        Atomics.store(state, ANSWERED, change);
        Atomics.notify(state, ANSWERED);
      });
  });
}
