// Opens a folder, adds a member to a set, and prints the URL and the set's size. It then lives until its input ends.
import { once } from "node:events";
import { connect } from "node:net";
import { open } from "onelane";

const [dir, member = "member", settings = "{}"] = process.argv.slice(2);

/** Without a client library, so that a bundle needs none. */
async function add(url) {
  const { port, password } = new URL(url);
  for (let tries = 0; tries < 1000; tries++) {
    const socket = connect(port, "127.0.0.1").on("error", () => {});
    let replies = "";
    socket.on("data", (text) => {
      replies += text;
    });
    socket.write(`AUTH ${password}\r\nSADD members ${member}\r\nSCARD members\r\nQUIT\r\n`);
    await new Promise((resolve) => socket.on("close", () => setTimeout(resolve, 20)));
    const size = /^\+OK\s+:\d\s+:(\d+)/.exec(replies)?.[1];
    if (size !== undefined) return Number(size);
  }
}

async function main() {
  const { url, stopped } = await open(dir, { settings: JSON.parse(settings) });
  void stopped.then(({ code }) => console.log(JSON.stringify({ stopped: code })));
  console.log(JSON.stringify({ url, size: await add(url) }));
  await once(process.stdin.resume(), "end");
}

main().catch(({ code, message }) => console.log(JSON.stringify({ code, message })));
