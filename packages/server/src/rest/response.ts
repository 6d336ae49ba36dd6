import type { ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { setImmediate } from "node:timers/promises";

/** A client that takes nothing of its response for this long is dropped. */
const STALL_MS = 30_000;

const CONTENT_TYPES = {
  json: "application/json; charset=utf-8",
  resp2: "application/octet-stream",
  events: "text/event-stream; charset=utf-8",
};

/** Gathers text, so that a short response is one write with its length. */
export class Response {
  private text = "";
  private encoding: BufferEncoding = "utf8";

  constructor(
    private readonly http: ServerResponse,
    private readonly socket: Socket,
  ) {
    // The previous response on this socket may have left its time-out running.
    socket.setTimeout(0);
  }

  readonly write = (text: string): void => {
    this.text += text;
  };

  begin(status: number, content: keyof typeof CONTENT_TYPES): void {
    this.encoding = content === "resp2" ? "latin1" : "utf8";
    this.http.statusCode = status;
    this.http
      .setHeader("Content-Type", CONTENT_TYPES[content])
      .setHeader("Cache-Control", "no-store")
      .setHeader("X-Content-Type-Options", "nosniff");
  }

  /** Resolves once the client is ready for more, or has gone. */
  async flush(): Promise<void> {
    const { http, text } = this;
    this.text = "";
    if (text === "" || http.write(text, this.encoding)) return;
    await this.until("drain");
    this.socket.setTimeout(0);
    // A quick reader of a long reply must not keep the thread from its other sockets.
    await setImmediate();
  }

  /** Keeps an idle stream alive, since clients and proxies give up on one that is silent. */
  sendComment(): void {
    this.http.write(":\n\n");
  }

  /** Resolves once all has been sent, or the client has gone. */
  end(): Promise<void> {
    const finished = this.until("finish");
    this.http.end(this.text, this.encoding);
    return finished;
  }

  private async until(event: "drain" | "finish"): Promise<void> {
    const { http, socket } = this;
    if (socket.destroyed) return;
    socket.setTimeout(STALL_MS);
    await new Promise<void>((resolve) => {
      const done = () => {
        http.off(event, done);
        socket.off("close", done);
        resolve();
      };
      http.on(event, done);
      socket.on("close", done);
    });
  }
}
