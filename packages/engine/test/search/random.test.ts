import { describe, expect, test } from "vitest";
import { SEED, scriptRequest, TIMEOUT_MS } from "../generator/sequences.js";
import { Host } from "../support/host.js";
import { Chance, forSeeds } from "./random/chance.js";
import { alterationOf, anyWrite, creationOf, documentWrite, INDEXES, scan } from "./random/documents.js";
import { anyQuery } from "./random/queries.js";
import { infoField, times } from "./support.js";

/** Reads one RESP2 reply. An error becomes an Error. */
function decode(resp, reading = { at: 0 }) {
  const end = resp.indexOf("\r\n", reading.at);
  const [mark, line] = [resp[reading.at], resp.slice(reading.at + 1, end)];
  reading.at = end + 2;
  if (mark === "+") return line;
  if (mark === "-") return new Error(line);
  const number = Number(line);
  if (mark === ":") return number;
  if (number < 0) return null;
  if (mark === "*") return times(number, () => decode(resp, reading));
  reading.at += number + 2;
  return resp.slice(end + 2, reading.at - 2);
}

class Node extends Host {
  call = (...words) => decode(this.exchange(words.map(String)));

  /** Returns the reply to EXEC. */
  transact(calls) {
    return [["MULTI"], ...calls, ["EXEC"]].map((words) => this.call(...words)).at(-1);
  }

  deleteEveryKey() {
    this.core.tick("all");
    for (const key of this.call("KEYS", "*")) this.call("DEL", key);
  }
}

/** One seed's run. Each of the methods that `STEPS` names changes the data in one way. */
class Story {
  node = new Node();
  replica = new Node(this.node.time);
  /** The indexes that FT.ALTER has given another field. */
  altered = new Set();

  constructor(seed, { keyCount, queryCount }) {
    this.chance = new Chance(seed);
    this.keyCount = keyCount;
    this.queryCount = queryCount;
    this.replica.core.setRole({ name: "replica", isStale: false });
  }

  async begin() {
    await this.node.compact();
    this.fill();
    this.create(INDEXES);
    await this.sync();
  }

  fill() {
    for (const index of INDEXES)
      for (let n = 0; n < this.keyCount; n++)
        this.node.call(...documentWrite(this.chance, index, `${index.name}:${n}`));
  }

  create(indexes) {
    for (const index of indexes) {
      expect(this.node.call(...creationOf(index))).toBe("OK");
      this.altered.delete(index);
    }
  }

  /** `ask` sends the queries. The scan comes after them, since reading a key that has expired deletes it. */
  check(node = this.node, ask = (calls) => calls.map((words) => node.call(...words))) {
    const index = this.chance.pick(INDEXES);
    const isAltered = node === this.node && this.altered.has(index);
    const queries = times(this.queryCount, () => anyQuery(this.chance, index, isAltered));
    const replies = ask(queries.map(({ words }) => words)).slice(-queries.length);
    const documents = scan(node.call, index);
    for (const [at, { words, compare }] of queries.entries()) {
      const request = words.slice(0, -4).join(" ");
      if (replies[at] instanceof Error) expect.fail(`${request}: ${replies[at].message}`);
      const [actual, expected] = compare(replies[at], documents);
      expect(actual, request).toEqual(expected);
    }
  }

  writes() {
    return this.chance.some(6, () => anyWrite(this.chance, this.keyCount));
  }

  replacements() {
    const { chance } = this;
    const index = chance.pick(INDEXES);
    return chance
      .some(3, () => `${index.name}:${chance.below(this.keyCount)}`)
      .flatMap((key) => [["DEL", key], documentWrite(chance, index, key), ["PEXPIRE", key, chance.pick([0, 5, 9999])]]);
  }

  write() {
    for (const words of this.writes()) this.node.call(...words);
  }

  transaction() {
    this.check(this.node, (queries) => this.node.transact([...this.writes(), ...queries]));
  }

  script() {
    this.check(this.node, (queries) => this.node.call(...scriptRequest([...this.writes(), ...queries])));
  }

  /** The queries in it make the indexes take in what is then undone. */
  rollback() {
    const { chance, node } = this;
    const index = chance.pick(INDEXES);
    const queries = INDEXES.map(({ name }) => ["FT.SEARCH", name, "*"]);
    const upheaval = chance.pick([
      [],
      [],
      [["FLUSHALL"], ...INDEXES.map((each) => creationOf(each))],
      [["SWAPDB", 0, 1]],
      [["FT.DROPINDEX", index.name], creationOf(index)],
      [["FT.DROPINDEX", index.name, "DD"], creationOf(index)],
      [creationOf(index, "other"), ["FT.SEARCH", "other", "*"]],
      this.altered.has(index) ? [] : [alterationOf(index)],
    ]);
    // A transaction stops at its first failure, so it gets writes that cannot fail. A script goes on to its end.
    const isScript = chance.oneIn(2);
    const writes = () => (isScript ? this.writes() : this.replacements());
    const calls = [...writes(), ...queries, ...upheaval, ...writes(), ...queries, ...writes()];
    const definitions = () => node.client.lane.modules.save();
    const before = definitions();
    node.call("CLIENT", "ATOMIC", "ON");
    const reply = isScript
      ? node.call(...scriptRequest(calls, { last: "error('the end')" }))
      : node.transact([...calls, ["SELECT", -1]]);
    node.call("CLIENT", "ATOMIC", "OFF");
    expect(reply.message).toMatch(/the end|\(select\) failed/);
    expect(definitions()).toEqual(before);
  }

  wait() {
    this.node.time.nowMs += this.chance.pick([1, 5, 15, 100]);
    this.check(this.replica);
  }

  tick() {
    this.node.core.tick();
  }

  swap() {
    this.node.call("SWAPDB", 0, 1);
    if (this.node.call("DBSIZE") < this.keyCount) this.fill();
  }

  redefine() {
    const { chance, node, altered } = this;
    const index = chance.pick(INDEXES);
    if (!altered.has(index)) {
      expect(node.call(...alterationOf(index))).toBe("OK");
      altered.add(index);
    } else if (chance.oneIn(3)) {
      node.call("FLUSHALL");
      this.create(INDEXES);
      this.fill();
    } else {
      node.call("FT.DROPINDEX", index.name);
      this.create([index]);
    }
  }

  evict() {
    const { node } = this;
    const usedBytes = infoField((line) => node.send(line), "used_memory");
    node.send(`CONFIG SET maxmemory-policy allkeys-random maxmemory ${usedBytes - 500}`);
    node.send("CONFIG SET maxmemory 0");
  }

  async restart() {
    this.node = await this.node.restart();
  }

  sync() {
    return this.replica.syncFrom(this.node);
  }
}

const STEPS = Object.entries({
  write: 12,
  transaction: 3,
  script: 2,
  rollback: 6,
  wait: 5,
  tick: 3,
  swap: 1,
  redefine: 1,
  evict: 1,
  restart: 1,
  sync: 1,
}).flatMap(([name, weight]) => times(weight, () => name));

describe(`random stories (ONELANE_SEED=${SEED})`, { timeout: TIMEOUT_MS }, () => {
  test.each([
    ["a few documents", { keyCount: 12, queryCount: 2, stepCount: 200 }],
    ["so many documents that the index's lists are split", { keyCount: 250, queryCount: 12, stepCount: 12 }],
  ])("every query agrees with a scan of %s", (_, { stepCount, ...size }) =>
    forSeeds(async (seed) => {
      const story = new Story(seed, size);
      await story.begin();
      for (let step = 0; step < stepCount; step++) {
        await story[story.chance.pick(STEPS)]();
        story.check();
      }
    }),
  );

  test("an index whose keys have gone takes the same memory, whatever they have been through", () =>
    forSeeds((seed) => {
      const story = new Story(seed, { keyCount: 60, queryCount: 1 });
      const { node, chance } = story;
      function emptiedBytes() {
        for (const { name } of INDEXES) node.call("FT.SEARCH", name, "*");
        node.deleteEveryKey();
        for (const { name } of INDEXES) expect(node.call("FT.SEARCH", name, "*")).toEqual([0]);
        return infoField((line) => node.send(line), "search_used_memory_indexes");
      }
      story.create(INDEXES);
      story.fill();
      const bytes = emptiedBytes();
      story.fill();
      for (let step = 0; step < 60; step++) {
        story[chance.pick(["write", "transaction", "tick"])]();
        node.time.nowMs++;
      }
      expect(emptiedBytes()).toBe(bytes);
    }));
});
