import { type Server, startServer } from "onelane";
import { CommandError, Engine, type Session } from "onelane/engine";
import { attach, memoryStore } from "onelane/persist";
import { storeContract } from "onelane/persist/contract";

void startServer().then((server: Server) => server.close());
const engine: Engine = new Engine();
const session: Session = engine.session();
session.call("INCR", "visits") satisfies number | bigint;
new CommandError("SOLDOUT none left").code satisfies string;
void attach(new Engine(), memoryStore()).then((persistence) => persistence.close());
console.log(typeof storeContract);
