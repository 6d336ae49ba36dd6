import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LATEST_VERSION } from "../../src/data/codec/format.js";
import { loadSnapshotChunk } from "../../src/data/rdb/loaders.js";
import { startSnapshot } from "../../src/data/rdb/snapshot.js";
import { Replayer } from "../../src/lane/dispatch/replayer.js";
import { START_MS, seededRandom } from "../support/harness.js";
import { ALL_COMMANDS, callOf, EXCLUDED, GENERATED } from "./commands.js";
import { itemsOf, show } from "./contents.js";
import { Player } from "./player.js";
import {
  callAround,
  fillingOf,
  runs,
  SEED,
  scriptRequest,
  sequenceAround,
  sequences,
  stepOf,
  TIMEOUT_MS,
} from "./sequences.js";

const bulkText = (resp) => resp.slice(resp.indexOf("\n") + 1, -2);
const commandsIn = (journal) => itemsOf(`*0\r\n${journal}`).map((command) => itemsOf(command).map(bulkText));

describe(`random sequences (ONELANE_SEED=${SEED})`, { timeout: TIMEOUT_MS }, () => {
  test("only commands that exist are excluded", () => {
    expect(ALL_COMMANDS.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(EXCLUDED)));
  });

  test("accounted bytes equal the sum over the keys, and no empty collection stays", () => {
    const property = fc.property(sequences, (steps) => {
      const player = new Player();
      for (const step of steps) {
        player.play(step);
        player.checkInvariants();
      }
    });
    fc.assert(property, runs(30));
  });

  test("replaying the journal into an empty engine, at any later time, gives the same data", () => {
    const property = fc.property(sequences, fc.constantFrom(0, 1e9), (steps, delayMs) => {
      const [player, copy] = [new Player(), new Player(START_MS + delayMs)];
      copy.random = seededRandom(2);
      const replayer = new Replayer(copy.lane);
      for (const [at, step] of steps.entries()) {
        player.play(step);
        for (const command of commandsIn(player.takeJournal())) replayer.apply(command);
        if ((steps.length - 1 - at) % 20 === 0) expect(copy.contents()).toEqual(player.contents());
      }
    });
    fc.assert(property, runs(60));
  });

  test("a snapshot that is taken while commands run holds the data as it was at its start", () => {
    const property = fc.property(sequences, fc.nat(30), fc.boolean(), (steps, startAt, isAtomic) => {
      const [player, copy] = [new Player(), new Player()];
      for (const step of steps.slice(0, startAt)) player.play(step);
      const startMs = player.nowMs;
      const atStart = player.contents(startMs);
      const snapshot = startSnapshot(player.lane, { rdbVersion: LATEST_VERSION });
      const tables = player.lane.keyspace.databases.map(({ table }) => table);
      player.session.request(["CLIENT", "ATOMIC", isAtomic ? "ON" : "OFF"]);
      for (const [at, step] of steps.slice(startAt).entries()) {
        player.play(step);
        // One chunk would hold all of so little data, so the walk is moved on by hand.
        if (at % 5 === 0) for (const table of tables) table.stepWalk();
      }
      for (let chunk = snapshot.next(); chunk !== undefined; chunk = snapshot.next())
        loadSnapshotChunk(copy.lane, chunk);
      expect(copy.contents(startMs)).toEqual(atStart);
      copy.checkInvariants();
    });
    fc.assert(property, runs(60));
  });
});

describe(`atomic mode (ONELANE_SEED=${SEED})`, { timeout: TIMEOUT_MS }, () => {
  const FORMS = {
    transaction: (player, calls, fails) =>
      player.play(stepOf("transaction", fails ? [...calls, ["SELECT", "-1"]] : calls)),
    script: (player, calls, fails) =>
      player.session.request(scriptRequest(calls, { last: fails ? "error('failure')" : undefined })),
  };

  /** Runs each call by itself in plain mode, and reports on those that succeed. */
  function rehearse(player, calls) {
    // Inside one transaction, nobody would be served between the calls.
    for (const { client } of [...player.lane.blocking.all()]) player.lane.disconnect(client);
    return calls.flatMap((words) => {
      const { changeCount } = player.lane.shared;
      const reply = player.play(stepOf("transaction", [words]));
      const hasFailed = (itemsOf(reply)?.[0] ?? reply).startsWith("-");
      return hasFailed ? [] : [{ words, hasChanged: player.lane.shared.changeCount !== changeCount }];
    });
  }

  /** Returns the calls that changed something and were undone. */
  function checkRollback(setUp, candidates, form) {
    const [rehearsal, plain, atomic] = [new Player(), new Player(), new Player()];
    for (const player of [rehearsal, plain, atomic]) {
      for (const step of setUp) player.play(step);
      player.takeJournal();
    }
    rehearsal.random = seededRandom(3);
    const rehearsed = rehearse(rehearsal, candidates);
    const calls = rehearsed.map(({ words }) => words);
    const run = (player, fails) => {
      player.random = seededRandom(3);
      return show(FORMS[form](player, calls, fails));
    };
    atomic.session.request(["CLIENT", "ATOMIC", "ON"]);

    const before = atomic.exactState();
    expect(run(atomic, true)).toMatch(/^-EXECABORT Transaction rolled back .* \(select\) failed|^-ERR .*failure/);
    expect(atomic.exactState()).toEqual(before);
    expect(atomic.takeJournal()).toBe("");
    atomic.checkInvariants();

    expect(run(atomic, false)).toBe(run(plain, false));
    expect(atomic.exactState()).toEqual(plain.exactState());
    expect(atomic.takeJournal()).toBe(plain.takeJournal());
    return rehearsed.filter(({ hasChanged }) => hasChanged).map(({ words }) => words);
  }

  const writes = GENERATED.filter(({ flags }) => flags.includes("write"));
  test.each(writes.map((spec) => [spec.name, spec]))("%s is undone by a failure, and kept without one", (_, spec) => {
    const some = fc.array(fc.oneof(callOf([spec]), callAround(spec.group)), { maxLength: 15, size: "max" });
    // A filling in the middle makes a key change its form inside the work that is undone.
    const calls = fc.tuple(some, fc.oneof(fc.constant([]), fillingOf(spec.group)), some).map((lists) => lists.flat());
    let undoneCount = 0;
    const property = fc.property(
      sequenceAround(spec.group, 25),
      calls,
      fc.constantFrom(...Object.keys(FORMS)),
      (...inputs) => {
        const undone = checkRollback(...inputs);
        undoneCount += undone.filter((words) => `${words.join("|").toLowerCase()}|`.startsWith(`${spec.name}|`)).length;
      },
    );
    for (let round = 0; round < 100 && undoneCount === 0; round++)
      fc.assert(property, runs(2, SEED + writes.indexOf(spec) + 1000 * round));
    expect(undoneCount, "calls that changed something").toBeGreaterThan(0);
  });
});
