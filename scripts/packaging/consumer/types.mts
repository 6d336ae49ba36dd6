import { type Server, startServer } from "onelane";
import { Engine } from "onelane/engine";
import { attach, memoryStore } from "onelane/persist";
import { storeContract } from "onelane/persist/contract";

const server: Server = await startServer({ port: 0 });
await server.close();
const withRest = await startServer({ rest: true });
new URL(withRest.rest.url);
await withRest.close();
await (await attach(new Engine(), memoryStore())).close();
console.log(typeof storeContract);
