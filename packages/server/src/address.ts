/** "host:port", with brackets around an IPv6 address. */
export const showAddress = (host = "?", port = 0) => (host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`);
