const IS_NODE = process.versions.bun === undefined && process.versions.deno === undefined;

/**
 * Whether the server leaves out its shortcuts through what Node does not document: sockets' handles and V8's flags.
 * `ONELANE_PLAIN=1` asks for that on Node too, which is how the tests reach what other runtimes get.
 */
export const USES_PUBLIC_APIS_ONLY = !IS_NODE || process.platform === "win32" || process.env.ONELANE_PLAIN === "1";
