import { expect } from "vitest";
import { NO_CONNECTION } from "../../src/base/protocol/connection.js";
import { GrowingWriter } from "../../src/base/protocol/growing-writer.js";
import { typeOf } from "../../src/data/keyspace/value.js";
import { newLane, START_MS, seededRandom } from "../support/harness.js";
import { READ_WHOLE, show, showPortable } from "./contents.js";
import { requestsOf } from "./sequences.js";

/** Pairs of a field and its expiry time, by time. */
export const fieldExpiriesOf = ({ value: { expiries } }) =>
  expiries?.earliest(expiries.countBefore(Infinity)).map((field) => [field, expiries.get(field)]) ?? [];

/** Runs generated steps on an engine of its own, whose clock and chance it controls. */
export class Player {
  random = seededRandom(1);

  constructor(nowMs = START_MS) {
    this.nowMs = nowMs;
    const clock = { monotonicMs: () => 0, unixMs: () => this.nowMs };
    const { lane, takeJournal } = newLane({
      settings: { "enable-debug-command": "yes" },
      host: { clock, random: () => this.random() },
    });
    this.lane = lane;
    this.takeJournal = takeJournal;
    this.session = this.connect("normal");
    // This role sees keys whose time has passed, so looking changes nothing.
    this.inspector = this.connect("replay");
  }

  connect(role) {
    const writer = new GrowingWriter();
    const send = (reply) => writer.writeReply(reply, client.protocol);
    const client = this.lane.connect({ ...NO_CONNECTION, send }, role);
    const read = () => writer.take().toString("latin1");
    const request = ([name, ...args]) => {
      this.lane.execute(client, name, args);
      return read();
    };
    return { client, read, request };
  }

  /** Returns the RESP of the last reply. A client that blocks is left to be served later, and another takes over. */
  play(step) {
    if (step.kind === "pause") this.pass(step.ms, step.isIdle);
    const reply = requestsOf(step).map(this.session.request).at(-1);
    const { isWaiting, db } = this.session.client;
    if (isWaiting) {
      this.session = this.connect("normal");
      this.session.request(["SELECT", String(db.index)]);
    }
    return reply;
  }

  /** Unless the lane is idle, keys whose time passes stay until a command meets them. */
  pass(ms, isIdle) {
    this.nowMs += ms;
    if (isIdle) this.lane.tick();
  }

  /** Every key, in the order of its table. */
  keys() {
    return this.lane.keyspace.databases.flatMap(({ index, table }) =>
      Array.from({ length: table.size }, (_, row) => ({
        db: index,
        key: table.keyAt(row),
        value: table.valueAt(row),
        type: typeOf(table.valueAt(row)),
        expiry: table.expiryAt(row),
        bytes: table.bytesAt(row),
      })),
    );
  }

  /** The data as any faithful copy must have it, a line for each key that has not expired by `atMs`. */
  contents(atMs = 0) {
    const live = this.keys().filter(({ expiry }) => !(expiry < atMs));
    return live
      .map(
        (row) => `${row.db} ${row.key} ${row.expiry} ${showPortable(row.type, this.read(row))} ${fieldExpiriesOf(row)}`,
      )
      .sort();
  }

  /** The data with its order, forms and accounting. */
  exactState() {
    const keys = this.keys().map((row) => {
      const scanned = row.type === "zset" ? this.read(row, ["ZSCAN", row.key, "0", "COUNT", "9999"]) : "";
      return `${row.db} ${row.key} ${row.expiry} ${row.bytes} ${row.value.encoding} ${show(this.read(row))} ${scanned} ${fieldExpiriesOf(row)}`;
    });
    const { keyspace, modules } = this.lane;
    return { keys, states: modules.save(), bytes: keyspace.bytes, selected: this.session.client.db.index };
  }

  checkInvariants() {
    const keys = this.keys();
    const EXPIRY_BYTES = 24;
    const sum = keys.reduce((total, { bytes, expiry }) => total + bytes + (expiry === undefined ? 0 : EXPIRY_BYTES), 0);
    expect(this.lane.keyspace.bytes, "accounted bytes").toBe(sum);
    expect(
      keys.filter(({ value }) => value.isExhausted),
      "empty collections",
    ).toHaveLength(0);
    for (const { value, type } of keys)
      if (type === "ReJSON-RL") expect(value.size, "a document's size").toEqual(value.clone().size);
    for (const { index, table } of this.lane.keyspace.databases) {
      const values = keys.filter(({ db }) => db === index).map(({ value }) => value);
      const times = values.flatMap(({ nextExpiryMs }) => nextExpiryMs ?? []);
      const { size = 0, earliestMs = Infinity } = table.subexpiries ?? {};
      expect([size, earliestMs], "keys with expiring subkeys").toEqual([times.length, Math.min(...times)]);
      expect(table.rdbVersion).toBe(Math.max(-1, ...values.map(({ rdbVersion = -1 }) => rdbVersion)));
    }
  }

  read({ db, key, type }, request = READ_WHOLE[type](key)) {
    this.inspector.request(["SELECT", String(db)]);
    return this.inspector.request(request);
  }
}
