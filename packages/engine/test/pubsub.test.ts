import { describe, expect, test } from "vitest";
import { newSession } from "./support/harness.js";

/** A session, and a second client that has sent `subscription`. */
function withSubscriber(subscription, options) {
  const session = newSession(options);
  const subscriber = session.connect();
  subscriber.send(subscription);
  return { ...session, subscriber };
}

describe("pub/sub", () => {
  test("a message arrives once for the channel and once for each matching pattern", () => {
    const { send, subscriber } = withSubscriber("SUBSCRIBE news");
    subscriber.send("PSUBSCRIBE n* x*");
    expect(send("PUBLISH news hi")).toBe(":2");
    expect(subscriber.read()).toBe('["message", "news", "hi"]\n["pmessage", "n*", "news", "hi"]');
  });

  test("shard channels are counted and delivered apart from the others", () => {
    const { send, subscriber } = withSubscriber("PSUBSCRIBE *");
    expect(subscriber.send("SSUBSCRIBE news")).toBe('["ssubscribe", "news", :1]');
    expect(send("SPUBLISH news hi")).toBe(":1");
    expect(subscriber.read()).toBe('["smessage", "news", "hi"]');
    expect(send("PUBSUB CHANNELS")).toBe("[]");
    expect(send("PUBSUB SHARDNUMSUB news none")).toBe('["news", :1, "none", :0]');
  });

  test("a bare UNSUBSCRIBE confirms each channel, or null if there is none", () => {
    const { subscriber } = withSubscriber("SUBSCRIBE a b");
    expect(subscriber.send("UNSUBSCRIBE")).toBe('["unsubscribe", "a", :1]\n["unsubscribe", "b", :0]');
    expect(subscriber.send("UNSUBSCRIBE")).toBe('["unsubscribe", nil, :0]');
  });

  test("a RESP2 subscriber is limited to a few commands until its last subscription ends", () => {
    const { subscriber } = withSubscriber("SSUBSCRIBE a");
    expect(subscriber.client.class).toBe("pubsub");
    expect(subscriber.send("PING")).toBe('["pong", ""]');
    expect(subscriber.send("GET k")).toMatch(/^-ERR Can't execute 'get': only/);
    subscriber.send("SUNSUBSCRIBE a");
    expect(subscriber.send("PING")).toBe("+PONG");
  });

  test("a client's message to itself follows the whole reply", () => {
    const { send } = newSession();
    for (const line of ["HELLO 3", "SUBSCRIBE c", "MULTI", "PUBLISH c m", "PING"]) send(line);
    expect(send("EXEC")).toBe('[:1, +PONG]\npush["message", "c", "m"]');
  });

  test("rolled-back work publishes nothing, and committed work everything", () => {
    const { send, subscriber } = withSubscriber("PSUBSCRIBE *", { settings: { "notify-keyspace-events": "E$" } });
    for (const line of ["CLIENT ATOMIC ON", "MULTI", "SET k v", "PUBLISH c m", "INCR k", "EXEC"]) send(line);
    expect(subscriber.read()).toBe("");
    for (const line of ["MULTI", "SET k v", "PUBLISH c m"]) send(line);
    expect(send("EXEC")).toBe("[+OK, :1]");
    expect(subscriber.read()).toBe('["pmessage", "*", "__keyevent@0__:set", "k"]\n["pmessage", "*", "c", "m"]');
  });

  test("a client that has gone leaves no subscription behind", () => {
    const { send, lane, subscriber } = withSubscriber("PSUBSCRIBE *");
    lane.disconnect(subscriber.client);
    expect(send("PUBSUB NUMPAT")).toBe(":0");
    expect(lane.pubsub.bytes).toBe(0);
  });

  test("a request for more subscriptions than a client may hold adds none of them", () => {
    const { send } = newSession();
    const name = "x".repeat(2 ** 20);
    expect(send("SUBSCRIBE", "small", ...Array(256).fill(name))).toMatch(/^-ERR Subscriptions may hold at most/);
    expect(send("PUBSUB CHANNELS")).toBe("[]");
  });

  test("a subscriber is dropped when its user loses the channel, and only then", () => {
    const { send, connect } = newSession();
    send("ACL SETUSER ann on nopass +@all &a &b");
    const ann = connect();
    ann.send("AUTH ann x");
    ann.send("SUBSCRIBE a");
    send("ACL SETUSER ann resetchannels &a");
    expect(send("PUBLISH a m")).toBe(":1");
    send("ACL SETUSER ann resetchannels &b");
    expect(send("PUBLISH a m")).toBe(":0");
  });
});

describe("keyspace notifications", () => {
  test("only the chosen classes are published, on the chosen kinds of channel", () => {
    const { send, subscriber, advanceMs } = withSubscriber("PSUBSCRIBE *");
    send("CONFIG SET notify-keyspace-events KEx");
    send("SELECT 2");
    send("SET k v PX 5");
    advanceMs(6);
    expect(subscriber.read().split("\n")).toEqual([
      '["pmessage", "*", "__keyspace@2__:k", "expired"]',
      '["pmessage", "*", "__keyevent@2__:expired", "k"]',
    ]);
  });

  test.each([
    ["EKA", "AKE"],
    ["hEgg", "ghE"],
    ["mAnK", "AnKm"],
  ])("the letters %s read back as %s", (given, shown) => {
    const { send } = newSession({ settings: { "notify-keyspace-events": given } });
    expect(send("CONFIG GET notify-keyspace-events")).toBe(`["notify-keyspace-events", "${shown}"]`);
  });
});

test("a BITFIELD whose writes all overflow announces nothing", () => {
  const { send, subscriber } = withSubscriber("PSUBSCRIBE *", { settings: { "notify-keyspace-events": "EA" } });
  send("BITFIELD k OVERFLOW FAIL INCRBY u2 0 9");
  expect(subscriber.read()).toBe("");
});
