// How a thread's failure reaches the thread that started it. Only Node passes on an uncaught error whole and unprinted,
// so a thread catches its own, and sends it as a message.
import { type MessagePort, parentPort, type Worker } from "node:worker_threads";

interface Failure {
  readonly type: "failed";
  readonly error: Pick<NodeJS.ErrnoException, "name" | "message" | "stack" | "code">;
}

function fail(thrown: unknown): void {
  const { name, message, stack, code } = (
    thrown instanceof Error ? thrown : new Error(String(thrown))
  ) as Failure["error"];
  (parentPort as MessagePort).postMessage({ type: "failed", error: { name, message, stack, code } } satisfies Failure);
  // Nothing more may run on data that the failure has left half changed. This ends the thread, and not the process.
  process.exit(1);
}

/** Runs a thread's whole life. */
export function runThread(life: () => Promise<unknown>): void {
  process.on("uncaughtException", fail);
  life().catch(fail);
}

export function watchThread<Message extends { readonly type: string }>(
  thread: Worker,
  onMessage: (message: Message) => void,
  onFailure: (error: Error) => void,
): void {
  thread.on("error", onFailure).on("message", (message: Message | Failure) => {
    if (message.type === "failed") onFailure(Object.assign(new Error(), (message as Failure).error));
    else onMessage(message as Message);
  });
}
