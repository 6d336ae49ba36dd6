export { type Server, type ServerOptions, startServer } from "./embedded/start-server.js";
