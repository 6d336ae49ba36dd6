import { type Server, startServer } from "onelane";
import { CommandError, Engine, type Session } from "onelane/engine";

void startServer().then((server: Server) => server.close());
const engine: Engine = new Engine();
const session: Session = engine.session();
session.call("INCR", "visits") satisfies number | bigint;
new CommandError("SOLDOUT none left").code satisfies string;
