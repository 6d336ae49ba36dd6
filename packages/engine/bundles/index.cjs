// Node scans a CommonJS entry for its exports before an import. This one is short, and the bundle is not.
const { CommandError, defineCommand, Engine } = require("./index.bundle.cjs");

module.exports = { CommandError, defineCommand, Engine };
