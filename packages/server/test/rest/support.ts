import { once } from "node:events";
import { connect } from "node:net";
import { onTestFinished } from "vitest";
import { freePort, launch } from "../support/server.js";

export const TOKEN = "s3cr3t-t0k3n";

/** The binary with REST on. `ask` gives a response's status and text, and `post` sends a value as JSON. */
export async function launchRest(flags = [], options = {}) {
  const restPort = await freePort();
  const server = await launch(["--rest-port", restPort, "--rest-token", TOKEN, ...flags], options);
  const url = `http://127.0.0.1:${restPort}`;
  const request = (path, { token = TOKEN, headers = {}, ...rest } = {}) =>
    fetch(url + path, { headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers }, ...rest });
  async function ask(path, init = {}) {
    const response = await request(path, init);
    return `${response.status} ${await response.text()}`;
  }
  return {
    ...server,
    rest: { url, token: TOKEN },
    request,
    ask,
    post: (path, value, init = {}) => ask(path, { method: "POST", body: JSON.stringify(value), ...init }),
    /** A socket that has been sent the head of a request, and reads nothing by itself. */
    async open(line, ...headers) {
      const socket = connect(restPort, "127.0.0.1").on("error", () => {});
      onTestFinished(() => void socket.destroy());
      await once(socket, "connect");
      socket.write(headOf(line, ...headers));
      return socket;
    },
  };
}

export const headOf = (line, ...headers) =>
  [`${line} HTTP/1.1`, "Host: localhost", `Authorization: Bearer ${TOKEN}`, ...headers, "", ""].join("\r\n");

/** Gives what a socket has received so far. */
export function gather(socket) {
  let text = "";
  socket.on("data", (chunk) => {
    text += chunk;
  });
  return () => text;
}
