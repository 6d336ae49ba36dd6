// Every way of embedding Onelane. It has no top-level await, so that it can be bundled to CommonJS too.
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer } from "onelane";
import { Engine } from "onelane/engine";
import { attach } from "onelane/persist";

const INCR = "return redis.call('INCR', 'starts')";

async function countWithAttach() {
  const dir = mkdtempSync("data-");
  let count;
  for (const compacts of [true, false, false]) {
    const engine = new Engine();
    const persistence = await attach(engine, dir);
    count = engine.session().eval(INCR);
    if (compacts) await persistence.compact();
    await persistence.close();
  }
  return count;
}

/** For replies that are short enough to arrive in one piece. */
async function send({ port }, line) {
  const socket = connect(port, "127.0.0.1");
  socket.write(`${line}\r\n`);
  const [reply] = await once(socket, "data");
  socket.destroy();
  return String(reply);
}

async function compact(server) {
  await send(server, "BGREWRITEAOF");
  for (let tries = 0; tries < 1200; tries++) {
    const info = await send(server, "INFO persistence");
    if (/aof_rewrite_in_progress:0.*aof_last_bgrewrite_status:ok.*aof_rewrites:1/s.test(info)) return;
    await sleep(50);
  }
  throw new Error("The compaction did not finish");
}

async function countWithServer() {
  const server = await startServer({ dir: mkdtempSync("data-") });
  const increment = () => send(server, `EVAL "${INCR}" 0`);
  await increment();
  await compact(server);
  await increment();
  await server.crash();
  await server.restart();
  const reply = await increment();
  await server.close();
  return reply.slice(1).trim();
}

async function main() {
  console.log(`Engine: ${new Engine().session().eval("return cjson.decode(ARGV[1]).n * 2", [], ['{"n":21}'])}`);
  console.log(`attach: ${await countWithAttach()}`);
  console.log(`startServer: ${await countWithServer()}`);
}

main();
