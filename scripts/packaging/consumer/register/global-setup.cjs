const { startServer } = require("onelane");

/** Starts a server in Jest's own process, for tests that may run in others. */
module.exports = async () => {
  globalThis.server = await startServer({ settings: { maxclients: 123 } });
  process.env.SERVER_URL = globalThis.server.url;
};
