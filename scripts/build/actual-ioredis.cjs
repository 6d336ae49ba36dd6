// What the stand-in's `import ... from "ioredis"` becomes. The stand-in is itself what a test has put under that name.
// An alias is avoided by naming the file, but `jest.mock` goes by the file, so Jest must be asked for the real one.
try {
  module.exports = require("@jest/globals").jest.requireActual("ioredis/built/index.js");
} catch {
  module.exports = require("ioredis/built/index.js");
}
