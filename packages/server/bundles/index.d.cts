import type * as api from "./index.js" with { "resolution-mode": "import" };

export type Server = api.Server;
export type ServerOptions = api.ServerOptions;
export declare function startServer(options?: ServerOptions): Promise<Server>;
