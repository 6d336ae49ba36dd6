module.exports = () => globalThis.server.close();
