/** The flags of most CLIENT subcommands. */
export const CLIENT_FLAGS = ["noscript", "loading", "stale"] as const;

/** The flags of commands that show or steer the server, or other clients. */
export const ADMIN_FLAGS = ["admin", ...CLIENT_FLAGS] as const;
