import { NO_CONNECTION } from "../../src/base/protocol/connection.js";
import { GrowingWriter } from "../../src/base/protocol/growing-writer.js";
import { parseRequests } from "../../src/base/protocol/requests.js";
import { Settings, SettingTable } from "../../src/base/settings/settings.js";
import { EngineCore } from "../../src/border/core.js";
import { LATEST_VERSION } from "../../src/data/codec/format.js";
import { RdbEnvelope } from "../../src/data/rdb/envelope.js";
import { threadProbe } from "../../src/lane/memory/probe.js";
import { MODULES } from "../../src/modules/all.js";
import { START_MS, seededRandom } from "./harness.js";
import { showReplies } from "./show.js";

/** An engine as a host sees it. Each reading of its clock takes long enough to end a slice. */
export class Host {
  log = [];

  constructor(time = { nowMs: START_MS }, modules = MODULES) {
    this.time = time;
    let monotonicMs = 0;
    const host = {
      clock: { monotonicMs: () => (monotonicMs += 0.4), unixMs: () => time.nowMs },
      random: seededRandom(1),
      log() {},
      memory: threadProbe({ isShared: true }),
      isServer: false,
    };
    this.core = new EngineCore(host, new Settings(new SettingTable(modules)), modules);
  }

  send(request) {
    return showReplies(this.exchange(request)).join("\n");
  }

  /** Returns the reply as RESP. */
  exchange(request) {
    const writer = new GrowingWriter();
    if (this.client?.isWaiting !== false) {
      this.client = this.core.connect({ ...NO_CONNECTION, send: (reply) => this.writer.writeReply(reply, 2) });
    }
    this.writer = writer;
    const [name, ...args] = typeof request === "string" ? request.split(" ") : request;
    this.core.execute(this.client, name, args);
    return writer.take().toString("latin1");
  }

  /** Starts a store: a snapshot, and the log after it. */
  async compact() {
    this.stopLogging?.();
    this.log = [];
    this.stopLogging = this.core.journal.subscribe({ batch: ({ chunks }) => this.log.push(...chunks), replaced() {} });
    this.chunks = await this.snapshot();
  }

  snapshot() {
    return this.core.snapshots.run(async (start) => {
      const [snapshot, chunks] = [start(LATEST_VERSION), []];
      for (let chunk = snapshot.next(); chunk !== undefined; chunk = snapshot.next()) chunks.push(chunk);
      return chunks;
    });
  }

  async restart() {
    this.core.journal.flush();
    const next = new this.constructor(this.time);
    next.core.beginLoading();
    const staging = next.core.stage();
    for (const chunk of this.chunks) staging.loadSnapshotChunk(chunk);
    const log = Buffer.concat(this.log);
    for (let request = parseRequests(log, 0, log.length); request !== undefined; request = request.next)
      staging.replay([request.name, ...request.args]);
    next.core.replaceData(staging, "load");
    next.core.serve();
    await next.compact();
    return next;
  }

  async syncFrom(primary) {
    const envelope = new RdbEnvelope(LATEST_VERSION);
    const chunks = await primary.snapshot();
    for (const chunk of chunks) envelope.add(chunk);
    const staging = this.core.stage();
    staging.loadRdb().feed(Buffer.concat([envelope.header, ...chunks, envelope.trailer()]));
    this.core.replaceData(staging, "sync");
  }
}
