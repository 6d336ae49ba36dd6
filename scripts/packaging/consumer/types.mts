import { type Server, startServer } from "onelane";
import { Engine } from "onelane/engine";
import { attach, memoryStore } from "onelane/persist";
import { storeContract } from "onelane/persist/contract";

const server: Server = await startServer({ port: 0 });
await server.close();
await (await attach(new Engine(), memoryStore())).close();
console.log(typeof storeContract);
