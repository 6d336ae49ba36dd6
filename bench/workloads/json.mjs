import { Engine } from "../../dist/engine.js";
import { elapsedMs, inTurns } from "../servers.mjs";

const CALLS = 100_000;
/** Both documents have this many members in use, spread evenly, so that only their size differs. */
const MEMBERS = 10;
const UNDONE = "#!lua flags=atomic\nredis.call('JSON.SET', KEYS[1], ARGV[1], ARGV[2]) return redis.error_reply('undo')";

/** An object of records, of about that many bytes. */
function recordsOf(bytes) {
  const record = (n) => [`user${n}`, { id: n, name: `User ${n}`.padEnd(50), tags: ["a", "b"] }];
  return Array.from({ length: Math.round(bytes / 100) }, (_, n) => record(n));
}

const byDocument = (name, change) => ({
  name,
  unit: "µs",
  isCost: true,
  measure(rounds) {
    const [large, small] = [1e6, 1e3].map((bytes) => {
      const session = new Engine().session();
      const records = recordsOf(bytes);
      const paths = records.filter((_, n) => n % (records.length / MEMBERS) === 0).map(([user]) => `$.${user}.id`);
      session.call("JSON.SET", "k", "$", JSON.stringify(Object.fromEntries(records)));
      const changeAll = () => {
        for (let i = 0; i < CALLS; i++) change(session, paths[i % MEMBERS], i);
      };
      return async () => (1000 * (await elapsedMs(changeAll))) / CALLS;
    });
    return inTurns(rounds, large, small);
  },
});

export const json = {
  title: "One member of a JSON document",
  subject: "Of 1 MB",
  peer: "Of 1 KB",
  workloads: [
    byDocument("JSON.GET", (session, path) => session.call("JSON.GET", "k", path)),
    byDocument("JSON.SET", (session, path, i) => session.call("JSON.SET", "k", path, i)),
    byDocument("JSON.SET, rolled back", (session, path, i) => {
      try {
        session.eval(UNDONE, ["k"], [path, i]);
      } catch (error) {
        if (error.message !== "ERR undo") throw error;
      }
    }),
  ],
};
