/** "host:port", with brackets around an IPv6 address. */
export const showAddress = (host = "?", port = 0) => (host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`);

const LOOPBACK_FOR = new Map(Object.entries({ "0.0.0.0": "127.0.0.1", "::": "::1" }));

/** Where a client on this machine finds a listener. */
export const reachableAddress = (host: string, port: number) => showAddress(LOOPBACK_FOR.get(host) ?? host, port);
