export { type RestAccess, type Server, type ServerOptions, startServer } from "./embedded/start-server.js";
export type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "./embedded/testing-types.js";
export { type Handle, type OpenOptions, open } from "./open/open.js";
