import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { NO_CONNECTION } from "../src/base/protocol/connection.js";
import { err } from "../src/base/protocol/errors.js";
import { OK } from "../src/base/protocol/reply.js";
import { setting } from "../src/base/settings/definition.js";
import { integer } from "../src/base/settings/kinds.js";
import { defineCommands } from "../src/commands/define.js";
import { LATEST_VERSION } from "../src/data/codec/format.js";
import { ModuleItems, writeModuleString } from "../src/data/codec/modules.js";
import { Editor } from "../src/data/keyspace/editor.js";
import { dumpValue } from "../src/data/rdb/payload.js";
import { keyRange } from "../src/lane/table/key-specs.js";
import { MODULES } from "../src/modules/all.js";
import { MANIFESTS } from "../src/modules/manifests.js";
import { callAround, requestsOf, runs, SEED, sequenceAround, stepOf, TIMEOUT_MS } from "./generator/sequences.js";
import { GROUPS } from "./generator/words.js";
import { Host } from "./support/host.js";

// A whole module. Its type is a counter, and its state is a set of views, each of which mirrors the keys under a prefix.

class Tally {
  type = "tallytype";
  isFromModule = true;
  encoding = "raw";
  bytes = 16;
  isExhausted = false;

  constructor(count = 0) {
    this.count = count;
  }

  clone() {
    return new Tally(this.count);
  }

  write(output) {
    const text = String(this.count);
    return writeModuleString(output, this.type, 1, text.length, [text]);
  }
}

const readTally = (input) =>
  input.once(() => {
    const items = new ModuleItems(input);
    const tally = new Tally(Number(items.string()));
    items.end();
    return tally;
  });

class TallyEditor extends Editor {
  constructor(db, key) {
    super(db, key, Tally, db.getContainer(key, Tally));
  }

  add() {
    const count = ++this.open().count;
    this.changed(this.isUndoable && ((tally) => tally.count--));
    this.finish("tally.add");
    return count;
  }
}

const describeKey = ({ table }, key, value) => `${table.expiryAt(table.find(key))} ${dumpValue(value, LATEST_VERSION)}`;

class View {
  keys = new Map();
  updates = 0;

  constructor(db, prefix) {
    this.db = db;
    this.prefix = prefix;
    this.feed = db.feeds.follow([prefix], this);
  }

  clear() {
    this.keys.clear();
  }

  update(key, value) {
    this.updates++;
    if (value === undefined) this.keys.delete(key);
    else this.keys.set(key, describeKey(this.db, key, value));
  }
}

/** Each view is named, and saved, as "database:prefix". */
class Views {
  byName = new Map();

  constructor(lane) {
    this.lane = lane;
  }

  get bytes() {
    return [...this.byName.values()].reduce((bytes, { keys }) => bytes + 100 + 1000 * keys.size, 0);
  }

  save() {
    return [...this.byName.keys()].sort();
  }

  load(name) {
    const [dbIndex, prefix] = name.split(":");
    this.byName.set(name, new View(this.lane.keyspace.databases[dbIndex], prefix));
    this.lane.shared.recordUndoable(() => this.byName.delete(name));
  }

  drop(name) {
    const view = this.byName.get(name);
    view.db.feeds.unfollow(view.feed);
    this.byName.delete(name);
    this.lane.shared.recordUndoable(() => this.byName.set(name, view));
  }

  replace(names) {
    for (const name of this.save()) this.drop(name);
    for (const name of names) this.load(name);
  }

  commandsToReplace(names) {
    return [...this.save().map((name) => ["VIEW.DROP", name]), ...names.map((name) => ["VIEW.CREATE", name])];
  }

  /** A view of a whole database goes when that is flushed. The others stay. */
  flushed({ index }) {
    if (this.byName.has(`${index}:`)) this.drop(`${index}:`);
  }
}

const SETTINGS = { "views-max": setting(integer(0), "10", "The most views.") };
const viewsOf = ({ lane }) => lane.modules.stateOf(Views);

const VIEWS_MODULE = {
  name: "views",
  listing: { name: "views", version: 1, file: /views\.so$/ },
  aclCategory: "view",
  settings: SETTINGS,
  types: [{ name: "tallytype", readers: { 1: readTally } }],
  state: Views,
  info: { views: (lane) => ({ view_count: viewsOf({ lane }).byName.size }) },
  commands: defineCommands(
    "view",
    [
      {
        name: "tally.add",
        flags: ["write"],
        keys: [keyRange(1, 1, "RW access update")],
        run: ({ db }, [key]) => new TallyEditor(db, key).add(),
      },
      {
        name: "view.create",
        flags: ["write"],
        run(client, [name]) {
          const views = viewsOf(client);
          if (views.byName.size >= client.lane.settings.of(SETTINGS)["views-max"]) throw err("Too many views");
          if (!views.byName.has(name)) views.load(name);
          return OK;
        },
      },
      {
        name: "view.drop",
        flags: ["write"],
        run(client, [name]) {
          if (viewsOf(client).byName.has(name)) viewsOf(client).drop(name);
          return OK;
        },
      },
      {
        name: "view.check",
        arity: 1,
        flags: ["readonly"],
        run(client) {
          for (const { feed } of viewsOf(client).byName.values()) feed.catchUp();
          expectViewsToBeRight(viewsOf(client));
          return OK;
        },
      },
    ].map((spec) => ({ summary: "", arity: 2, ...spec })),
  ),
};

// The tests.

function expectViewsToBeRight({ byName }) {
  for (const [name, { db, prefix, keys }] of byName) {
    const scanned = new Map();
    for (let row = 0; row < db.table.size; row++) {
      const key = db.table.keyAt(row);
      if (key.startsWith(prefix)) scanned.set(key, describeKey(db, key, db.table.valueAt(row)));
    }
    expect([...keys].sort(), name).toEqual([...scanned].sort());
  }
}

class Node extends Host {
  constructor(time, modules = [...MODULES, VIEWS_MODULE]) {
    super(time, modules);
  }

  get views() {
    return viewsOf(this.client);
  }

  expectSameViewsAs(other) {
    for (const node of [this, other]) expect(node.send("VIEW.CHECK")).toBe("+OK");
    const keysOf = ({ views }) => views.save().map((name) => [name, [...views.byName.get(name).keys.keys()].sort()]);
    expect(keysOf(this)).toEqual(keysOf(other));
  }
}

function nodeAfter(...lines) {
  const node = new Node();
  for (const line of lines) node.send(line);
  return node;
}

describe("a module brings", () => {
  test("a type, whose values are copied, dumped, restored and announced like any other", () => {
    const node = nodeAfter("CONFIG SET notify-keyspace-events Ed", "TALLY.ADD t", "COPY t u");
    expect([node.send("TYPE u"), node.send("TALLY.ADD u")]).toEqual(["+tallytype", ":2"]);
    node.send(["RESTORE", "v", "0", dumpValue(new Tally(7), LATEST_VERSION)]);
    expect(node.send("TALLY.ADD v")).toBe(":8");
    expect(["tallytype", "ReJSON-RL"].map((name) => node.core.holdsModuleType(name))).toEqual([true, false]);

    const events = [];
    const listener = node.core.connect({ ...NO_CONNECTION, send: ({ items }) => events.push(items.at(-1)) });
    node.core.execute(listener, "SUBSCRIBE", ["__keyevent@0__:tally.add"]);
    node.send("TALLY.ADD t");
    expect(events.at(-1)).toBe("t");
    node.send("DEL t u v");
    expect(node.core.holdsModuleType("tallytype")).toBe(false);
  });

  test("a setting", () => {
    const node = nodeAfter("CONFIG SET views-max 1", "VIEW.CREATE 0:a");
    expect(node.send("CONFIG GET views-*")).toBe('["views-max", "1"]');
    expect(node.send("VIEW.CREATE 0:b")).toBe("-ERR Too many views");
    expect(node.send("CONFIG SET views-max many")).toMatch(/^-ERR CONFIG SET failed/);
  });

  test("an INFO section, which is shown on request, and its line among the modules", () => {
    const node = nodeAfter("VIEW.CREATE 0:a");
    for (const section of ["views", "modules", "everything"])
      expect(node.send(`INFO ${section}`)).toContain("view_count:1");
    expect(node.send("INFO")).not.toContain("view_count");
    expect(node.send("INFO").match(/module:name=\w+/g)).toEqual([
      "module:name=ReJSON",
      "module:name=search",
      "module:name=views",
    ]);
    expect(node.send("MODULE LIST")).toContain('"name", "views", "ver", :1');
  });

  test("an ACL category", () => {
    const node = new Node();
    const names = '["tally.add", "view.create", "view.drop", "view.check"]';
    expect([node.send("ACL CAT view"), node.send("COMMAND LIST FILTERBY MODULE views")]).toEqual([names, names]);
    node.send("ACL SETUSER default -@view");
    expect(node.send("TALLY.ADD t")).toMatch(/^-NOPERM/);
  });

  test("an ACL category, which holds the HELP of its subcommands too", () => {
    const commands = defineCommands("view", [{ name: "view|list", summary: "", arity: 2, flags: [], run: () => [] }]);
    const node = new Node(undefined, [{ name: "views", aclCategory: "view", commands }]);
    expect(node.send("ACL CAT view")).toBe('["view|help", "view|list"]');
  });

  test("state, which counts as memory", () => {
    const used = (node) => Number(/used_memory:(\d+)/.exec(node.send("INFO memory"))[1]);
    expect(used(nodeAfter("VIEW.CREATE 0:a")) - used(new Node())).toBe(100);
  });

  test("state, which a test's reset puts back", () => {
    const node = nodeAfter("VIEW.CREATE 0:a", "TALLY.ADD a1");
    const baseline = node.core.testing.takeBaseline();
    const data = baseline.copyData();
    for (const line of ["VIEW.DROP 0:a", "VIEW.CREATE 0:b", "SET a2 x", "CONFIG SET views-max 1"]) node.send(line);
    baseline.restore(data);
    node.expectSameViewsAs(nodeAfter("VIEW.CREATE 0:a", "TALLY.ADD a1"));
    expect(node.send("CONFIG GET views-max")).toBe('["views-max", "10"]');
    baseline.restore();
    expect(node.views.save()).toEqual([]);
  });

  test("state, which an engine without the module refuses to drop", async () => {
    const syncing = new Node(undefined, MODULES).syncFrom(nodeAfter("VIEW.CREATE 0:a"));
    await expect(syncing).rejects.toThrow('"onelane-module-views", the state of a module that this release lacks');
  });
});

test("the main thread has the manifest of each module with settings or a listing", () => {
  const shown = (modules) => modules.map(({ name, settings, listing }) => ({ name, settings, listing }));
  expect(shown(MANIFESTS)).toEqual(shown(MODULES.filter(({ settings, listing }) => settings ?? listing)));
});

describe("a feed", () => {
  test("gives a key once however often it has changed, and no key outside its prefix", () => {
    const node = nodeAfter("VIEW.CREATE 0:a", "VIEW.CHECK", "INCR a", "INCR a", "INCR b", "SELECT 1", "INCR a");
    node.send("VIEW.CHECK");
    expect(node.views.byName.get("0:a").updates).toBe(1);
  });

  test("gives the keys that were there before in slices, while others are deleted", () => {
    const node = nodeAfter(`MSET ${Array.from({ length: 60 }, (_, n) => `a${n} v`).join(" ")}`, "VIEW.CREATE 0:a");
    let ticks = 0;
    for (; node.core.nextTickMs <= node.core.nowMs; ticks++) {
      node.core.tick();
      if (ticks < 10) node.send(`DEL a${ticks}`);
    }
    expect(ticks).toBeGreaterThan(10);
    expect(node.views.byName.get("0:a").keys.size).toBe(50);
    expectViewsToBeRight(node.views);
  });

  test("keeps up with a script, and does not pile up the names of its keys", () => {
    const node = nodeAfter("VIEW.CREATE 0:a", "VIEW.CHECK");
    node.send(["EVAL", "for n = 1, 100 do redis.call('SET', 'a' .. n .. string.rep('x', 10000), 1) end", "0"]);
    expect(node.views.byName.get("0:a").keys.size).toBeGreaterThan(90);
  });

  test("lets eviction count what the follower frees, and OOM what it takes", () => {
    const node = nodeAfter("VIEW.CREATE 0:a", "VIEW.CHECK", "CONFIG SET maxmemory 1mb maxmemory-eviction-tenacity 100");
    for (let n = 0; n < 2000; n++) node.send(`SET a${n} v`);
    const keyCount = node.core.keyCount;
    expect(keyCount).toBeLessThan(1000);
    node.send("CONFIG SET maxmemory 900kb maxmemory-policy allkeys-random");
    node.send("PING");
    expect(node.core.keyCount / keyCount).toBeCloseTo(0.87, 1);
  });

  test("empties its follower before a full sync that needs the room", () => {
    const node = nodeAfter("VIEW.CREATE 0:a", "SET a v", "VIEW.CHECK");
    const { keys } = node.views.byName.get("0:a");
    node.core.replaceDataInPlace(() => expect(keys.size).toBe(0));
  });

  test("asks for no tick once its follower has left", () => {
    const node = nodeAfter("VIEW.CREATE 0:a", "VIEW.DROP 0:a");
    node.core.tick();
    for (const line of ["SET a 1", "FLUSHALL"]) node.send(line);
    expect(node.core.nextTickMs).toBe(Infinity);
  });
});

describe(`random sequences (ONELANE_SEED=${SEED})`, { timeout: TIMEOUT_MS }, () => {
  const viewName = fc.constantFrom("0:", "0:s", "0:h", "0:x", "0:j", "0:z", "1:", "1:l");
  const ownCall = fc.oneof(
    fc.tuple(fc.constantFrom("VIEW.CREATE", "VIEW.CREATE", "VIEW.DROP"), viewName),
    fc.tuple(fc.constant("TALLY.ADD"), fc.constantFrom("s1", "st", "ht")),
    fc.constantFrom(["VIEW.CHECK"], ["VIEW.CHECK"], ["FLUSHDB"], ["SWAPDB", "0", "1"]),
    fc.tuple(fc.constant("PEXPIRE"), fc.constantFrom("s1", "st", "h1", "x1", "j1"), fc.constant("5")),
    fc.constant(["HPEXPIRE", "h1", "5", "FIELDS", "1", "a"]),
  );
  const eventAround = (group) =>
    fc.oneof(
      { weight: 4, arbitrary: ownCall.map((words) => stepOf("plain", [words])) },
      {
        weight: 4,
        arbitrary: fc
          .array(fc.oneof(ownCall, callAround(group)), { maxLength: 8, size: "max" })
          .map((calls) => stepOf("rollback", calls)),
      },
      ...["evict", "restart", "sync", "tick", "idle"].map((kind) => fc.constant(stepOf(kind, []))),
    );
  const stories = fc.oneof(
    ...[...GROUPS, "generic"].map((group) =>
      fc
        .tuple(sequenceAround(group, 40), fc.array(eventAround(group), { minLength: 41, maxLength: 41 }))
        .map(([steps, events]) => steps.flatMap((step, at) => [step, events[at]])),
    ),
  );

  test("a module's view is right after rollbacks, expiry, eviction, restarts and full syncs", async () => {
    const seen = { transactions_rolled_back: 0, expired_keys: 0, expired_subkeys: 0, evicted_keys: 0 };
    function countCauses(node) {
      const info = node.send("INFO");
      for (const cause in seen) seen[cause] += Number(new RegExp(`${cause}:(\\d+)`).exec(info)[1]);
    }
    const property = fc.asyncProperty(stories, async (steps) => {
      let node = nodeAfter("VIEW.CREATE 0:");
      await node.compact();
      const replica = new Node(node.time);
      replica.core.setRole({ name: "replica", isStale: false });

      for (const step of steps) {
        node.time.nowMs += step.ms ?? 1;
        if (step.kind === "rollback") {
          const before = node.views.save();
          const calls = [...step.calls, ["VIEW.CHECK"], ["SELECT", "-1"]];
          for (const request of ["CLIENT ATOMIC ON", "MULTI", ...calls, "EXEC", "CLIENT ATOMIC OFF"])
            node.send(request);
          expect(node.views.save()).toEqual(before);
          expect(node.send("VIEW.CHECK")).toBe("+OK");
        } else if (step.kind === "evict") {
          const usedBytes = /used_memory:(\d+)/.exec(node.send("INFO memory"))[1];
          node.send(`CONFIG SET maxmemory-policy allkeys-random maxmemory ${usedBytes - 200}`);
          node.send("CONFIG SET maxmemory 0");
        } else if (step.kind === "restart") {
          const previous = node;
          countCauses(previous);
          node = await node.restart();
          node.expectSameViewsAs(previous);
        } else if (step.kind === "sync") {
          await replica.syncFrom(node);
          replica.expectSameViewsAs(node);
        } else if (step.kind === "idle") {
          node.core.tick("all");
          expectViewsToBeRight(node.views);
        } else if (step.kind === "tick" || step.isIdle) {
          node.core.tick();
        } else {
          for (const request of requestsOf(step)) node.send(request);
        }
      }
      expect(node.send("VIEW.CHECK")).toBe("+OK");
      countCauses(node);
    });
    await fc.assert(property, runs(30));
    for (const [cause, count] of Object.entries(seen)) expect(count, cause).toBeGreaterThan(0);
  });
});
