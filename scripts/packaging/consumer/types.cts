import { type Server, startServer } from "onelane";

void startServer().then((server: Server) => server.close());
