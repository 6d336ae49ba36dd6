import { describe, expect, test } from "vitest";
import { parseSyntax } from "../src/lane/table/syntax.js";
import { newSession } from "./support/harness.js";

describe("HELLO", () => {
  test("logs in, names the connection and switches protocol in one step", () => {
    const { send } = newSession({ settings: { requirepass: "secret" } });
    expect(send("HELLO 3")).toMatch(/^-NOAUTH HELLO must be called/);
    expect(send("hello 3 auth default secret setname w")).toMatch(
      /^map\["server", "redis", "version", "8.8.0", "proto", :3/,
    );
    expect(send("CLIENT GETNAME")).toBe('"w"');
  });

  test.each(["HELLO 4", "HELLO 3 SETNAME", "HELLO 3 SETNAME n AUTH nobody x"])(
    "a refused %s changes nothing",
    (line) => {
      const { send } = newSession();
      expect(send(line)).toMatch(/^-/);
      expect(send("CLIENT GETNAME")).toBe("nil");
    },
  );
});

describe("CLIENT", () => {
  test("LIST shows each client's state, and filters by class", () => {
    const { send, connect, advanceMs } = newSession();
    const other = connect();
    for (const line of ["CLIENT SETNAME worker", "SELECT 3", "SUBSCRIBE a b"]) other.send(line);
    advanceMs(2000);
    expect(send("CLIENT LIST TYPE pubsub")).toMatch(
      /^"id=2 .* name=worker age=2 idle=2 flags=P db=3 sub=2 [^\\]*\\x0a"$/,
    );
  });

  test("KILL takes the clients that pass every filter, and spares the caller unless told", () => {
    const { send, connect, lane } = newSession();
    connect().send("SUBSCRIBE a");
    connect();
    expect(send("CLIENT KILL TYPE normal USER default")).toBe(":1");
    expect([...lane.clients.keys()]).toEqual([1, 2]);
    expect(send("CLIENT KILL ID 1 SKIPME no")).toBe(":1");
    expect([...lane.clients.keys()]).toEqual([2]);
  });

  test("KILL MAXAGE takes the clients that are at least that old", () => {
    const { connect, advanceMs } = newSession();
    advanceMs(5000);
    const { send } = connect();
    expect([send("CLIENT KILL MAXAGE 6"), send("CLIENT KILL MAXAGE 5 SKIPME no")]).toEqual([":0", ":1"]);
  });

  test("REPLY SKIP drops its own reply and the next, and OFF all but pushes", () => {
    const { send } = newSession();
    expect(["CLIENT REPLY SKIP", "INCR n", "INCR n"].map((line) => send(line))).toEqual(["", "", ":2"]);
    expect(["CLIENT REPLY OFF", "NOSUCH", "SUBSCRIBE a"].map((line) => send(line))).toEqual([
      "",
      "",
      '["subscribe", "a", :1]',
    ]);
  });

  test("REPLY SKIP covers a RESET too", () => {
    const { send } = newSession();
    expect(["CLIENT REPLY SKIP", "RESET", "PING"].map((line) => send(line))).toEqual(["", "", "+PONG"]);
  });

  test("UNBLOCK ends a wait as a time-out or an error", () => {
    const { send, connect } = newSession();
    const waiter = connect();
    expect(send("CLIENT UNBLOCK 2")).toBe(":0");
    waiter.send("BLPOP q 0");
    expect(send("CLIENT UNBLOCK 2")).toBe(":1");
    expect(waiter.read()).toBe("nil-array");
    waiter.send("BLPOP q 0");
    send("CLIENT UNBLOCK 2 ERROR");
    expect(waiter.read()).toBe("-UNBLOCKED client unblocked via CLIENT UNBLOCK");
  });

  test("PAUSE WRITE holds writes until its time is up, and lets reads through", () => {
    const { send, connect, advanceMs } = newSession();
    const writer = connect();
    send("CLIENT PAUSE 100 WRITE");
    expect(writer.send("SET k v")).toBe("");
    expect(send("GET k")).toBe("nil");
    advanceMs(100);
    expect(writer.read()).toBe("+OK");
  });

  test("PAUSE 0 holds nothing", () => {
    const { send } = newSession();
    send("CLIENT PAUSE 0");
    expect(send("PING")).toBe("+PONG");
  });

  test("RESET undoes every choice but the library's name", () => {
    const { send, client } = newSession();
    const choices = [
      "SETINFO LIB-NAME lib",
      "SETNAME n",
      "TRACKING ON",
      "NO-TOUCH ON",
      "NO-EVICT ON",
      "ATOMIC ON",
      "REPLY OFF",
    ];
    for (const choice of choices) send(`CLIENT ${choice}`);
    for (const line of ["HELLO 3", "SUBSCRIBE a", "MONITOR", "MULTI"]) send(line);
    expect(send("RESET")).toBe("+RESET");
    expect(send("CLIENT INFO")).toMatch(/ name= .* flags=N db=0 sub=0 .* redir=-1 resp=2 lib-name=lib /);
    expect(client.isAtomic).toBe(false);
  });
});

describe("COMMAND", () => {
  test.each([
    ["lmove", '["lmove", :5, [+write, +denyoom], :1, :2, :1, [+@write, +@list, +@slow]'],
    ["mset", '["mset", :-3, [+write, +denyoom], :1, :-1, :2, [+@write, +@string, +@slow]'],
    ["zunionstore", '["zunionstore", :-4, [+write, +denyoom, +movablekeys], :1, :1, :1,'],
    ["spublish", '["spublish", :3, [+pubsub, +loading, +stale, +fast], :1, :1, :1,'],
  ])("INFO %s agrees with Redis", (name, start) => {
    expect(newSession().send("COMMAND", "INFO", name)).toContain(start);
  });

  test("GETKEYSANDFLAGS finds keys wherever the options put them", () => {
    const { send } = newSession();
    expect(send("COMMAND GETKEYSANDFLAGS SORT a STORE b")).toBe('[["a", [+RO, +access]], ["b", [+OW, +update]]]');
    expect(send("COMMAND GETKEYS XREAD COUNT 1 STREAMS a b 0 0")).toBe('["a", "b"]');
    expect(send("COMMAND GETKEYS ZUNION 3 a")).toBe("-ERR Invalid arguments specified for command");
  });

  test("DOCS joins an option's word to its value", () => {
    expect(newSession().send("COMMAND DOCS scan")).toContain(
      '["name", "pattern", "type", "string", "display_text", "pattern", "token", "MATCH", "flags", [+optional]]',
    );
  });

  test("every command's syntax needs at least as many words as its arity", () => {
    function fewestWords(syntax) {
      if (syntax.kind === "optional") return 0;
      if (syntax.kind === "repeat") return fewestWords(syntax.item);
      if (syntax.kind === "choice") return Math.min(...syntax.options.map(fewestWords));
      return syntax.kind === "sequence" ? syntax.items.reduce((sum, item) => sum + fewestWords(item), 0) : 1;
    }
    const leaves = newSession()
      .lane.commands.all()
      .filter(({ subcommands }) => subcommands === undefined);
    const misfits = leaves.filter(({ name, spec }) => {
      const words = name.split("|").length + fewestWords(parseSyntax(spec.syntax));
      return spec.arity > 0 ? words !== spec.arity : words < -spec.arity;
    });
    expect(misfits.map(({ name }) => name)).toEqual([]);
  });
});

test("an error repeats a misused subcommand as it was typed", () => {
  expect(newSession().send("client Pause 1 all extra")).toBe(
    "-ERR unknown subcommand or wrong number of arguments for 'Pause'. Try CLIENT HELP.",
  );
});
