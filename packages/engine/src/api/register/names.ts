// Some clients look a host up before they connect. An app's hosts often cannot be found from where its tests run.
import dns from "node:dns";
import { REDIS_PORT } from "../../base/addresses.js";
import { isCalledByClient } from "../hooks/callers.js";
import { hook } from "../hooks/sockets.js";
import { currentRegistration } from "./realms.js";

type Callback = (error: null, answer: unknown) => void;

function answerClients(
  owner: object,
  method: string,
  answer: (host: string, done: Callback) => Promise<unknown>,
): void {
  hook(owner, method, "register", ({ args, callee }) =>
    currentRegistration() && isCalledByClient(callee) ? answer(args[0] as string, args.at(-1) as Callback) : undefined,
  );
}

export function answerLookups(): void {
  // ioredis's cluster client connects to whatever it is told, so a name can stand for its own address.
  answerClients(dns, "lookup", async (host, done) => done(null, host));
  answerClients(dns, "resolveSrv", async (name, done) =>
    done(null, [{ name, port: REDIS_PORT, priority: 0, weight: 1 }]),
  );
  // node-redis only wants to know whether the address is a private one.
  answerClients(dns.promises, "lookup", async () => ({ address: "127.0.0.1", family: 4 }));
}
