import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { fromByteString, type LogLevel, type Settings } from "@onelane/engine/border";
import type { FromEngineThread, ToEngineThread } from "../channel/messages.js";

const LEVELS = ["debug", "verbose", "notice", "warning", "nothing"];
/** A script can log faster than any terminal prints. Beyond this many lines it waits, so that memory does not grow. */
const UNREAD_LOGS_MAX = 256;
const LOG_LINE_LENGTH_MAX = 16 * 1024;

/** The main thread, as the engine's thread sees it. */
export class MainThread {
  private handle: (message: ToEngineThread) => void = () => {};
  /** Messages that were taken from the port in the middle of a command, and must wait for its end. */
  private readonly deferred: ToEngineThread[] = [];

  constructor(
    private readonly port: MessagePort,
    private readonly orders: MessagePort,
    private readonly unreadLogs: Int32Array,
    private readonly settings: Settings,
  ) {}

  tell(message: FromEngineThread): void {
    this.port.postMessage(message);
  }

  log(level: LogLevel, message: string): void {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(this.settings.values.loglevel)) return;
    const unread = Atomics.add(this.unreadLogs, 0, 1) + 1;
    this.tell({ type: "log", level, message: fromByteString(message.slice(0, LOG_LINE_LENGTH_MAX)) });
    if (unread > UNREAD_LOGS_MAX) Atomics.wait(this.unreadLogs, 0, unread);
  }

  listen(handle: (message: ToEngineThread) => void): void {
    this.handle = handle;
    this.orders.on("message", (message) => {
      this.handleDeferred();
      handle(message);
    });
  }

  /** Takes a message without the event loop, which a script is holding up. */
  poll(): void {
    const message = this.deferred.shift() ?? receiveMessageOnPort(this.orders)?.message;
    if (message !== undefined) this.handle(message);
  }

  /** Whether an order to stop is waiting for the running command to end. */
  isStopWaiting(): boolean {
    const received = receiveMessageOnPort(this.orders);
    if (received !== undefined) {
      this.deferred.push(received.message);
      setImmediate(() => this.handleDeferred());
    }
    return this.deferred.some(({ type }) => type === "stop");
  }

  private handleDeferred(): void {
    for (const message of this.deferred.splice(0)) this.handle(message);
  }
}
