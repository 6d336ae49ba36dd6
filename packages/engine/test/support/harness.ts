import { GrowingWriter } from "../../src/base/protocol/growing-writer.js";
import { Settings, SettingTable } from "../../src/base/settings/settings.js";
import { seededRandom } from "../../src/base/structures/random.js";
import { splitWords } from "../../src/base/text/words.js";
import { createLane } from "../../src/border/create-lane.js";
import { threadProbe } from "../../src/lane/memory/probe.js";
import { MODULES } from "../../src/modules/all.js";
import { showReplies } from "./show.js";

export const START_MS = 1_700_000_000_000;

export { seededRandom };

/** A heap of the engine's own, whose use the test decides. */
export const fakeProbe = (limitBytes, heapBytes = () => 0) => ({
  isShared: false,
  limitBytes,
  heapBytesMax: limitBytes,
  emptyBytes: 0,
  measure: () => ({ heapBytes: heapBytes(), externalBytes: 0 }),
  collectGarbage() {},
});

/** A lane with a clock that only the test moves. */
export function newLane({ settings: given = {}, host = {}, startMs = START_MS, modules = MODULES } = {}) {
  let nowMs = startMs;
  const settings = new Settings(new SettingTable(modules));
  for (const [name, text] of Object.entries(given)) settings.set(name, settings.parse(name, text));
  const logs = [];
  const lane = createLane(
    {
      clock: { monotonicMs: () => performance.now(), unixMs: () => nowMs },
      random: seededRandom(1),
      log: (level, message) => logs.push(`${level}: ${message}`),
      memory: threadProbe({ isShared: true }),
      isServer: false,
      ...host,
    },
    settings,
    modules,
  );
  lane.shared.journal.isRecording = true;

  function connect() {
    const writer = new GrowingWriter();
    const client = lane.connect({
      address: "127.0.0.1:50000",
      localAddress: "127.0.0.1:6379",
      isLocal: true,
      inputBytes: 0,
      outputBytes: 0,
      send: (reply) => writer.writeReply(reply, client.protocol),
      resume() {},
      close() {},
    });
    /** What has arrived since the last look, in the notation of `showReplies`, one reply a line. */
    const read = () => showReplies(writer.take().toString("latin1")).join("\n");
    /** Takes one line, as typed into redis-cli, or a word for each argument. */
    function send(...words) {
      const [name, ...args] = words.length === 1 ? splitWords(words[0]) : words.map(String);
      lane.execute(client, name, args);
      return read();
    }
    return { client, send, read };
  }

  function advanceMs(ms) {
    nowMs += ms;
    lane.tick();
  }

  /** The journal since the last look, as RESP. */
  const takeJournal = () => Buffer.concat(lane.shared.journal.take()?.chunks ?? []).toString("latin1");
  /** The same as lines of words, without the SELECT that opens each batch. */
  const journal = () =>
    showReplies(takeJournal())
      .slice(1)
      .map((line) => line.slice(2, -2).replaceAll('", "', " "));

  return { lane, logs, connect, advanceMs, takeJournal, journal };
}

/** A lane with one client. */
export function newSession(options) {
  const harness = newLane(options);
  return { ...harness, ...harness.connect() };
}
