const { afterEach, mock, test } = require("node:test");

// Node 26 gives each test file a flag that BullMQ garbles when it starts a sandboxed process.
process.execArgv = process.execArgv.filter((flag) => !flag.startsWith("--inspect"));

const { setImmediate } = globalThis;

/** node:test has no way to move the time that also lets promises settle. */
async function advance(ms) {
  for (let left = ms; left > 0; left -= 1000) {
    mock.timers.tick(Math.min(left, 1000));
    await new Promise(setImmediate);
  }
}

const timers = { fake: () => mock.timers.enable({ now: Date.now() }), advance, restore: () => mock.timers.reset() };
require("./cases.cjs")({ test, afterEach, timers });
