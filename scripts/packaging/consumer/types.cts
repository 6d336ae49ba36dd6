import { type Server, startServer } from "onelane";
import { Engine } from "onelane/engine";

void startServer().then((server: Server) => server.close());
new Engine().session().call("INCR", "visits") satisfies number | bigint;
