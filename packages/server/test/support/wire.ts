import { once } from "node:events";
import net from "node:net";
import { onTestFinished } from "vitest";
import { splitWords } from "../../../engine/src/base/text/words.js";
import { showReply } from "../../../engine/test/support/show.js";

export const encode = (...words) =>
  `*${words.length}\r\n${words.map((word) => `$${`${word}`.length}\r\n${word}\r\n`).join("")}`;

/** Speaks RESP over a socket, and shows replies in the notation of `showReply`. */
export function speak(socket) {
  let received = "";
  let isClosed = false;
  let onChange = () => {};
  socket.setEncoding("latin1").on("error", () => {});
  socket.on("data", (chunk) => {
    received += chunk;
    onChange();
  });
  socket.on("close", () => {
    isClosed = true;
    onChange();
  });

  /** The next reply, or "closed". With `silenceMs`, "silence" if none comes in that time. One read at a time. */
  function read({ silenceMs = 0, sorted = false } = {}) {
    return new Promise((resolve) => {
      const finish = (text) => {
        clearTimeout(timer);
        onChange = () => {};
        resolve(text);
      };
      const timer = silenceMs > 0 ? setTimeout(finish, silenceMs, "silence") : undefined;
      onChange = () => {
        const [text, next] = showReply(received, 0, { sorted }) ?? [];
        received = received.slice(next);
        if (text !== undefined || isClosed) finish(text ?? "closed");
      };
      onChange();
    });
  }

  const write = (bytes) => socket.write(bytes, "latin1");

  /** Takes one line, as typed into redis-cli, or a word for each argument. */
  function send(...words) {
    write(encode(...(words.length === 1 ? splitWords(words[0]) : words)));
    return read();
  }

  /** Everything that arrives until the server closes the connection. */
  async function readToEnd() {
    if (!isClosed) await new Promise((resolve) => socket.once("close", resolve));
    return received;
  }

  return { socket, write, read, send, readToEnd, close: () => socket.destroy() };
}

export async function connect(port, cleanUp = onTestFinished) {
  const socket = net.connect({ port, host: "127.0.0.1", noDelay: true });
  await once(socket, "connect");
  cleanUp(() => void socket.destroy());
  return speak(socket);
}
